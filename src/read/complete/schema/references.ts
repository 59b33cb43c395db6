import { type Column, type Entity, primaryKeyOf, type Reference } from "../../../model/entity.js";
import { wordSet } from "../../../sql/parse/keywords.js";
import { wordsOf } from "../../names.js";
import type { Context } from "../context.js";
import type { Catalog, CatalogTable } from "./catalog.js";
import { likelyKeyOf } from "./entities.js";

/** Words that give a reference its role. Any other, as in `stripe_customer_id`, may name something outside. */
const ROLES =
  wordSet(`from to parent child source target sender receiver recipient owner current previous next last latest
  first original default primary main active cover featured pinned selected preferred assigned related linked root home
  away origin destination billing shipping winning accepted referrer referred invited reporter assignee`);

/** The table that a column such as `user_id` or `fromAccountId` is named after. */
function parentNamedBy({ name }: Column, own: CatalogTable, catalog: Catalog): CatalogTable | undefined {
  const words = wordsOf(name);
  if (words.pop() !== "id" || !words.length) return undefined;
  const plain = catalog.find(words.join("_"));
  if (plain) return plain === own ? undefined : plain;
  return words.length > 1 && ROLES.has(words[0] ?? "") ? catalog.find(words.slice(1).join("_")) : undefined;
}

/** What a reference that names no parent columns points at; empty when the parent has no such key. */
function targetOf(parent: CatalogTable, { span }: Pick<Reference, "span">): readonly string[] {
  const key = primaryKeyOf(parent.entity).map((name) => parent.find(name)?.name ?? name);
  if (key.length) return key;
  const likely = likelyKeyOf(parent)?.name ?? (parent.open ? parent.ensure("id", span) : undefined);
  return likely === undefined ? [] : [likely];
}

function withParentColumns(reference: Reference, { catalog, remarks }: Context): Reference[] {
  if (!reference.columns.length) return [reference];
  const parent = catalog.table(reference.parent, reference.span);
  const site = remarks.siteAt(reference.span);
  const named = reference.parentColumns.map((name) => parent.column(name, site));
  const parentColumns = named.length ? named : targetOf(parent, reference);
  if (parentColumns.length === reference.columns.length) return [{ ...reference, parentColumns }];
  site.fail(
    `\`${reference.columns.join(", ")}\` refers to \`${parent.name}\`, which has no key of that many columns`,
    `Give \`${parent.name}\` a primary key, or name the columns that are referred to.`,
  );
  return [{ ...reference, columns: [], parentColumns: [] }];
}

/** References known only from their columns' names. A diagram's relation to the same parent lends them its facts. */
function inferredReferences(entity: Entity, table: CatalogTable, catalog: Catalog): Reference[] {
  const taken = new Set(entity.references.flatMap(({ columns }) => columns));
  return table.columns.flatMap((column) => {
    const parent = taken.has(column.name) ? undefined : parentNamedBy(column, table, catalog);
    const parentColumns = parent ? targetOf(parent, column) : [];
    if (!parent || parentColumns.length !== 1) return [];
    const keyed = { columns: [column.name], parentColumns };
    const drawn = entity.references.find((each) => each.parent === parent.name && !each.columns.length);
    if (drawn) return [{ ...drawn, ...keyed, enforced: drawn.enforced && table.open }];
    return [
      { span: column.span, parent: parent.name, ...keyed, onDelete: "unstated", enforced: false, inferred: true },
    ];
  });
}

/** Each reference with its parent's columns, and those that column names imply. */
export function referencesOf(entity: Entity, table: CatalogTable, context: Context): Reference[] {
  const inferred = inferredReferences(entity, table, context.catalog);
  const isReplaced = ({ columns, parent }: Reference): boolean => {
    if (columns.length) return false;
    const opposite = context.catalog.find(parent)?.entity.references ?? [];
    const isKeyedBack = opposite.some((each) => each.columns.length && context.catalog.find(each.parent) === table);
    return isKeyedBack || inferred.some((each) => each.parent === parent);
  };
  const stated = entity.references.filter((each) => !isReplaced(each));
  return [...stated.flatMap((reference) => withParentColumns(reference, context)), ...inferred];
}
