import { memoised } from "../../model/collections.js";
import { named, type Resource } from "../../model/design.js";
import { columnOwners } from "../../sql/scope.js";
import { equalitiesOf } from "../../sql/walk.js";
import { columnsIn } from "../access/footprint.js";
import type { Lab } from "../lab.js";
import { columnSlot, keySlot, type Slot } from "../slots.js";

/**
 * A column that steps use as a mirror's key, though the mirror finds its row by another. Start values are small
 * numbers, so the two would be equal by chance, and the wrong one would serve as well as the right one.
 */
interface Lookalike {
  readonly column: Slot;
  /** The unique column that the mirror finds its row by. */
  readonly key: Slot;
}

function lookalikesFor({ design, usage }: Lab, { name, mirrors }: Resource): Lookalike[] {
  if (!mirrors) return [];
  const lookup = equalitiesOf(mirrors.query.where).find(
    ({ value }) => value.kind === "variable" && value.name === "key",
  );
  const table = lookup && columnOwners(mirrors.query, columnsIn(design.entities)).get(lookup.column);
  const entity = named(design.entities, table ?? "");
  const key = lookup?.column.name;
  if (!entity || !key || !entity.keys.some(({ kind, columns }) => kind !== "index" && columns.join() === key))
    return [];
  const pointsAtSibling = (column: string): boolean =>
    entity.references.some(({ parent, columns }) => parent === entity.name && columns.includes(column));
  const used = usage.domainOf(keySlot(name, 0)).slots;
  return entity.columns
    .filter((column) => column.name !== key && !pointsAtSibling(column.name))
    .map((column) => ({ column: columnSlot(entity.name, column.name), key: columnSlot(entity.name, key) }))
    .filter(({ column }) => used.includes(column));
}

const lookalikesIn = memoised((lab: Lab): Lookalike[] =>
  lab.design.resources.flatMap((resource) => lookalikesFor(lab, resource)),
);

export function isLookalike(lab: Lab, slot: Slot): boolean {
  return lookalikesIn(lab).some(({ column }) => column === slot);
}

/** It is a lookalike, or the key that one is taken for. */
export function isConfused(lab: Lab, slot: Slot): boolean {
  return lookalikesIn(lab).some(({ column, key }) => column === slot || key === slot);
}
