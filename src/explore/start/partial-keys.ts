import { groupBy, memoised } from "../../model/collections.js";
import { named } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { statementOf } from "../../model/steps.js";
import { flowOf } from "../flow.js";
import type { Lab } from "../lab.js";
import { columnSlot, type Slot } from "../slots.js";
import { union } from "../terms.js";

/** Keys of several columns that some write, lock or call names only in part. Rows that share that part must be tried. */

/** What each write's condition, and each key of a lock or a call, is made of. */
const namings = memoised(({ design, usage }: Lab): { readonly table?: string; readonly slots: ReadonlySet<Slot> }[] =>
  design.operations.flatMap((operation) => {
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
