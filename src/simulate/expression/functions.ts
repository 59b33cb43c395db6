import { createHash } from "node:crypto";
import { itemsOfList } from "../../model/lists.js";
import { type Dialect, UNIT_MILLISECONDS, type Value } from "../../model/sql.js";
import { isGenerated } from "../generated.js";
import { fieldOf, truncated, unitsBetween } from "./calendar.js";
import { OPERATORS } from "./operators.js";
import { isEmptyRange, stretchOf } from "./ranges.js";
import { compareValues, isTrue, numberOf, roundTo, tidy } from "./values.js";

type PureFunction = (args: readonly Value[], dialect: Dialect) => Value;

function ofNumber(calculate: (number: number) => number): PureFunction {
  return ([value = null]) => {
    const number = numberOf(value);
    return number === undefined ? null : tidy(calculate(number));
  };
}

function ofText(calculate: (text: string) => Value): PureFunction {
  return ([value = null]) => (value === null ? null : calculate(String(value)));
}

/** NULL where any argument is. Each reaches `calculate` both as a text and as a number. */
function strict(
  calculate: (texts: readonly string[], numbers: readonly number[], dialect: Dialect) => Value,
): PureFunction {
  return (args, dialect) => {
    if (args.includes(null)) return null;
    const result = calculate(
      args.map(String),
      args.map((arg) => numberOf(arg) ?? Number.NaN),
      dialect,
    );
    return typeof result === "number" ? tidy(result) : result;
  };
}

/** `lower` and `upper` give a range's bound, or change a text's case. */
function ofRangeOrText(side: "low" | "high", change: (text: string) => string): PureFunction {
  return ofText((text) => {
    const stretch = stretchOf(text);
    return stretch ? tidy(stretch[side]) : change(text);
  });
}

/** A generated token is far shorter here than a real one, and a part of a real one is as fresh as the whole. */
function partOf(text: string, start: number, end?: number): string {
  return isGenerated(text) ? text : [...text].slice(start, end).join("");
}

function substring(text: string, [, from = 1, count = Infinity]: readonly number[], dialect: Dialect): string {
  if (dialect === "postgres") return partOf(text, Math.max(from - 1, 0), Math.max(from - 1 + count, 0));
  const start = from < 0 ? [...text].length + from : from - 1;
  return start < 0 || count < 1 ? "" : partOf(text, start, start + count);
}

const cutOff = strict((_, [number = 0, places = 0]) => Math.trunc(tidy(number * 10 ** places) ?? 0) / 10 ** places);
const position = strict(([text = "", sought = ""]) => text.indexOf(sought) + 1);
const fromSeconds = ofNumber((seconds) => seconds * 1000);

/** PostgreSQL leaves NULL arguments out; MySQL answers NULL. */
function ofKnown(calculate: (args: readonly Value[]) => Value): PureFunction {
  return (args, dialect) =>
    dialect === "mysql" && args.includes(null) ? null : calculate(args.filter((value) => value !== null));
}

/** The text with each occurrence of `part`, in any case, spelled as `part` is. */
export function spelledAs(text: Value, part: Value): Value {
  if (typeof text !== "string" || typeof part !== "string") return text;
  return text.replace(new RegExp(part.replace(/[^\p{L}\p{N}]/gu, "\\$&"), "gi"), () => part);
}

/** The least for -1, the greatest for 1; NULL for no values. */
export function extreme(values: readonly Value[], sign: 1 | -1): Value {
  return values.reduce<Value>(
    (best, value) => (best === null || sign * compareValues(value, best) > 0 ? value : best),
    null,
  );
}

