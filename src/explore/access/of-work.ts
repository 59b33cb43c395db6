/** All that a request or a message can ever touch, with the messages that follow from it, down to rows and entries. */
import { memoised, remembered, uniqueBy } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Expr, Row, Statement, Value } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import type { Machine } from "../../simulate/machine.js";
import { paramsSeenBy } from "../../simulate/program/liveness.js";
import type { Program } from "../../simulate/program/types.js";
import { lockFunction } from "../../sql/functions.js";
import { allExpressions, equalitiesOf, sourcesOf, statementsIn } from "../../sql/walk.js";
import { familyOf, overlaps } from "./conflicts.js";
import { type Footprint, footprintOf, footprintOfStatement, footprintOfStep, tablesWritten } from "./footprint.js";
import { parentsOf, tablesBelow } from "./references.js";

/** A part of one table, resource, queue or external. Two parts are apart when some pin differs between them. */
export interface Part {
  readonly name: string;
  readonly writes: boolean;
  /** By position; undefined for a value that is not known. */
  readonly pins: readonly (string | undefined)[];
}

type Pattern = Omit<Part, "pins"> & { readonly pins: readonly (Expr | undefined)[] };

function whole(name: string, writes: boolean): Pattern {
  return { name, writes, pins: [] };
}

/** Equal for any values that a column could take for equal. */
function pinOf(value: Value | undefined): string | undefined {
  if (typeof value !== "number" && typeof value !== "string") return undefined;
  const number = Number(value);
  if (Number.isNaN(number)) return String(value).trim().toLowerCase();
  return Number.isInteger(number) ? String(number) : undefined;
}

const updatedIn = memoised((design: Design): ReadonlySet<string> => {
  const updates = design.operations.flatMap((operation) => [...footprintOf(operation, design).updates]);
  return new Set(updates.flatMap(([table, columns]) => [...columns].map((column) => `${table}.${column}`)));
});

/** Rows that differ in one of these never meet: it does not change, and no unique key spans two of its values. */
function dividingColumns(entity: Entity, design: Design): string[] {
  const { name: table, columns, keys, references, exclusions, triggers } = entity;
  // InnoDB also locks the gaps between rows.
  if (design.database === "mysql" || exclusions || triggers) return [];
  const unique = keys.filter(({ kind }) => kind !== "index");
  if (unique.some(({ parts }) => parts)) return [];
  const chosen = unique.filter((key) => !key.columns.some((name) => named(columns, name)?.serial));
  const isCleared = (name: string): boolean =>
    references.some((reference) => reference.onDelete.startsWith("set") && reference.columns.includes(name));
  return columns
    .filter(({ kind, computed }) => !computed && kind !== "time" && kind !== "boolean")
    .map(({ name }) => name)
    .filter((name) => !updatedIn(design).has(`${table}.${name}`) && !isCleared(name))
    .filter((name) => chosen.every((key) => key.columns.includes(name)));
}

/** What each column must equal in every row that a statement on this table alone touches. */
function valuesIn(statement: Statement, entity: Entity): ((column: string) => Expr | undefined) | undefined {
  if (statementsIn(statement).length > 1) return undefined;
  if (statement.kind !== "insert") {
    const equalities = equalitiesOf(statement.where);
    if (sourcesOf(statement).length > Number(statement.kind === "select")) return undefined;
    return (name) => equalities.find(({ column }) => column.name === name)?.value;
  }
  const { columns, values } = statement;
  if (values.length !== 1 || columns.some((name) => named(entity.columns, name)?.serial)) return undefined;
  return (name) => values[0]?.[columns.indexOf(name)];
}

