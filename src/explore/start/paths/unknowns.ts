import { columnSlot } from "../../../analysis/dataflow/slots.js";
import { isMirrorColumn } from "../../../analysis/state/declared-mirrors.js";
import { named, type Operation } from "../../../model/design.js";
import type { Entity } from "../../../model/entity.js";
import type { Row } from "../../../model/sql.js";
import { isTime, START_TIME } from "../../../simulate/generated.js";
import type { Message } from "../../../simulate/world.js";
import { columnsWhere } from "../../column-lists.js";
import type { Trail } from "../../observed/trail.js";
import type { Lab, Scope } from "../../prepared-design.js";
import { formsOf, hasForms, isSameRow, revalued, withForms } from "../../symbolic/data-formulas.js";
import { Decisions, heldBy, type PathDecision, type Tracked } from "../../symbolic/decisions.js";
import {
  type Condition,
  type Conjunction,
  constantOf,
  formOf,
  plus,
  type Unknown,
  unknownOf,
  type Values,
} from "../../symbolic/linear.js";
import { solve } from "../../symbolic/solver.js";
import { Trace } from "../../symbolic/trace.js";
import { TrackedData } from "../../symbolic/tracked-data.js";
import type { Leeway } from "../data/column-values.js";
import { type Layers, type Loaded, load, loadValid, type Past, pastOf, rowsOf, slice } from "../data/data.js";
import { fieldsWithTime, timersLeft } from "../data/timers.js";
import type { Start } from "../data/world.js";
import { freeze } from "../data/world-to-data.js";
import { hasPublisher } from "../witness.js";
import { parameterDimensions } from "./parameter-choices.js";
import { hasWindow, isSolvedFor, timeStepOf } from "./solved-times.js";

/**
 * Where unknowns come from, and how they reach later data. A number that a request made is never set by hand: it is
 * a form over what was given and sent before, so numbers that the operations keep in step stay in step.
 */

const MOST_REPAIRS = 12;
const MOST_AGED = 4;

/** An amount is an unknown itself. A time lies an unknown number of steps from where it is. */
function opened(kind: Unknown["kind"], value: number, { step, bound }: Leeway): Tracked {
  if (step === 1) return { value, form: formOf(unknownOf(kind, value, bound)) };
  return { value, form: plus(constantOf(value), formOf(unknownOf(kind, 0, Math.ceil((bound - value) / step))), step) };
}

/** The row with an unknown in each of these columns that holds an amount, or a time that is solved for. */
export function withUnknowns(lab: Lab, entity: Entity, row: Row, isFree: (column: string) => boolean): Row {
  const open = entity.columns.flatMap((column): [string, Tracked][] => {
    const { name } = column;
    const value = row[name];
    if (typeof value !== "number" || !Number.isInteger(value) || formsOf(row)?.[name]) return [];
    const { leeway } = lab.rangeOf(entity, column);
    if (!leeway || !isFree(name) || isMirrorColumn(lab.design, entity.name, name)) return [];
    return [[name, opened("stored", value, leeway)]];
  });
  return open.length > 0 ? withForms(row, { ...formsOf(row), ...Object.fromEntries(open) }, entity.name) : row;
}

/** The parameters with an unknown for each amount. A published message has those of its publisher. */
export function withOpenAmounts(lab: Lab, operation: Operation, params: Row): Row {
  if (hasPublisher({ params })) return params;
  const open = parameterDimensions(lab, operation).flatMap(({ name, leeway }): [string, Tracked][] => {
    const value = params[name];
    return leeway && Number.isInteger(value) ? [[name, opened("parameter", Number(value), leeway)]] : [];
  });
  return open.length > 0 || formsOf(params) ? withForms(params, Object.fromEntries(open)) : params;
}

export function conditionsOf(layers: Layers): Condition[] {
  const conditions: Condition[] = [];
  for (let past: Past | undefined = pastOf(layers); past; past = past.earlier) conditions.push(...past.conditions);
  return conditions;
}

export function pastWith(layers: Layers, conditions: Conjunction): Past {
  const earlier = pastOf(layers);
  return conditions.length > 0 ? { ...earlier, conditions, earlier } : earlier;
}

/** The whole design's data under other values of its unknowns. */
export function withValues({ design }: Lab, layers: Layers, values: Values): Layers {
  const past = pastOf(layers);
  if (values === past.values) return layers;
  const moved = [...values].filter(([unknown, value]) => value !== (past.values.get(unknown) ?? unknown.initial));
  const homes = [...new Set(moved.flatMap(([unknown]) => [...unknown.homes]))];
  const among = (all: readonly { name: string }[]): string[] => homes.filter((name) => named(all, name));
  const names = {
    tables: among(design.entities),
    resources: among(design.resources),
    externals: among(design.externals),
    operations: design.operations.filter(({ name }) => homes.includes(name)),
  };
  return { top: revalued(slice(layers, names), values), below: layers, past: { ...past, values } };
}

/** Made-up data with numbers that meet the constraints and the invariants, if there are any such. */
export function withValidNumbers(lab: Lab, first: Layers, scope: Scope): Layers | undefined {
  const queue = [first];
  for (const layers of queue) {
    const start = slice(layers, scope);
    const loaded = loadValid(lab, start, scope);
    if (loaded) return { top: loaded.start, below: layers };
    if (!hasForms(start)) return undefined;
    const decisions = new Decisions(pastOf(layers).values);
    const data = new TrackedData(lab, decisions, start);
    data.askChecks(scope.tables, START_TIME);
    const checks = decisions.made.splice(0);
    data.askInvariants(scope, START_TIME);
    const isMet = ({ holds }: PathDecision): boolean => holds;
    const kept = [...conditionsOf(layers), ...heldBy(checks.filter(isMet))];
    const broken = checks.filter((check) => !isMet(check));
    const wanted = broken.length > 0 ? [broken] : [decisions.made.filter(isMet), ...decisions.made.map((one) => [one])];
    for (const turned of wanted) {
      for (const way of [0, 1]) {
        const ways = turned.flatMap(({ otherwise }) => otherwise[way] ?? otherwise[0] ?? []);
        const values = solve(ways, kept, decisions.values);
        if (values && values !== decisions.values && queue.length < MOST_REPAIRS)
          queue.push(withValues(lab, layers, values));
      }
    }
  }
  return undefined;
}

