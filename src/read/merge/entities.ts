import { groupsOf, uniqueBy } from "../../model/collections.js";
import { type Column, type Entity, emptyEntity, type Key, type Reference } from "../../model/entity.js";
import type { Draft, EntityDraft } from "../draft.js";
import { nameKey, spellingKey } from "../names.js";
import { byPrecedence, overlay, placeOf, type Ranked, type Warn } from "./ranked.js";
import { gatherTables, isDefinition, type MergedTable, type Remark } from "./tables.js";

type Part = Ranked<EntityDraft>;

function factsOf<T>(parts: readonly Part[], pick: (part: EntityDraft) => readonly T[] | undefined): Ranked<T>[] {
  return parts.flatMap((part) => (pick(part.fact) ?? []).map((fact) => ({ ...part, fact })));
}

function columnsKey(columns: readonly string[]): string {
  return columns.map(spellingKey).sort().join();
}

/** Within a rank, an amendment corrects a definition, and a definition knows better than a sketch. */
function inOrder(table: MergedTable): Part[] {
  const parts = byPrecedence(table.parts);
  const declared = parts.filter(({ rank }) => rank === "declared");
  const amendments = table.amendments.toReversed();
  const others = [...amendments, ...parts.filter(isDefinition), ...parts.filter((part) => !isDefinition(part))];
  const ofRank = (rank: Part["rank"]): Part[] => others.filter((part) => part.rank === rank);
  return [...declared, ...ofRank("exact"), ...ofRank("loose")];
}

/** Columns keep the order of the definition, which an INSERT with no column list relies on. */
function mergeColumns(table: MergedTable, parts: readonly Part[]): Column[] {
  const keyOf = (column: Column): string => spellingKey(column.name);
  const columnsOf = (some: readonly Part[]): Column[] => some.flatMap(({ fact }) => fact.columns ?? []);
  const versions = new Map(groupsOf(columnsOf(parts), keyOf).map((group) => [keyOf(group[0]), group]));
  const placed = columnsOf([...table.parts.filter(isDefinition), ...table.amendments, ...table.parts]);
  return uniqueBy(placed, keyOf).map((first) => {
    const group = versions.get(keyOf(first)) ?? [first];
    const typed = group.find((column) => column.type) ?? group[0];
    const { allowed, isUnchecked } = group.find((column) => column.allowed) ?? {};
    return { ...typed, name: first.name, allowed, isUnchecked };
  });
}

function mergeKeys(parts: readonly Part[]): Key[] {
  const keys = parts.flatMap(({ fact }) => fact.keys ?? []);
  const keyOf = ({ kind, columns, parts, where, nullsEqual, deferred }: Key): string =>
    kind === "primary" ? kind : JSON.stringify([kind, columnsKey(columns), parts, where, nullsEqual, deferred]);
  // A block that makes a key partial replaces the full key of another notation.
  const declared = factsOf(parts, (part) => part.keys).filter(({ rank }) => rank === "declared");
  const overridden = new Set(declared.map(({ fact }) => `${fact.kind} ${columnsKey(fact.columns)}`));
  const own = new Set(declared.map(({ fact }) => fact));
  const kept = keys.filter((key) => own.has(key) || !overridden.has(`${key.kind} ${columnsKey(key.columns)}`));
  return uniqueBy(kept, keyOf);
}

function joinReferences(
  name: string,
  group: readonly [Ranked<Reference>, ...Ranked<Reference>[]],
  warn: Warn,
): Reference {
  const [{ fact: first }] = group;
  const [ruling, ...others] = group.filter(({ fact }) => fact.onDelete !== "unstated");
  for (const { fact, draft } of others) {
    if (!ruling || ruling.rank === "declared" || draft === ruling.draft || fact.onDelete === ruling.fact.onDelete)
      continue;
    const kept = `${placeOf(ruling.fact.span, fact.span)} says ${ruling.fact.onDelete}, which is used`;
    warn({ span: fact.span, text: `Deleting from ${fact.parent} is ${fact.onDelete} for ${name} here, but ${kept}.` });
  }
  const parentColumns = group.find(({ fact }) => fact.parentColumns.length)?.fact.parentColumns ?? [];
  const onUpdate = group.find(({ fact }) => fact.onUpdate)?.fact.onUpdate;
  return { ...first, parentColumns, onDelete: ruling?.fact.onDelete ?? "unstated", ...(onUpdate && { onUpdate }) };
}