/** The tables in which something that runs or is asked later can see which row came first. */
const judgedTables = memoised((design: Design): ReadonlySet<string> => {
  const queries = [
    ...design.invariants.map(({ never }) => never),
    ...design.entities.flatMap(({ mirrors }) => mirrors.map(({ query }) => query)),
    ...design.resources.flatMap(({ mirrors }) => mirrors?.query ?? []),
  ];
  const footprints = [
    ...queries.map((query) => footprintOfStatement(query, design)),
    ...design.operations.filter(({ trigger }) => trigger.kind === "poll").map((poll) => footprintOf(poll, design)),
  ];
  return new Set(footprints.flatMap(({ reads }) => [...reads.keys()]));
});

/** A rule that must always hold looks at the states on the way, so it ties all who can change its answer. */
function invariantsMovedBy({ inserts, deletes, updates }: Footprint, design: Design): Pattern[] {
  const filled = new Set([...inserts, ...deletes, ...tablesBelow(deletes, design)]);
  const isMoved = ([table, columns]: [string, ReadonlySet<string>]): boolean =>
    filled.has(table) || overlaps(updates.get(table) ?? new Set(), columns);
  return design.invariants
    .filter(({ when, never }) => when === "always" && [...footprintOfStatement(never, design).reads].some(isMoved))
    .map(({ name }) => whole(`invariant ${name}`, true));
}

/** What foreign keys look at and change. In PostgreSQL, their check of a parent ignores its other columns. */
function keyPatterns({ inserts, deletes, updates, rowLocks }: Footprint, design: Design): Pattern[] {
  const isKey = (table: string, column: string): boolean =>
    named(design.entities, table)?.keys.some(({ columns }) => columns.includes(column)) === true;
  const rekeyed = [...updates]
    .filter(([table, columns]) => [...columns].some((column) => isKey(table, column)))
    .map(([table]) => table);
  const checked = design.database === "mysql" ? "table" : "keys";
  return [
    ...[...inserts, ...updates.keys(), ...deletes]
      .flatMap((table) => parentsOf(table, design))
      .map((parent) => whole(`${checked} ${parent}`, false)),
    ...tablesBelow([...deletes, ...rekeyed], design).flatMap((child) => [
      whole(`table ${child}`, true),
      whole(`keys ${child}`, true),
    ]),
  ].concat(
    [...inserts, ...deletes, ...rekeyed, ...rowLocks].flatMap((table) =>
      tablesBelow([table], design).length > 0 ? whole(`keys ${table}`, true) : [],
    ),
  );
}

function statementPatterns(statement: Statement, design: Design): Pattern[] {
  const footprint = footprintOfStatement(statement, design);
  const written = tablesWritten(footprint);
  const tables = new Set([...footprint.reads.keys(), ...written]);
  const locksReads = design.database === "mysql" && written.length > 0;
  const onTable = (table: string): Pattern => {
    const entity = tables.size === 1 ? named(design.entities, table) : undefined;
    const equals = entity && valuesIn(statement, entity);
    const writes = locksReads || written.includes(table) || footprint.rowLocks.has(table);
    return { name: `table ${table}`, writes, pins: equals ? dividingColumns(entity, design).map(equals) : [] };
  };
  const isNumbered = (table: string): boolean =>
    judgedTables(design).has(table) && named(design.entities, table)?.columns.some(({ serial }) => serial) === true;
  const isAdvisory = allExpressions(statement).some((expr) => expr.kind === "call" && lockFunction(expr.name));
  return [
    ...[...tables].map(onTable),
    ...keyPatterns(footprint, design),
    ...[...footprint.inserts].filter(isNumbered).map((table) => whole(`serial ${table}`, true)),
    ...invariantsMovedBy(footprint, design),
    ...(isAdvisory ? [whole("advisory locks", true)] : []),
  ];
}

function lanePattern(design: Design, queue: string, fieldOf: (name: string) => Expr | undefined): Pattern[] {
  const { ordered, orderedBy } = named(design.queues, queue) ?? {};
  if (!ordered && orderedBy === undefined) return [];
  return [{ name: `queue ${queue}`, writes: true, pins: orderedBy === undefined ? [] : [fieldOf(orderedBy)] }];
}