/** An amount that starts at zero and that no step raises is filled from outside the design. */
function withOutsideAmounts(lab: Lab, table: string, rows: readonly Row[], known: number): readonly Row[] {
  const entity = named(lab.design.entities, table);
  if (!entity || rows.length <= known) return rows;
  const open = (row: Row): Row =>
    withUnknowns(lab, entity, row, (name) => row[name] === 0 && lab.usage.isNeverRaised(columnSlot(table, name)));
  return rows.map((row, at) => (at < known ? row : open(row)));
}

const windowsIn = columnsWhere(hasWindow);

/** A time that a step holds against a window may have been set any time ago. */
function withAges(lab: Lab, table: string, rows: readonly Row[]): readonly Row[] {
  const names = windowsIn(lab, table);
  const aged = (row: Row): Row => {
    const open = names.flatMap((name): [string, Tracked][] => {
      const [value = null, step] = [row[name], timeStepOf(lab.usage, columnSlot(table, name))];
      if (!step || !isTime(value) || formsOf(row)?.[name]) return [];
      return [[name, opened("stored", value, { step: -step, bound: value })]];
    });
    return open.length > 0 ? withForms(row, { ...formsOf(row), ...Object.fromEntries(open) }, table) : row;
  };
  return names.length > 0 && rows.length <= MOST_AGED ? rows.map(aged) : rows;
}

/** The tables after a run, with their new unknowns. One that is as it was keeps its list, and all that is known of that. */
function withNewUnknowns(lab: Lab, start: Start, before: Start): Start {
  const tables: Record<string, readonly Row[]> = {};
  for (const [table, frozen] of Object.entries(start.tables)) {
    const old = rowsOf(before, table);
    const rows = withAges(lab, table, withOutsideAmounts(lab, table, frozen, old.length));
    tables[table] = rows.length === old.length && rows.every((row, at) => isSameRow(row, old[at])) ? old : rows;
  }
  return { ...start, tables };
}

/** One request, with the data that it starts from. */
export interface Sent extends Loaded {
  readonly operation: Operation;
  readonly params: Row;
  readonly layers: Layers;
  /** Where it needs more data than that of its own operation. */
  readonly scope?: Scope;
}

export function scopeOfSent(lab: Lab, { operation, scope }: Pick<Sent, "operation" | "scope">): Scope {
  return scope ?? lab.scopeOf(operation);
}

/** Undefined where the data breaks a constraint. */
export function sentTo(
  lab: Lab,
  { operation, params, scope }: Pick<Sent, "operation" | "params" | "scope">,
  layers: Layers,
): Sent | undefined {
  const loaded = load(lab, slice(layers, scopeOfSent(lab, { operation, scope })));
  return loaded && { operation, params, scope, layers, start: loaded.start, world: loaded.world };
}

interface After {
  readonly layers: Layers;
  /** A waiting message's fields, as part of that data. */
  fieldsOf(message: Pick<Message, "fields" | "dueAt">): Row;
}

/** The data that a run leaves, with the forms of its numbers. `salt` keeps the tokens of different runs apart. */
export function dataAfter(lab: Lab, sent: Sent, trail: Trail, salt: string, isOpen = true): After {
  const { operation, layers: below } = sent;
  const { start, plain } = freeze(lab.machine, trail.world, sent.start, salt, lab.usage);
  const params = isOpen ? withOpenAmounts(lab, operation, sent.params) : sent.params;
  const withTimers = (data: Start, fieldsOf: (message: Message) => Row): Start => ({
    ...withNewUnknowns(lab, data, sent.start),
    ...timersLeft(trail.world, sent.start.timers, fieldsOf),
  });
  const said: After["fieldsOf"] = (message) => fieldsWithTime(message, plain);
  if (!formsOf(params) && !hasForms(sent.start))
    return { layers: { top: withTimers(start, said), below }, fieldsOf: said };
  const trace = new Trace(lab, scopeOfSent(lab, sent), sent, pastOf(below).values).follow(trail, "", params);
  const fieldsOf = (message: Pick<Message, "fields" | "dueAt" | "consumer">): Row =>
    withForms(said(message), trace.messages.get(message.fields) ?? {}, message.dueAt ? message.consumer : undefined);
  const top = withTimers(trace.data.formed(start, trail.world), fieldsOf);
  return {
    layers: { top, below, past: pastWith(below, heldBy(trace.decisions.made)) },
    fieldsOf,
  };
}

const solvedIn = columnsWhere(isSolvedFor);

/** Equal for requests whose amounts are equal, on data whose amounts are. */
export function numbersIn(lab: Lab, { tables, resources }: Start, params: Row): string {
  let numbers = Object.values(params).join();
  for (const table in tables)
    for (const name of solvedIn(lab, table)) for (const row of tables[table] ?? []) numbers += ` ${row[name]}`;
  for (const name in resources) for (const { value } of resources[name] ?? []) numbers += ` ${value}`;
  return numbers;
}
