import type { ValueKind } from "../../model/entity.js";
import type { Cursor } from "./cursor.js";

const KINDS: readonly (readonly [ValueKind, RegExp])[] = [
  ["unknown", /\[\d*\]|^array\b/],
  ["boolean", /^(bool|boolean|bit|tinyint ?\( ?1 ?\))(?!\w)/],
  ["integer", /^((tiny|small|medium|big)?(int|integer|serial)(2|4|8|16|32|64)?|uint\d*|long|short|signed|unsigned)\b/],
  ["decimal", /^(decimal|dec|numeric|number|money|real|double|float\d*|bigdecimal)\b/],
  ["time", /^(timestamp\w*|datetime\w*|date|time|timetz|instant|local(date|time)\w*)\b/],
  ["uuid", /^(uuid|guid|uniqueidentifier|ulid|cuid|objectid)\b/],
  ["text", /^((tiny|medium|long|ci)?text|n?(var)?char2?|character|bpchar|string|str|enum|clob)\b/],
];

export function kindOfType(type: string): ValueKind {
  const written = type.trim().toLowerCase();
  return KINDS.find(([, pattern]) => pattern.test(written))?.[0] ?? "unknown";
}

/** Its values are milliseconds. */
export function isIntervalType(type: string): boolean {
  return /^interval\b(?!\[)/i.test(type.trim());
}

const TYPE_TAILS = ["precision", "varying", "unsigned", "signed", "zerofill", "with time zone", "without time zone"];

/** A type as it is written, such as `numeric(10, 2)` or `timestamp with time zone`. */
export function parseType(cursor: Cursor): string {
  const { start } = cursor.peek();
  const name = cursor.qualifiedName("a type").toLowerCase();
  if (name === "signed" || name === "unsigned") cursor.take("integer", "int");
  for (;;) {
    if (cursor.at("(", "[")) cursor.skip();
    else if (!cursor.take(...TYPE_TAILS)) return cursor.text.slice(start, cursor.end).replace(/\s+/g, " ");
  }
}

/** The kind of a range type's bounds; undefined for any other type. */
export function boundsOfType(type: string): "integer" | "decimal" | "date" | "time" | undefined {
  const [, stem] = /^(int[48]|num|date|ts|tstz)range$/i.exec(type.trim().toLowerCase()) ?? [];
  if (stem === undefined) return undefined;
  if (stem.startsWith("ts")) return "time";
  return stem.startsWith("int") ? "integer" : ({ num: "decimal", date: "date" } as const)[stem as "num" | "date"];
}
