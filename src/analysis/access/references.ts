import { groupBy, memoised } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import type { Entity, Relation } from "../../model/entity.js";

const referrersByParent = memoised((entities: readonly Entity[]) =>
  groupBy(
    entities.flatMap((child) =>
      child.references.filter((r) => r.columns.length > 0).map((reference) => ({ child, reference })),
    ),
    ({ reference }) => reference.parent,
  ),
);

export function referrersOf(table: string, { entities }: Pick<Design, "entities">): readonly Relation[] {
  return referrersByParent(entities).get(table) ?? [];
}

/** The tables whose rows a delete from these can reach or be blocked by. */
export function tablesBelow(tables: Iterable<string>, design: Pick<Design, "entities">): string[] {
  const deleted = new Set(tables);
  const reached = new Set<string>();
  for (const table of deleted) {
    for (const { child, reference } of referrersOf(table, design)) {
      reached.add(child.name);
      if (reference.enforced && reference.onDelete === "cascade") deleted.add(child.name);
    }
  }
  return [...reached];
}

export function parentsOf(table: string, { entities }: Pick<Design, "entities">): string[] {
  return (named(entities, table)?.references ?? [])
    .filter(({ columns }) => columns.length > 0)
    .map(({ parent }) => parent);
}

/** The tables that foreign keys can lead a write of these to lock or change. */
export function tablesBeside(tables: readonly string[], design: Pick<Design, "entities">): string[] {
  return [...tablesBelow(tables, design), ...tables.flatMap((table) => parentsOf(table, design))];
}