/** A relation that names no column is the same as any that leads to its parent. */
function mergeReferences(name: string, parts: readonly Part[], warn: Warn): Reference[] {
  const all = factsOf(parts, (part) => part.references);
  return groupsOf(all, ({ fact }) => nameKey(fact.parent)).flatMap((toParent) => {
    const keyed = toParent.filter(({ fact }) => fact.columns.length);
    if (!keyed.length) return [joinReferences(name, toParent, warn)];
    const bare = toParent.filter(({ fact }) => !fact.columns.length);
    const groups = groupsOf(keyed, ({ fact }) => columnsKey(fact.columns));
    return groups.map((group) => joinReferences(name, [...group, ...bare], warn));
  });
}

function warnOfSecondDefinitions(table: MergedTable, warn: Warn): void {
  const [first, ...others] = table.parts.filter((part) => part.rank !== "declared" && isDefinition(part));
  const shapeOf = ({ columns = [] }: EntityDraft): string => columnsKey(columns.map((column) => column.name));
  for (const { fact } of others) {
    if (!first || shapeOf(fact) === shapeOf(first.fact)) continue;
    const where = placeOf(first.fact.span, fact.span);
    warn({ span: fact.span, text: `${table.name} has other columns here than on ${where}; all of them are used.` });
  }
}

function mergeTable(table: MergedTable, warn: Warn): Entity {
  const parts = inOrder(table);
  const facts = parts.map(({ fact }) => fact);
  const columns = mergeColumns(table, parts);
  const hasOwnColumns = table.parts.some(({ fact }) => fact.columns?.length && !fact.inferred);
  const sketched = !table.parts.some(isDefinition) && table.parts.some(({ fact }) => fact.sketched);
  const { softDelete, retention, size, owner, store, fedBy, role, roles, plainEngine } = overlay<Partial<Entity>>(
    {},
    ...facts,
  );
  const exclusions = uniqueBy(
    facts.flatMap((fact) => fact.exclusions ?? []),
    ({ comparisons, where }) => JSON.stringify([comparisons, where]),
  );
  const triggers = uniqueBy(
    facts.flatMap((fact) => fact.triggers ?? []),
    ({ name }) => name,
  );
  warnOfSecondDefinitions(table, warn);
  return {
    ...emptyEntity(table.name, table.span),
    ...{ softDelete, retention, size, owner, store, fedBy, role, roles, plainEngine },
    ...(exclusions.length > 0 && { exclusions }),
    ...(triggers.length > 0 && { triggers }),
    inferred: !sketched && !hasOwnColumns,
    sketched: sketched || undefined,
    columns,
    keys: mergeKeys(parts),
    checks: uniqueBy(
      facts.flatMap((fact) => fact.checks ?? []),
      (check) => JSON.stringify(check.condition),
    ),
    references: mergeReferences(table.name, parts, warn),
    mirrors: uniqueBy(
      facts.flatMap((fact) => fact.mirrors ?? []),
      (mirror) => spellingKey(mirror.column),
    ),
    monotonic: uniqueBy(
      facts.flatMap((fact) => fact.monotonic ?? []),
      spellingKey,
    ),
  };
}

/** One entity for each name, however many notations show it. Lifecycles are joined to them afterwards. */
export function mergeEntities(drafts: readonly Draft[], warn: Warn, remark: Remark): Entity[] {
  return gatherTables(drafts, remark).map((table) => mergeTable(table, warn));
}
