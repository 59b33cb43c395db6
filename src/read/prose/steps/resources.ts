/** Entries of caches and of maps in memory, and locks. */
import type { Resource } from "../../../model/design.js";
import type { Expr } from "../../../model/sql.js";
import type { Place } from "../../../model/steps.js";
import { bare, compact } from "../../../sql/build.js";
import type { Part } from "../../draft.js";
import { durationIn, headOf, identifier, nounsOf } from "../language/phrases.js";
import { placeIn, WORDS } from "../language/vocabulary.js";
import type { FlowBuilder, ResourceEntry } from "./builder.js";
import { columnOf } from "./objects.js";
import type { KnownTable } from "./schema.js";
import { mirrorQuery } from "./statements.js";

/** A key such as `cart:{userId}` or `lock:order:<id>`. */
const KEY_PATTERN = /\b[a-z_][\w-]*(?::(?:\$?\{[\w.]+\}|<\w+>|[\w-]+))+/i;

/** The step's own time, or one that a remark on expiry gives. */
function ttlOf({ flow }: FlowBuilder, text: string): number | undefined {
  const remarks = flow.remarks.map((remark) => remark.text).filter((each) => WORDS.bound.test(each));
  const isDenied = /\b(?:no|without(?: an?)?|never) (?:ttl|expir\w+)/i.test(text);
  return isDenied ? undefined : [text, ...remarks].map(durationIn).find(Boolean);
}

function declare(builder: FlowBuilder, name: string, facts: Partial<Resource>): Part<Resource> {
  const known = builder.resources.get(name) ?? builder.facts.resources.get(name);
  const resource = { name, ...builder.at, confidence: "suspected" as const, ...known, ...compact(facts) };
  builder.resources.set(name, resource);
  return resource;
}

function keyOf(builder: FlowBuilder, table: KnownTable): Expr[] {
  const row = builder.rowOf(table);
  return row.key.size > 0 ? [...row.key.values()] : [row.keyValue()];
}

function patternIn(builder: FlowBuilder, text: string): { name: string; key: Expr[] } | undefined {
  const parts = KEY_PATTERN.exec(text)?.[0].split(":");
  if (!parts) return undefined;
  const variables = parts.slice(1).filter((part) => /^[${<]|^id$|_id$|Id$|\d/.test(part));
  const name = identifier(parts.filter((part) => !variables.includes(part)).join(" "), "entries");
  const [table] = builder.tablesIn(name);
  const partOf = (word: string): Expr[] =>
    table && ["id", `${table.singular}_id`].includes(word) ? keyOf(builder, table) : [builder.parameter(word)];
  return { name, key: variables.flatMap((part) => partOf(identifier(part, "key"))) };
}

/** The entry of a resource that a sentence of the document declares. */
export function declaredEntry(builder: FlowBuilder, resource: Part<Resource>, text: string): ResourceEntry {
  const table = builder.tablesIn(text)[0] ?? builder.recent[0];
  const keyed = (): Expr[] => (table ? keyOf(builder, table) : [builder.parameter("key")]);
  const key = resource.describedAsMap || resource.mirrors ? keyed() : [];
  return { resource, place: { resource: resource.name, key } };
}

/** The entry that a text names in a cache, by a key or a table. A text that names none goes on with the last one. */
export function entryIn(builder: FlowBuilder, text: string): ResourceEntry | undefined {
  const pattern = patternIn(builder, text);
  const isBare = nounsOf(headOf(text)).every(
    (noun) => placeIn(noun) || /^(?:it|result|response|value|key|cached)$/.test(noun),
  );
  const [named] = builder.tablesIn(pattern?.name ?? text);
  const last = builder.entry;
  if (last && !pattern && (named ? named === last.table : isBare))
    return { ...last, resource: declare(builder, last.resource.name, { ttl: durationIn(text) }) };
  const table = named ?? (isBare && !pattern ? (builder.recent[0] ?? builder.subject) : undefined);
  const key = pattern?.key ?? (table && keyOf(builder, table));
  if (!key) return undefined;
  const name = pattern && !builder.table(pattern.name) ? pattern.name : `${table?.singular}_cache`;
  const ttl = durationIn(text) ?? builder.resources.get(name)?.ttl ?? ttlOf(builder, text);
  builder.entry = { resource: declare(builder, name, { in: "cache", ttl }), table, place: { resource: name, key } };
  return builder.entry;
}

export function getEntry(builder: FlowBuilder, { resource, place }: ResourceEntry): Expr {
  const name = builder.bind(resource.in === "cache" ? "cached" : `${identifier(resource.name, "stored")}_value`);
  builder.emit({ kind: "get", name, place });
  builder.latest.found = () => ({ kind: "isNull", operand: bare(name), negated: true });
  builder.latest.value = bare(name);
  return bare(name);
}

/** A cache that is filled from a row mirrors it. */
export function copiedValue(builder: FlowBuilder, entry: ResourceEntry, text = ""): Expr | undefined {
  const { resource, table, place } = entry;
  const row = table && builder.rows.get(table);
  const isCopy = row?.loaded && !row.updated && resource.in === "cache" && row.key.size === 1 && place.key.length === 1;
  const name = isCopy && (columnOf(row.table, headOf(text)) ?? row.table.content);
  if (!name) return undefined;
  const mirrors = { span: builder.at.span, query: mirrorQuery(row.table, name, row.key.keys()) };
  declare(builder, resource.name, { mirrors });
  return row.value(name);
}

export function lockPlace(builder: FlowBuilder, text: string): Place {
  const pattern = patternIn(builder, text);
  const table = builder.tablesIn(text)[0] ?? builder.recent[0] ?? builder.subject;
  const own = pattern?.name ?? table?.singular ?? "flow";
  const name = /lock/.test(own) ? own : `${own}_lock`;
  const isLocal = /\b(?:mutex|memory|in.process)\b/i.test(text);
  declare(builder, name, {
    ephemeral: true,
    ...(isLocal ? { in: "memory" } : { in: "cache", ttl: ttlOf(builder, text) }),
  });
  return { resource: name, key: pattern?.key ?? (table ? keyOf(builder, table) : []) };
}
