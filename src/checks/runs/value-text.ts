import { spokenDuration } from "../../analysis/wording.js";
import { GENERATED } from "../../explore/observed/differences.js";
import { isRecord, parseList } from "../../model/lists.js";
import { type Row, UNIT_MILLISECONDS, type Value } from "../../model/sql.js";
import { isGenerated, isTime, PAST, START_TIME, serialParts, tokenName } from "../../simulate/generated.js";

function timeText(time: number): string {
  if (isGenerated(time)) return time > START_TIME + 1 ? "later" : "now";
  const ahead = Math.round((time - START_TIME) / UNIT_MILLISECONDS.second) * UNIT_MILLISECONDS.second;
  if (ahead === 0) return "just now";
  // A moment has passed since an earlier request set it.
  if (ahead > 0 && ahead !== time - START_TIME) return `in ${spokenDuration(ahead)}`;
  return time === PAST ? "past" : dateText(time);
}

export function valueText(value: Value | undefined): string {
  if (value === null || value === undefined) return "NULL";
  if (value === GENERATED) return "new";
  const items = parseList(value);
  if (items) return `[${items.map((item) => (isRecord(item) ? `(${pairsText(item)})` : valueText(item))).join(", ")}]`;
  if (typeof value === "string") return isGenerated(value) ? tokenName(value, "new#") : `'${value}'`;
  const serial = serialParts(value);
  if (serial) return `new#${serial.count}`;
  return isTime(value) ? timeText(value) : String(value);
}

export function pairsText(row: Row, columns: readonly string[] = Object.keys(row)): string {
  return columns.map((column) => `${column} = ${valueText(row[column])}`).join(", ");
}

export function entryText(resource: string, key: readonly Value[]): string {
  return key.length > 0 ? `${resource}[${key.map(valueText).join(", ")}]` : resource;
}

export function dateText(time: number): string {
  return new Date(time).toISOString().slice(0, 16).replace("T00:00", "").replace("T", " ");
}
