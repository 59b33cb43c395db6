import { stepsOf } from "../checks/statements.js";
import { sqlStep } from "../checks/step-edits.js";
import { groupBy, unique } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import { primaryKeyOf } from "../model/entity.js";
import type { Expr } from "../model/sql.js";
import { mapBlocks, replaceSteps, type Step, type Steps } from "../model/steps.js";
import { column } from "../sql/build.js";
import { equals } from "../sql/compose.js";
import { locking, lockQuery, pinsOf, tableOf, textOf } from "./editing/conditions.js";
import { changed, isSql, racersOf, replacing } from "./editing/flow.js";
import type { Proposal, Technique } from "./types.js";

/** A row that a statement locks, by its key. */
interface Held {
  readonly step: Step;
  readonly table: string;
  readonly key: string;
  readonly value: Expr;
}

function rowsHeld(design: Design, operation: Operation): Held[] {
  return stepsOf(operation).flatMap((step) => {
    if (step.kind !== "sql" || step.statement.kind === "insert") return [];
    if (step.statement.kind === "select" && !step.statement.lock) return [];
    const entity = named(design.entities, tableOf(step.statement) ?? "");
    const pins = pinsOf(step.statement);
    const key = [...(entity ? primaryKeyOf(entity) : []), ...pins.keys()].find((name) => pins.has(name));
    const value = key === undefined ? undefined : pins.get(key);
    return entity && key !== undefined && value ? [{ step, table: entity.name, key, value }] : [];
  });
}

function lockOf(rows: readonly [Held, ...Held[]]): Step {
  const [{ table, key, value, step }] = rows;
  const list = [...groupBy(rows, (row) => textOf(row.value)).values()].map(([row]) => row.value);
  if (list.length === 1) return sqlStep(lockQuery(table, equals(column(key), value)), step.span);
  const query = lockQuery(table, { kind: "in", operand: column(key), list, negated: false });
  return sqlStep({ ...query, orderBy: [{ expr: column(key), descending: false }] }, step.span);
}

/** Takes the operation's row locks up front: table by table in `order`, and by key within a table. */
function lockingInOrder(design: Design, operation: Operation, order: readonly string[]): Steps | undefined {
  const held = rowsHeld(design, operation);
  const tables = [...groupBy(held, ({ table }) => table).values()];
  const sorted = tables.toSorted(([a], [b]) => order.indexOf(a.table) - order.indexOf(b.table));
  const hasSeveral = (rows: readonly Held[]): boolean => unique(rows.map(({ value }) => textOf(value))).length > 1;
  const lastWrong = sorted.findLastIndex((rows, at) => hasSeveral(rows) || tables.indexOf(rows) > at);
  const [first] = held;
  return first && lastWrong >= 0
    ? replacing(operation.steps, first.step, ...sorted.slice(0, lastWrong + 1).map(lockOf), first.step)
    : undefined;
}

/** Mutexes that are taken one after another, by name and then by key. */
function sortingMutexes(block: Steps): Steps {
  const at = block.findIndex((step, index) => step.kind === "lock" && block[index + 1]?.kind === "lock");
  const [a, b] = [block[at], block[at + 1]];
  if (a?.kind !== "lock" || b?.kind !== "lock") return replaceSteps(block, (step) => [mapBlocks(step, sortingMutexes)]);
  if (a.place.resource !== b.place.resource)
    return a.place.resource < b.place.resource ? block : block.toSpliced(at, 2, b, a);
  const args = [...a.place.key, ...b.place.key];
  const taking = (name: string): Step => ({ ...a, place: { ...a.place, key: [{ kind: "call", name, args }] } });
  return args.length === 2 ? block.toSpliced(at, 2, taking("least"), taking("greatest")) : block;
}

/** Two holders of a shared lock each wait for the other when they go on to write. */
function exclusive({ steps }: Operation): Steps {
  return replaceSteps(steps, (step) =>
    isSql(step, "select") && step.statement.lock?.strength.endsWith("share")
      ? [{ ...step, statement: locking(step.statement) }]
      : undefined,
  );
}

function loopingInOrder(design: Design, { steps }: Operation): Steps {
  return replaceSteps(steps, (step) => {
    if (step.kind !== "forRows" || step.query.orderBy.length) return undefined;
    const selected = step.query.items.flatMap((item) =>
      item.kind === "value" && item.expr.kind === "column" ? [item.expr] : [],
    );
    const entity = named(design.entities, tableOf(step.query) ?? "");
    const foreign = selected.filter(({ name }) => entity?.references.some(({ columns }) => columns.includes(name)));
    const orderBy = (foreign.length ? foreign : selected).slice(0, 1).map((expr) => ({ expr, descending: false }));
    return orderBy.length ? [{ ...step, query: { ...step.query, orderBy } }] : undefined;
  });
}

export const lockOrder: Technique = {
  rules: ["deadlock"],
  propose({ site }, design) {
    const racers = racersOf(site);
    const orderOf = (operations: readonly Operation[]): string[] =>
      unique(operations.flatMap((operation) => rowsHeld(design, operation).map(({ table }) => table)));
    const proposal = (title: string, change: (operation: Operation) => Steps | undefined): Proposal[] => {
      const operations = changed(racers, change);
      const tradeOff = "Every transaction that takes these locks must keep to the same way, and they are held longer.";
      return operations.length ? [{ title, tradeOff, edit: { operations } }] : [];
    };
    const orders = racers.length > 1 ? [racers.toReversed(), racers] : [racers];
    return [
      ...proposal("Lock for update from the start", exclusive),
      ...proposal("Take the locks in one order", ({ steps }) => sortingMutexes(steps)),
      ...proposal("Go through the rows in one order", (operation) => loopingInOrder(design, operation)),
      ...orders.flatMap((each) =>
        proposal("Lock the rows first, always in the same order", (operation) =>
          lockingInOrder(design, operation, orderOf(each)),
        ),
      ),
    ];
  },
};
