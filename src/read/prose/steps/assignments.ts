import { uniqueBy } from "../../../model/collections.js";
import type { Assignment, Expr } from "../../../model/sql.js";
import { binary, column, literal, NOW } from "../../../sql/build.js";
import { headOf, nounsOf, spaced } from "../language/phrases.js";
import { splitAt } from "../language/sentence.js";
import type { Table } from "../schema.js";
import { columnOf } from "./fields.js";
import type { Reading } from "./reading.js";
import { computedIn, constantOf, sumIn, valueNamed } from "./values.js";

const VALUE = String.raw`"[^"]*"|'[^']*'|\x60[^\x60]*\x60|now\(\)|-?[\w.:]+(?:\s*[-+]\s*[\w.]+)?`;
const PAIR = new RegExp(
  String.raw`(?<![\w.])(?:\w+\.)?([A-Za-z_]\w*)\x60?\s*(?:(?:=|:\s)\s*(${VALUE})|([-+])\s?(\d+)(?=\s*[,)]))`,
  "g",
);

function stateValue(table: Table, phrase: string): Expr | undefined {
  const known = table.stateNamedBy(phrase);
  const written = /^[`"']?([\p{L}][\p{L}_ -]*?)[`"']?(?:\s+(?:status|state))?$/u.exec(phrase.trim())?.[1];
  const state =
    known ?? (written && written.split(" ").length <= 2 && !/^(?:the|a|new)\b/.test(written) ? written : undefined);
  return state === undefined ? undefined : literal(state);
}

/** "The old value plus one" starts from what was read, and from the column itself where nothing was. */
function relative(reading: Reading, table: Table, name: string, phrase: string): Expr | undefined {
  const { left = "", sign, right = "" } = sumIn(phrase) ?? {};
  const isOwn = table.columnsIn(left).includes(name) || /\b(?:value|read|itself)\b/i.test(left);
  if (!sign || !isOwn) return undefined;
  const row = reading.focus.rows.get(table);
  return binary(row?.loaded ? row.value(name) : column(name), sign, valueNamed(reading, right));
}

function assigned(reading: Reading, table: Table, name: string, phrase: string): Assignment {
  const state = name === table.stateField ? stateValue(table, phrase) : undefined;
  const word = /^[A-Z][A-Z_]+$/.test(phrase) ? literal(phrase) : undefined;
  return {
    column: name,
    value: state ?? constantOf(phrase) ?? word ?? relative(reading, table, name, phrase) ?? valueNamed(reading, phrase),
  };
}

/** `status=PAID, attempts+1`, as diagrams abbreviate it. */
function pairsIn(reading: Reading, table: Table, text: string): Assignment[] {
  return [...text.matchAll(PAIR)].flatMap(([, written = "", value, sign, amount]) => {
    const name = table.column(written) ?? columnOf(table, `\`${written}\``);
    if (!name) return [];
    if (value !== undefined) return [assigned(reading, table, name, value)];
    return [{ column: name, value: binary(column(name), sign === "+" ? "+" : "-", literal(Number(amount))) }];
  });
}

const TARGET =
  /^(.*?)(?:\b(?:to|as|into|with (?:the )?(?:status|state)(?: of)?)\s|(?:→|->)\s*)([^,;(]+?)(?=\s(?:and|in|with|if|where|for|on)\b|[,;(]|$)/i;
const STATE_LIKE = /^[`"']?(?:\w+ed|paid|sent|pending|active|done|complete|(?!DB$|SQL$)[A-Z_]{3,})[`"']?$/;

function inState(table: Table, state: string | undefined): Assignment[] {
  return state === undefined ? [] : [{ column: table.stateField, value: literal(state) }];
}

/** A time is set to now, and a flag to true. */
export function marking(name: string): Assignment {
  return { column: name, value: /_?at$/i.test(name) ? NOW : literal(true) };
}

/** The value comes first: "store the code in `token`", "write the new total back". */
function storedIn(reading: Reading, table: Table, text: string): Assignment | undefined {
  const [, value = "", place = ""] =
    /^(.+?)\s(?:back )?(?:in|into|to|as)\s(?:the \S+ )?`(?:\w+\.)?(\w+)`/.exec(text) ?? [];
  const name = table.stateNamedBy(place) ? undefined : table.column(place);
  if (name && table.columnsInCode(value).length === 0 && reading.tablesIn(value).length === 0)
    return assigned(reading, table, name, value);
  const [, filled = "", filling] = /^(?:the \S+ )?`(?:\w+\.)?(\w+)` with (.+)$/.exec(text) ?? [];
  const own = table.column(filled);
  if (own && filling) return assigned(reading, table, own, headOf(filling));
  const computed = computedIn(reading, headOf(text)) ?? computedIn(reading, /\swith\s(.+)/.exec(text)?.[1] ?? "");
  const isOwn = computed && table.column(computed.column) && reading.focus.rows.get(table)?.loaded;
  return isOwn ? { column: computed.column, value: computed.value } : undefined;
}

/** "to `paid`", "as paid", "with status paid", or a state that the text simply names. */
function targetIn(reading: Reading, table: Table, written: string): Assignment[] {
  const text = written
    .replace(/(?<!\b(?:to|as|into|status|state|of))\s(?=`[A-Z_]{3,}`$)/, " as ")
    .replace(/(?<=\bstat(?:us|e))\s(?=`?[A-Z_]{3,}`?$)/, " to ");
  const [, before = "", target] = TARGET.exec(text) ?? [];
  const stored = storedIn(reading, table, text);
  if (stored) return [stored];
  // "Into `events`" says where the row goes.
  if (target && reading.table(nounsOf(target).join("_")) === table && !table.stateNamedBy(target)) return [];
  if (!target) return inState(table, nounsOf(text).length <= 3 ? table.statesIn(text).at(-1) : undefined);
  const name = columnOf(table, headOf(before));
  if (name && !text.startsWith("as ", before.length)) return [assigned(reading, table, name, target)];
  const known = table.stateNamedBy(target);
  if (known) return inState(table, known);
  const flag = table.flagNamed(spaced(target));
  if (flag) return [marking(flag)];
  const isState = /(?:status|state)\b|^\w*(?: \w+)? (?:to|as) `\w+`$/i.test(text) || STATE_LIKE.test(target.trim());
  const state = isState && (table.open || table.column(table.stateField)) ? stateValue(table, target) : undefined;
  return state ? [{ column: table.learn(table.stateField), value: state }] : [];
}

export function assignmentsIn(reading: Reading, table: Table, text: string): Assignment[] {
  const [changes = ""] = text.split(/\bwhere\b/i);
  const pairs = pairsIn(reading, table, changes);
  const namesColumn = (part: string): boolean =>
    table.columnsIn(headOf(part)).length > 0 && /^[^=]*\s(?:to|with)\s/.test(part);
  const parts = splitAt(changes, /,?\sand\s|,\s/g, namesColumn).filter(
    (part, at) => pairs.length === 0 || (at > 0 && namesColumn(part)),
  );
  return uniqueBy([...pairs, ...parts.flatMap((part) => targetIn(reading, table, part))], (pair) => pair.column);
}