function stepPatterns(step: Step, design: Design): Pattern[] {
  if (step.kind === "publish") return lanePattern(design, step.queue, (name) => named(step.fields, name)?.value);
  if (step.kind === "control")
    return [...footprintOfStep(step, design).rowLocks].flatMap((table) => [
      whole(`table ${table}`, true),
      whole(`keys ${table}`, true),
    ]);
  if ("resource" in step) return [whole(`resource ${step.resource}`, step.kind === "clear")];
  if ("place" in step) {
    const { resource, key } = step.place;
    return [{ name: `resource ${resource}`, writes: step.kind !== "get", pins: key.length === 1 ? key : [] }];
  }
  if (step.kind !== "call") return [];
  const family = familyOf(step.external, design);
  const isLookedUp = design.externals.some(
    ({ name, undo, reports }) => reports === family || (undo && name === family),
  );
  return [
    ...(step.key ? [{ name: `keys of ${step.external}`, writes: true, pins: [step.key] }] : []),
    ...(family && isLookedUp ? [{ name: `external ${family}`, writes: true, pins: step.args.slice(0, 1) }] : []),
  ];
}

const patternsIn = memoised(({ design }: Machine) =>
  memoised(({ instructions, operation: { trigger } }: Program): Pattern[] => [
    ...(trigger.kind === "queue" ? lanePattern(design, trigger.queue, (name) => ({ kind: "variable", name })) : []),
    ...instructions.flatMap(({ statement, step }) => [
      ...(statement ? statementPatterns(statement, design) : []),
      ...(step ? stepPatterns(step, design) : []),
    ]),
  ]),
);

/** The names to which some step gives a value. */
const reboundIn = memoised(({ instructions, slots }: Program): ReadonlySet<string> => {
  const bound = new Set(instructions.flatMap(({ binds }) => binds));
  return new Set([...slots].flatMap(([name, slot]) => (bound.has(slot) ? name : [])));
});

function gather(machine: Machine, first: Program, params: Row): Part[] {
  const parts: Part[] = [];
  const work = new Map([["", { program: first, known: params }]]);
  for (const { program, known } of work.values()) {
    const knownValue = (expr: Expr | undefined): Value | undefined => {
      if (expr?.kind === "literal") return expr.value;
      const isKnown =
        expr?.kind === "variable" && Object.hasOwn(known, expr.name) && !reboundIn(program).has(expr.name);
      return isKnown ? known[expr.name] : undefined;
    };
    for (const { name, writes, pins } of patternsIn(machine)(program))
      parts.push({ name, writes, pins: pins.map((pin) => pinOf(knownValue(pin))) });
    for (const { step } of program.instructions) {
      if (step?.kind !== "publish") continue;
      const fields = step.fields.flatMap(({ name, value }) => [knownValue(value) ?? []].flat().map((is) => [name, is]));
      for (const consumer of machine.consumersOf(step.queue)) {
        remembered(work, JSON.stringify([consumer.name, fields]), () => ({
          program: machine.programOf(consumer),
          known: Object.fromEntries(fields),
        }));
      }
    }
  }
  return uniqueBy(parts, (part) => JSON.stringify(part));
}

/** The same list for equal parameters. */
export const partsOfWork = memoised((machine: Machine) =>
  memoised((program: Program) => {
    const known = new Map<string, readonly Part[]>();
    return memoised((all: Row): readonly Part[] => {
      const params = paramsSeenBy(program, all);
      return remembered(known, JSON.stringify(params), () => gather(machine, program, params));
    });
  }),
);

function meet(a: Part, b: Part): boolean {
  if (a.name !== b.name || !(a.writes || b.writes)) return false;
  return a.pins.every((pin, at) => pin === undefined || b.pins[at] === undefined || pin === b.pins[at]);
}

/** Whether one side writes a part that the other touches. */
export const partsMeet = memoised((mine: readonly Part[]) =>
  memoised((theirs: readonly Part[]): boolean => mine.some((a) => theirs.some((b) => meet(a, b)))),
);
