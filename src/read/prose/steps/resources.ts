import type { Resource } from "../../../model/design.js";
import type { Expr } from "../../../model/sql.js";
import type { Place } from "../../../model/steps.js";
import { bare, compact, literal } from "../../../sql/build.js";
import type { Part } from "../../draft.js";
import { durationIn } from "../language/amounts.js";
import { headOf, identifier, nounsOf } from "../language/phrases.js";
import { placeIn, WORDS } from "../language/vocabulary.js";
import type { Table } from "../schema.js";
import { ANY_ROW, mirrorQuery, NO_ROW } from "../statements.js";
import { columnOf } from "./fields.js";
import { subjectOf } from "./objects.js";
import type { Entry, Reading } from "./reading.js";
import { rowOf } from "./row.js";

/** A key such as `cart:{userId}` or `lock:order:<id>`. */
const KEY_PATTERN = /\b([a-z_][\w-]*)((?::(?:\$?\{[\w.]+\}|<\w+>|[\w-]+))+)/i;
const NO_BOUND = /\b(?:no|without(?: an?)?|never) (?:ttl|expir\w+)/i;

/** The step's own time, or one that a remark on expiry gives. */
function ttlOf({ flow }: Reading, text: string): number | undefined {
  const remarks = flow.remarks.map((remark) => remark.text).filter((each) => WORDS.bound.test(each));
  return NO_BOUND.test(text) ? undefined : [text, ...remarks].map(durationIn).find(Boolean);
}

function declare(reading: Reading, name: string, facts: Partial<Resource>): Part<Resource> {
  const known = reading.resources.get(name) ?? reading.setting.resources.get(name);
  const resource = {
    name,
    span: reading.span,
    confidence: "suspected" as const,
    prose: reading.prose,
    ...known,
    ...compact(facts),
  };
  reading.resources.set(name, resource);
  return resource;
}

function keyed(reading: Reading, text: string): { name: string; key: Expr[] } | undefined {
  const [, first, rest = ""] = KEY_PATTERN.exec(text) ?? [];
  if (!first) return undefined;
  const parts = rest.slice(1).split(":");
  const isVariable = (part: string): boolean => /^[${<]|^id$|_id$|Id$|\d/.test(part);
  const name = identifier([first, ...parts.filter((part) => !isVariable(part))].join(" "), "entries");
  const table = reading.tablesIn(name)[0];
  const keyOf = (part: string): Expr =>
    table && ["id", `${table.singular}_id`].includes(identifier(part, ""))
      ? rowOf(reading, table).keyValue()
      : reading.parameter(/\d/.test(part) ? "key" : identifier(part, "key"));
  return { name, key: parts.filter(isVariable).map(keyOf) };
}

function keyOf(reading: Reading, table: Table | undefined, fallback: string): Expr[] {
  const row = table && rowOf(reading, table);
  if (!row) return [reading.parameter(fallback)];
  return row.key.size > 0 ? [...row.key.values()] : [row.keyValue()];
}

/** The entry of a resource that a sentence of the document declares. */
export function declaredEntry(reading: Reading, resource: Part<Resource>, text: string): Entry {
  const key =
    resource.describedAsMap || resource.mirrors
      ? keyOf(reading, reading.tablesIn(text)[0] ?? reading.recent[0], "key")
      : [];
  return { resource, place: { resource: resource.name, key } };
}

/** The entry that a text names in a cache. A text that names none goes on with the last one. */
export function entryIn(reading: Reading, text: string): Entry {
  const pattern = keyed(reading, text);
  const nouns = nounsOf(headOf(text)).filter(
    (noun) => !placeIn(noun) && !/^(?:it|result|response|value|key|cached|ttl|set|state|status)$/.test(noun),
  );
  const named = reading.tablesIn(pattern?.name ?? text)[0];
  const last = reading.focus.entry;
  if (last && !pattern && (named ? named === last.table : nouns.length === 0)) {
    return { ...last, resource: declare(reading, last.resource.name, { ttl: durationIn(text) }) };
  }
  const table = named ?? (nouns.length === 0 ? (reading.recent[0] ?? subjectOf(reading)) : undefined);
  const noun = table?.singular ?? identifier(nouns.slice(0, 2).join(" "), "value");

  const name = pattern && !reading.table(pattern.name) ? pattern.name : `${noun}_cache`;
  const ttl = ttlOf(reading, text);
  const resource = declare(reading, name, {
    in: "cache",
    ttl: durationIn(text) ?? reading.resources.get(name)?.ttl ?? ttl,
  });
  const entry = {
    resource,
    table,
    place: { resource: name, key: pattern?.key ?? keyOf(reading, table, `${noun}_key`) },
  };
  reading.focus.entry = entry;
  return entry;
}

export function getEntry(reading: Reading, { resource, place }: Entry): Expr {
  const name = reading.bind(resource.in === "cache" ? "cached" : `${identifier(resource.name, "stored")}_value`);
  reading.emit({ kind: "get", name, place });
  reading.focus.found = () => ({ kind: "isNull", operand: bare(name), negated: true });
  return bare(name);
}

export function readResource(reading: Reading, resource: Part<Resource>, text: string): Expr {
  return getEntry(reading, declaredEntry(reading, resource, text));
}

/** A cache that is filled from a row mirrors it. */
export function copiedValue(reading: Reading, { resource, table, place }: Entry, text: string): Expr | undefined {
  const row = table && reading.focus.rows.get(table);
  if (!row?.loaded || row.updated || resource.in !== "cache" || row.key.size !== 1 || place.key.length !== 1)
    return undefined;
  const name = columnOf(row.table, headOf(text)) ?? row.table.content;
  if (!name) return undefined;
  const mirrors = { span: reading.span, query: mirrorQuery(row.table, name, row.key.keys()) };
  declare(reading, resource.name, { mirrors });
  return row.value(name);
}

export function setEntry(reading: Reading, entry: Entry, text: string, value?: Expr): void {
  const ifAbsent = /\b(?:setnx|nx|if (?:absent|not exists))\b/i.test(reading.prose);
  const written = entry.table && reading.focus.rows.get(entry.table)?.updated?.statement.set[0]?.value;
  const stored = value ?? copiedValue(reading, entry, text) ?? (written?.kind === "variable" ? written : literal(true));
  reading.emit({ kind: "set", place: entry.place, value: stored, ifAbsent });
  if (!ifAbsent) return;
  const guard = reading.emit({ kind: "require", condition: ANY_ROW });
  const asked = (test: Expr) => (): Expr => {
    reading.revise(guard, []);
    return test;
  };
  reading.focus.worked = asked(ANY_ROW);
  reading.focus.found = asked(NO_ROW);
}

export function lockPlace(reading: Reading, text: string): Place {
  const pattern = keyed(reading, text);
  const table = reading.tablesIn(text)[0] ?? reading.recent[0] ?? subjectOf(reading);
  const own = pattern?.name ?? table?.singular ?? "flow";
  const name = /lock/.test(own) ? own : `${own}_lock`;
  const where = WORDS.memory.test(text) || /\b(?:mutex|synchronized)\b/i.test(text) ? "memory" : "cache";
  declare(reading, name, {
    in: where,
    ephemeral: true,
    ttl: where === "cache" ? ttlOf(reading, text) : undefined,
  });
  return { resource: name, key: pattern?.key ?? (table ? keyOf(reading, table, "key") : []) };
}