/** Functions of their arguments alone. */
export const PURE_FUNCTIONS: ReadonlyMap<string, PureFunction> = new Map<string, PureFunction>([
  ["nullif", ([a = null, b = null]) => (isTrue(OPERATORS["="](a, b)) ? null : a)],
  ["greatest", ofKnown((args) => extreme(args, 1))],
  ["least", ofKnown((args) => extreme(args, -1))],
  ["concat", ofKnown((args) => args.join(""))],
  ["abs", ofNumber(Math.abs)],
  ["floor", ofNumber(Math.floor)],
  ["ceil", ofNumber(Math.ceil)],
  ["mod", ([a = null, b = null]) => OPERATORS["%"](a, b)],
  ["round", (args, dialect) => ofNumber((n) => roundTo(n, numberOf(args[1] ?? 0) ?? 0) ?? Number.NaN)(args, dialect)],
  ["div", strict((_, [a = 0, b = 0]) => Math.trunc(a / b))],
  ["sign", ofNumber(Math.sign)],
  ["sqrt", ofNumber(Math.sqrt)],
  ["power", strict((_, [base = 0, exponent = 0]) => base ** exponent)],
  ["trunc", cutOff],
  ["truncate", cutOff],
  ["cardinality", ([list = null]) => (list === null ? null : itemsOfList(list).length)],
  ["num_nulls", (args) => args.filter((value) => value === null).length],
  ["num_nonnulls", (args) => args.filter((value) => value !== null).length],
  ["date_trunc", strict(([unit = ""], [, time = 0]) => truncated(unit, time))],
  ["date_part", strict(([field = ""], [, time = 0]) => fieldOf(field, time))],
  [
    "datediff",
    strict((_, [to = 0, from = 0]) => (truncated("day", to) - truncated("day", from)) / UNIT_MILLISECONDS.day),
  ],
  ["timestampdiff", strict(([unit = ""], [, from = 0, to = 0]) => unitsBetween(unit, from, to))],
  ["unix_timestamp", ofNumber((time) => Math.floor(time / 1000))],
  ["from_unixtime", fromSeconds],
  ["to_timestamp", fromSeconds],
  ["isempty", ofText(isEmptyRange)],
  ["lower", ofRangeOrText("low", (text) => text.toLowerCase())],
  ["upper", ofRangeOrText("high", (text) => text.toUpperCase())],
  ["ltrim", ofText((text) => text.trimStart())],
  ["rtrim", ofText((text) => text.trimEnd())],
  [
    "left",
    strict(([text = ""], [, count = 0], dialect) => (count < 0 && dialect === "mysql" ? "" : partOf(text, 0, count))),
  ],
  [
    "right",
    strict(([text = ""], [, count = 0], dialect) =>
      count === 0 || (count < 0 && dialect === "mysql") ? "" : partOf(text, -count),
    ),
  ],
  ["substr", strict(([text = ""], numbers, dialect) => substring(text, numbers, dialect))],
  ["replace", strict(([text = "", old = "", now = ""]) => (old ? text.split(old).join(now) : text))],
  [
    "lpad",
    strict(([text = "", , fill = " "], [, width = 0]) =>
      partOf(text.padStart(Math.min(width, 1000), fill), 0, Math.max(width, 0)),
    ),
  ],
  [
    "concat_ws",
    ([glue = null, ...parts]) => (glue === null ? null : parts.filter((part) => part !== null).join(String(glue))),
  ],
  [
    "split_part",
    strict(([text = "", mark = ""], [, , at = 1]) => (mark ? text.split(mark) : [text]).at(at > 0 ? at - 1 : at) ?? ""),
  ],
  ["strpos", position],
  ["instr", position],
  ["octet_length", ofText((text) => Buffer.byteLength(text))],
  ["md5", ofText((text) => (isGenerated(text) ? `${text} md5` : createHash("md5").update(text).digest("hex")))],
  ["trim", ofText((text) => text.trim())],
  ["length", ofText((text) => [...text].length)],
  // Only used to name a lock, so the text itself serves, and never collides.
  ["hashtext", ([value = null]) => value],
  ["hashtextextended", ([value = null]) => value],
]);
