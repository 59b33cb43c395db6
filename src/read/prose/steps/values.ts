/** The values that words name, and the columns that a step gives them to. */
import { uniqueBy } from "../../../model/collections.js";
import type { Assignment, Expr } from "../../../model/sql.js";
import { bare, binary, column, literal, NOW } from "../../../sql/build.js";
import { headOf, identifier, nounsOf, numberOf, spaced, splitAt, WORD_NUMBERS } from "../language/phrases.js";
import type { FlowBuilder } from "./builder.js";
import { columnOf } from "./objects.js";
import type { KnownTable } from "./schema.js";

export const REQUESTED = /\b(?:request(?:ed)?|req|dto|input)\b/i;

const unticked = (phrase: string): string => phrase.trim().replace(/^`([^`]*)`$/, "$1");

/** A number, a truth value, NULL, now, or text in quotes. */
export function constantOf(phrase: string): Expr | undefined {
  const quoted = /^(["'])(.*)\1$/.exec(unticked(phrase))?.[2];
  if (quoted !== undefined) return literal(quoted);
  const word = unticked(phrase).toLowerCase();
  if (/^-?\d{1,15}(?:\.\d+)?$/.test(word) || WORD_NUMBERS.includes(word)) return literal(numberOf(word));
  if (word === "true" || word === "false") return literal(word === "true");
  if (/^(?:null|nil|none)$/.test(word)) return literal(null);
  return /^(?:(?:the )?current[ _]time(?:stamp)?|today|now(?:\(\))?)$/.test(word) ? NOW : undefined;
}

/** "`total + 1`", "the balance minus the amount". */
export function sumIn(phrase: string): { left: string; sign: "+" | "-"; right: string } | undefined {
  const [, left, sign = "", right = ""] =
    /^(.{1,60}?)(\s?\+\s?|\s-\s|-(?=\d)|\s(?:plus|minus)\s):?(.{1,60})$/.exec(unticked(phrase)) ?? [];
  return left ? { left, sign: /\+|plus/.test(sign) ? "+" : "-", right } : undefined;
}

/** A constant, a value that was read or worked out, a column of a row, or else something that the request brings. */
export function valueNamed(builder: FlowBuilder, phrase: string): Expr {
  const [constant, sum, { computed }] = [constantOf(phrase), sumIn(phrase), builder.latest];
  if (constant) return constant;
  if (sum) return binary(valueNamed(builder, sum.left), sum.sign, valueNamed(builder, sum.right));
  if (computed && (spaced(phrase).endsWith(computed.name) || /\b(?:value|result)$/i.test(phrase)))
    return computed.value;
  // "200 EUR" is an example of an amount.
  if (/^[$€£]?\d[\d.,]* ?[A-Z]{3}$|^[$€£]\d/.test(phrase.trim())) return builder.parameter("amount");
  if (/^\d+ [a-z]+$/.test(phrase.trim())) return literal(Number.parseInt(phrase, 10));
  const name = identifier(nounsOf(phrase.replace(REQUESTED, "")).join(" "), "value");
  if (REQUESTED.test(phrase) || /\bnew\b/i.test(phrase)) return builder.parameter(name);
  const bound = builder.boundAs(name);
  if (bound) return bare(bound);
  const owner = /['’]s\s|\w\.\w/.test(phrase) ? builder.tablesIn(phrase)[0] : undefined;
  const table = owner ?? builder.recent.find((each) => builder.rows.get(each)?.loaded && each.column(name));
  const own =
    table && (columnOf(table, phrase) ?? (table.open ? table.learn(nounsOf(phrase).at(-1) ?? name) : undefined));
  return table && own ? builder.rowOf(table).value(own) : builder.parameter(name);
}

/** Nothing for a state that is neither known nor plainly a name. */
export function assigned(builder: FlowBuilder, table: KnownTable, name: string, phrase: string): Assignment[] {
  const word = /^[`"']?(\p{L}[\p{L}_-]*)[`"']?$/u.exec(phrase.trim())?.[1];
  if (name === table.stateField) {
    const state = table.statesIn(phrase)[0] ?? word;
    return state ? [{ column: table.learn(name), value: literal(state) }] : [];
  }
  // "`total` plus one" starts from what was read, and from the column itself where nothing was.
  const sum = builder.rows.get(table)?.loaded ? undefined : sumIn(phrase);
  const relative =
    sum && columnOf(table, sum.left) === name && binary(column(name), sum.sign, valueNamed(builder, sum.right));
  const shouted = word && /^[A-Z][A-Z_]+$/.test(word) && literal(word);
  return [{ column: name, value: constantOf(phrase) || shouted || relative || valueNamed(builder, phrase) }];
}

/** A time is set to now, and a flag to true. */
export function marking(name: string): Assignment {
  return { column: name, value: /_?at$/i.test(name) ? NOW : literal(true) };
}

const PAIR =
  /(?<![\w.])(?:\w+\.)?([A-Za-z_]\w*)`?\s*(?:=|:\s)\s*("[^"]*"|'[^']*'|`[^`]*`|now\(\)|-?[\w.:]+(?:\s*[-+]\s*[\w.]+)?)/g;
const TARGET =
  /^(.*?)(\b(?:to|as|(?:with (?:the )?)?stat(?:us|e)(?= (?!to |as )\S+$))\s|(?:→|->)\s*|\s(?=`\w+`$))([^,;(]+?)(?=\s(?:and|in|with|for|on)\b|[,;(]|$)/i;

/** "the code in `token`", "`name` to the caller", "as paid", "with status paid". */
function targetIn(builder: FlowBuilder, table: KnownTable, text: string): Assignment[] {
  const [, value, place = ""] = /^([^`]+?)\s(?:back )?in(?:to)?\s`(\w+)`/.exec(text) ?? [];
  if (value && table.column(place)) return assigned(builder, table, table.learn(place), value);
  const [, before = "", link = "", target] = TARGET.exec(text) ?? [];
  if (!target || builder.table(nounsOf(target).join("_"))) return [];
  const name = link.startsWith("as") ? undefined : columnOf(table, `${headOf(before)} ${link}`);
  if (name) return assigned(builder, table, name, target);
  const flag = table.statesIn(target).length > 0 ? undefined : table.flagNamed(spaced(target));
  if (flag) return link.trim() ? [marking(flag)] : [];
  const isState = table.statesIn(target).length > 0 || link.startsWith("as") || /^`\w+`$|^[A-Z_]{4,}$/.test(target);
  return isState && (table.open || table.column(table.stateField))
    ? assigned(builder, table, table.stateField, target)
    : [];
}

export function assignmentsIn(builder: FlowBuilder, table: KnownTable, text: string): Assignment[] {
  const pairs = [...text.matchAll(PAIR)].flatMap(([, written, value = ""]) => {
    const name = columnOf(table, `\`${written}\``);
    return name ? assigned(builder, table, name, value) : [];
  });
  const namesColumn = (part: string): boolean => /^[^=]*\sto\s/.test(part) && !!columnOf(table, headOf(part));
  const parts = splitAt(text, /,?\sand\s|,\s/g, namesColumn).slice(pairs.length > 0 ? 1 : 0);
  return uniqueBy([...pairs, ...parts.flatMap((part) => targetIn(builder, table, part))], (pair) => pair.column);
}
