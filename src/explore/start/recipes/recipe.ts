/** The requests that brought some rows to their states. Sent again, they bring new rows there, in any data. */

import { footprintOf, resourcesTouched } from "../../../analysis/access/footprint.js";
import { parentsOf } from "../../../analysis/access/references.js";
import { columnSlot, type Slot } from "../../../analysis/dataflow/slots.js";
import { memoised } from "../../../model/collections.js";
import { named, type Operation } from "../../../model/design.js";
import { type Entity, primaryKeyOf } from "../../../model/entity.js";
import type { Row, Value } from "../../../model/sql.js";
import type { Lab } from "../../prepared-design.js";
import { entriesOf, type PastRun, pastOf, rowsOf } from "../data/data.js";
import { isRelay } from "../data/relays.js";
import type { Start } from "../data/world.js";
import { hasPublisher, type Witness } from "../witness.js";

const MOST_REQUESTS = 12;

interface Cell {
  readonly slot: Slot;
  readonly value: Value;
  readonly isKey: boolean;
}

/** What a run left, without its amounts. */
export interface Traces {
  /** The tables and resources in which it added, removed or changed a state. */
  readonly subjects: readonly string[];
  /** By slot, the state that it left in a row. */
  readonly states: ReadonlyMap<string, Value>;
  /** By slot, the key of a row that it added. */
  readonly keys: ReadonlyMap<string, Value>;
}

/** One request of a recipe, with the work that it set off. */
export interface RecipeStep extends Traces, Pick<PastRun, "params" | "combination"> {
  readonly operation: Operation;
}

/** Each cell that is new or changed. */
function cellsSet(entity: Entity, earlier: readonly Row[], rows: readonly Row[]): Cell[] {
  const key = primaryKeyOf(entity);
  return rows.flatMap((row, at) => {
    const isSame = (other: Row): boolean => key.every((name) => other[name] === row[name]);
    const old = key.length > 0 ? earlier.find(isSame) : earlier[at];
    return Object.entries(row)
      .filter(([name, value]) => old?.[name] !== value)
      .map(([name, value]) => ({ slot: columnSlot(entity.name, name), value, isKey: key.join() === name }));
  });
}

export function tracesOf({ design, usage, roles }: Lab, before: Start, after: Start): Traces {
  const [subjects, states, keys] = [new Set<string>(), new Map<string, Value>(), new Map<string, Value>()];
  for (const table in after.tables) {
    const [entity, rows, earlier] = [named(design.entities, table), rowsOf(after, table), rowsOf(before, table)];
    if (!entity || rows === earlier) continue;
    const cells = cellsSet(entity, earlier, rows).filter(({ slot }) => !usage.isQuantity(slot));
    if (rows.length !== earlier.length || cells.length > 0) subjects.add(table);
    for (const { slot, value, isKey } of cells) {
      const isState = usage.domainOf(slot).literals.includes(value) || usage.lifecycleAt(slot) !== undefined;
      if (isKey) keys.set(slot, value);
      else if (isState && roles.ofTable(table) !== "outbox") states.set(slot, value);
    }
  }
  for (const name in after.resources)
    if (JSON.stringify(entriesOf(after, name)) !== JSON.stringify(entriesOf(before, name))) subjects.add(name);
  return { subjects: [...subjects], states, keys };
}

const tracesIn = memoised((lab: Lab) => memoised(({ before, after }: PastRun) => tracesOf(lab, before, after)));

function neededBy({ design, conflicts }: Lab, operation: Operation): string[] {
  return conflicts.withConsumers(operation).flatMap((member) => {
    const footprint = footprintOf(member, design);
    const parents = [...footprint.inserts].flatMap((table) => parentsOf(table, design));
    return [...footprint.reads.keys(), ...parents, ...resourcesTouched(footprint)];
  });
}

function joined(first: Traces, then: Traces | undefined): Traces {
  return then
    ? {
        subjects: [...first.subjects, ...then.subjects],
        states: new Map([...first.states, ...then.states]),
        keys: new Map([...first.keys, ...then.keys]),
      }
    : first;
}

/** Of the runs up to `last`, those that lead to what an operation needs. What consumers and relays do counts as their publisher's. */
export function recipeOf(lab: Lab, operation: Operation, last: PastRun | undefined): RecipeStep[] {
  const needed = new Set(neededBy(lab, operation));
  const steps: RecipeStep[] = [];
  let ofConsumers: Traces | undefined;
  for (let run = last; run && steps.length < MOST_REQUESTS; run = run.earlier) {
    const own = named(lab.design.operations, run.operation);
    const traces = joined(tracesIn(lab)(run), ofConsumers);
    ofConsumers = hasPublisher(run) || (own && isRelay(lab, own)) ? traces : undefined;
    const isOwn = own !== undefined && steps.length === 0 && lab.scopeOf(own).operations.includes(operation);
    if (!own || ofConsumers || !(isOwn || traces.subjects.some((name) => needed.has(name)))) continue;
    steps.unshift({ ...traces, operation: own, params: run.params, combination: run.combination });
    for (const name of neededBy(lab, own)) needed.add(name);
  }
  return steps;
}

/** What led to a witness's data. */
export function recipeFor(lab: Lab, { operation, layers }: Witness): RecipeStep[] {
  return recipeOf(lab, operation, pastOf(layers).lastRun);
}
