import { binary, NOW } from "../../../sql/build.js";
import { spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import { textsOf } from "../outline.js";
import type { Table } from "../schema.js";
import { isOneOf } from "../statements.js";
import { tableOf } from "../steps/objects.js";
import type { Reading } from "../steps/reading.js";
import { constantOf } from "../steps/values.js";
import { currentValue, NEGATION, type Reader, unless } from "./reader.js";

/** The states that a condition spells out, for a table whose states are not known: "is `paid`", "status is a or b". */
export function statesWritten(text: string, isOfStatus: boolean): string[] {
  const bare = text.replace(/\s\([\w -]*\)$/, "");
  const tail = /(?:\bis\b|[!=]=*|\bin\b)\s*(?:not\s+|still\s+|already\s+)*(.+)$/i.exec(bare)?.[1] ?? "";
  const quoted = [...tail.matchAll(/[`"']([\w -]+)[`"']/g)].map(([, name = ""]) => name);
  if (quoted.length > 0) return quoted;
  return isOfStatus && /^\w+(?: or \w+)*$/i.test(tail) && !/valid|allow/i.test(tail) ? tail.split(/ or /i) : [];
}

/** "Token already used" is about a state when the flow goes on to "mark the token as used". */
function stateMarked({ flow }: Reading, text: string): string[] {
  const word = /\b([a-z]+ed)\W*$/i.exec(text)?.[1];
  const marking = new RegExp(String.raw`\bmark.*\bas \W?(${word})\b(?!.*=)`, "i");
  return word
    ? textsOf(flow.nodes)
        .flatMap((each) => marking.exec(each)?.[1] ?? [])
        .slice(0, 1)
    : [];
}

function testedStates(reading: Reading, text: string, isOfStatus: boolean): [Table, string[]] | undefined {
  const named = reading.tablesIn(text);
  const owner =
    [...named, ...reading.recent].find((table) => table.statesIn(text).length > 0) ??
    (isOfStatus ? reading.setting.schema.ownerOfStateIn(text) : undefined);
  if (owner) return [owner, owner.statesIn(text)];
  const held = named[0] ?? reading.recent[0];
  const marked = held?.entity.inferred && reading.focus.rows.get(held)?.loaded ? stateMarked(reading, text) : [];
  if (held && marked.length > 0) return [held, marked];
  const states = statesWritten(text, isOfStatus);
  if (!states[0] || constantOf(states[0])) return undefined;
  const table = named[0] ?? (isOfStatus && !reading.holdsOnlyEntry ? tableOf(reading, text) : undefined);
  return table && (isOfStatus || table.columnsIn(text).length === 0) ? [table, states] : undefined;
}

/** "The order is pending", "status != 'paid'". */
export const state: Reader = (reading, text) => {
  const isOfStatus = WORDS.state.test(spaced(text));
  // "Payment failed" after a call is about the call, even when `failed` is also a state.
  if (!isOfStatus && reading.focus.worked && (WORDS.failure.test(text) || WORDS.success.test(text))) return undefined;
  const [table, states = []] = testedStates(reading, text, isOfStatus) ?? [];
  const test = table && isOneOf(currentValue(reading, { table, name: table.learn(table.stateField) }), states);
  return test && unless(NEGATION.test(text) || /!=|<>|≠/.test(text), test);
};

/** Whether a text says that a time has passed, or that it has not. */
export function pastIn(text: string): boolean | undefined {
  const isPast = /\b(?:expired|in the past|passed|before now|elapsed)\b/i.test(text);
  const isAhead = /\b(?:unexpired|in the future|after now)\b/i.test(text);
  return isPast || isAhead ? isPast !== NEGATION.test(text) : undefined;
}

/** Whether a text says that a value is absent, or that it is there. */
export function isNullIn(text: string): boolean | undefined {
  if (/^(?:(?:it )?ha(?:s|ve) )?(?:no|without)\s/i.test(text)) return true;
  const isAbsent = /\b(?:null|empty|unset|blank)\b/i.test(text);
  const isThere = /\b(?:set|filled(?: in)?|populated)\W*$/i.test(text);
  return isAbsent || isThere ? isAbsent !== (NEGATION.test(text) || /!=|<>/.test(text)) : undefined;
}

/** "Has expired", "`ends_at` is in the past". */
export const expiry: Reader = (reading, text) => {
  const isPast = pastIn(text);
  const table = reading.tablesIn(text)[0] ?? reading.recent[0];
  if (isPast === undefined || !table) return undefined;
  const named = table.columnsIn(text).find((each) => table.kindOf(each) === "time");
  const name = named ?? (/expired/i.test(text) ? table.deadline() : undefined);
  return name ? unless(!isPast, binary(currentValue(reading, { table, name }), "<", NOW)) : undefined;
};

/** "`used_at` is already set", "has no `owner_id`". */
export const nullness: Reader = (reading, text) => {
  const isNull = isNullIn(text);
  const table = reading.recent.find((each) => each.columnsInCode(text).length > 0);
  const [name] = table?.columnsInCode(text) ?? [];
  if (isNull === undefined || !table || !name || /\b(?:rows?|exists?)\b/i.test(text)) return undefined;
  return { kind: "isNull", operand: currentValue(reading, { table, name }), negated: !isNull };
};

/** "Is active", where a column `is_active`, `active` or `active_at` says so. */
export const flag: Reader = (reading, text) => {
  const word = /(\w+)\W*$/.exec(text)?.[1] ?? "";
  for (const table of [...reading.tablesIn(text), ...reading.recent]) {
    const name = table.flagNamed(word);
    const kind = name && table.kindOf(name);
    if (!name || (kind !== "boolean" && kind !== "time")) continue;
    const operand = currentValue(reading, { table, name });
    return unless(NEGATION.test(text), kind === "time" ? { kind: "isNull", operand, negated: true } : operand);
  }
  return undefined;
};
