import { isOrdering } from "../../../analysis/dataflow/comparisons.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { columnSlot, partsOf, type Slot } from "../../../analysis/dataflow/slots.js";
import { union } from "../../../analysis/dataflow/terms.js";
import { groupBy, memoised, unique } from "../../../model/collections.js";
import { named, type Operation } from "../../../model/design.js";
import type { Entity } from "../../../model/entity.js";
import { statementOf } from "../../../model/steps.js";
import { sourceNames } from "../../../sql/walk.js";
import type { Lab } from "../../prepared-design.js";

/** Keys of several columns that some lookup, write, lock or call names only in part. Rows that share that part must be tried. */

interface Naming {
  /** Without one it may name any table's rows. */
  readonly table?: string;
  readonly slots: ReadonlySet<Slot>;
}

/** A query for one row names a table's key in part where its own table has a column for each part, and it tests only some. */
function lookupsOf({ design, usage }: Lab, operation: Operation): Naming[] {
  const alike = (slots: readonly Slot[]): Set<Slot> => new Set(slots.flatMap((slot) => usage.domainOf(slot).slots));
  return [...groupBy(flowOf(operation, design).tests, ({ step }) => step)].flatMap(([step, own]) => {
    const query = step?.kind === "sql" && step.statement.kind === "select" ? step.statement : undefined;
    const [source, joined] = query ? sourceNames(query) : [];
    const entity = named(design.entities, source ?? "");
    if (!query || !entity || joined || query.items.some((item) => item.kind === "value" && item.expr.kind === "call"))
      return [];
    const held = alike(entity.columns.map(({ name }) => columnSlot(entity.name, name)));
    const slots = alike(own.flatMap(({ left, right }) => [...left.slots, ...right.slots]));
    const isHeld = ({ name, keys }: Entity): boolean =>
      keys.some(({ columns }) => columns.length > 1 && columns.every((column) => held.has(columnSlot(name, column))));
    const tables = unique([...slots].map((slot) => named(design.entities, partsOf(slot).owner) ?? entity));
    return own.some(isOrdering) ? [] : tables.filter(isHeld).map(({ name }) => ({ table: name, slots }));
  });
}

/** What each lookup, each write's condition, and each key of a lock or a call, is made of. */
const namings = memoised((lab: Lab): Naming[] =>
  lab.design.operations.flatMap((operation) => {
    const { design, usage } = lab;
    const { tests, assignments, callKeys } = flowOf(operation, design);
    const writes = [...groupBy(tests, ({ step }) => step)].flatMap(([step, own]) => {
      const statement = step && statementOf(step);
      if (statement?.kind !== "update" && statement?.kind !== "delete") return [];
      return {
        table: statement.table,
        slots: new Set(own.flatMap(({ left, right }) => [...left.slots, ...right.slots])),
      };
    });
    const locks = groupBy(
      assignments.filter(({ slot }) => usage.namesLock(slot)),
      ({ step }) => step,
    );
    const keys = [...callKeys.values(), ...Array.from(locks.values(), (parts) => union(parts.map(({ term }) => term)))];
    return [
      ...writes,
      ...lookupsOf(lab, operation),
      ...keys.map(({ slots }) => ({ slots: new Set(slots.flatMap((slot) => usage.domainOf(slot).slots)) })),
    ];
  }),
);

const byTable = memoised((lab: Lab) =>
  memoised(({ name: table, keys }: Entity): readonly string[] => {
    const isPartOf = (columns: readonly string[]): boolean =>
      namings(lab).some((naming) => {
        const count = columns.filter((name) => naming.slots.has(columnSlot(table, name))).length;
        return (naming.table ?? table) === table && count > 0 && count < columns.length;
      });
    return keys.find(({ kind, columns }) => kind !== "index" && columns.length > 1 && isPartOf(columns))?.columns ?? [];
  }),
);

/** The columns of such a key of the table. Empty where it has none. */
export function partlyNamedKeyOf(lab: Lab, table: string): readonly string[] {
  const entity = named(lab.design.entities, table);
  return entity ? byTable(lab)(entity) : [];
}
