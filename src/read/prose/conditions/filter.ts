import type { Expr } from "../../../model/sql.js";
import { binary, column, literal, NOW } from "../../../sql/build.js";
import { andAll } from "../../../sql/walk.js";
import { wordsOf } from "../../names.js";
import { durationIn } from "../language/amounts.js";
import { splitAt } from "../language/sentence.js";
import type { Table } from "../schema.js";
import { isOneOf } from "../statements.js";
import { columnOf } from "../steps/fields.js";
import { looseCondition } from "../steps/loose-sql.js";
import type { Reading } from "../steps/reading.js";
import { valueFor } from "../steps/reads.js";
import { constantOf, valueNamed } from "../steps/values.js";
import { comparedIn } from "./quantity.js";
import { NEGATION, partsOf, unless } from "./reader.js";

/** Gives the part of a WHERE clause that one kind of condition stands for. */
export type Filter = (reading: Reading, table: Table, text: string) => Expr | undefined;

const UNCHANGED = /\b(?:unchanged|(?:not|n['’]t) changed|the same$|(?:read|loaded|fetched)\b|matches$)/i;

/** The states that a condition spells out, for a table whose states are not known: "is `paid`", "status is a or b". */
export function statesWritten(text: string, isOfStatus: boolean): string[] {
  const bare = text.replace(/\s\([\w -]*\)$/, "");
  const tail = /(?:\bis\b|[!=]=*|\bin\b)\s*(?:not\s+|still\s+|already\s+)*(.+)$/i.exec(bare)?.[1] ?? "";
  const quoted = [...tail.matchAll(/[`"']([\w -]+)[`"']/g)].map(([, name = ""]) => name);
  if (quoted.length > 0) return quoted;
  return isOfStatus && /^\w+(?: or \w+)*$/i.test(tail) && !/valid|allow/i.test(tail) ? tail.split(/ or /i) : [];
}

/** Whether a text says that a time has passed, or that it has not. */
function pastIn(text: string): boolean | undefined {
  const isPast = /\b(?:expired|in the past|passed|before now|elapsed)\b/i.test(text);
  const isAhead = /\b(?:unexpired|in the future|after now)\b/i.test(text);
  return isPast || isAhead ? isPast !== NEGATION.test(text) : undefined;
}

/** Whether a text says that a value is absent, or that it is there. */
function isNullIn(text: string): boolean | undefined {
  if (/^(?:(?:it )?ha(?:s|ve) )?(?:no|without)\s/i.test(text)) return true;
  const isAbsent = /\b(?:null|empty|unset|blank)\b/i.test(text);
  const isThere = /\b(?:set|filled(?: in)?|populated)\W*$/i.test(text);
  return isAbsent || isThere ? isAbsent !== (NEGATION.test(text) || /!=|<>/.test(text)) : undefined;
}

const inSql: Filter = (reading, table, text) => {
  const sql = /^`([^`]+)`$/.exec(text)?.[1] ?? (/^[\w.]+ ?(?:[<>!=]=?|<>) ?\S+$/.test(text) ? text : undefined);
  return sql && /\W/.test(sql) ? looseCondition(reading, table, sql) : undefined;
};

const unchanged: Filter = (reading, table, text) => {
  const row = reading.focus.rows.get(table);
  const name = row?.loaded && UNCHANGED.test(text) ? columnOf(table, text) : undefined;
  return row && name ? binary(column(name), "=", row.value(name)) : undefined;
};

export const unset: Filter = (_, table, text) => {
  const isNull = isNullIn(text);
  const name = isNull === undefined ? undefined : columnOf(table, text);
  return name ? { kind: "isNull", operand: column(name), negated: !isNull } : undefined;
};

const inState: Filter = (_, table, text) => {
  const named = table.columnsIn(text).filter((name) => table.statesIn(name).length === 0);
  if (named.some((name) => name !== table.stateField)) return undefined;
  const isOfStatus = named.length > 0 || /\b(?:status|state)\b/i.test(text);
  const canBeNew = !table.hasStates && (table.column(table.stateField) || (table.open && isOfStatus));
  const states = canBeNew ? statesWritten(text, isOfStatus) : table.statesIn(text);
  const test = states.length > 0 ? isOneOf(column(table.learn(table.stateField)), states) : undefined;
  return test && unless(NEGATION.test(text), test);
};

export const inTime: Filter = (_, table, text) => {
  const named = table.columnsIn(text).find((name) => table.kindOf(name) === "time");
  const age = /\b(?:older|more) than\b/i.test(text) ? durationIn(text) : undefined;
  const name = named ?? (age ? table.column("created_at") : undefined);
  if (name && age) {
    const since = binary(NOW, "-", { kind: "interval", amount: literal(age / 1000), unit: "second" });
    return unless(NEGATION.test(text), binary(column(name), "<", since));
  }
  const isPast = pastIn(text);
  const deadline = isPast === undefined ? undefined : (name ?? table.deadline());
  return deadline ? unless(!isPast, binary(column(deadline), "<", NOW)) : undefined;
};

const compared: Filter = (reading, table, text) => {
  const { left = "", op, right = "", negated = false } = comparedIn(text) ?? {};
  const name = op && columnOf(table, left);
  if (!name) return undefined;
  const isKey = op === "=" && !constantOf(right) && !reading.boundAs(wordsOf(right).join("_"));
  return unless(negated, binary(column(name), op, isKey ? valueFor(reading, table, name) : valueNamed(reading, right)));
};

export const flagged: Filter = (_, table, text) => {
  const word = /(\w+)\W*$/.exec(text)?.[1] ?? "";
  const name = table.flagNamed(word) ?? table.flagNamed(word.replace(/^(?:un|in)/, ""));
  if (!name) return undefined;
  const negated = NEGATION.test(text) !== !table.flagNamed(word);
  if (table.kindOf(name) === "time") return { kind: "isNull", operand: column(name), negated: !negated };
  return table.kindOf(name) === "boolean" ? binary(column(name), "=", literal(!negated)) : undefined;
};

/** "The email matches", "`owner_id` is the caller". */
const keyed: Filter = (reading, table, text) => {
  const [, own = ""] = /^(.+?)\s(?:match(?:es)?$|is (?:the|this|that)\s)/i.exec(text) ?? [];
  const name = table.columnsIn(own).at(-1);
  return name ? binary(column(name), "=", valueFor(reading, table, name)) : undefined;
};

const FILTERS: readonly Filter[] = [inSql, unchanged, unset, inState, inTime, compared, flagged, keyed];

function single(reading: Reading, table: Table, text: string): Expr | undefined {
  for (const filter of FILTERS) {
    const expr = filter(reading, table, text);
    if (expr) return expr;
  }
  return undefined;
}

function anyOf(reading: Reading, table: Table, text: string): Expr | undefined {
  const isOfStates = table.statesIn(text).length > 1;
  const options = isOfStates ? [text] : splitAt(text, /\sor\s(?!equal|more|less|fewer)/gi);
  const [first, ...rest] = options.map((option) => single(reading, table, option));
  return rest.reduce((left, right) => left && right && binary(left, "or", right), first);
}

/** The WHERE clause that a condition on a table's rows stands for. Nothing unless every part is understood. */
export function filterOf(reading: Reading, table: Table, text: string): Expr | undefined {
  const tests = partsOf(text.replace(/\s\([^()]*\)$/, "")).map((part) => anyOf(reading, table, part));
  return tests.every(Boolean) ? andAll(tests) : undefined;
}
