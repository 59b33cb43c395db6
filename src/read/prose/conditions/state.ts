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
function statesWritten(text: string, isOfStatus: boolean): string[] {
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

/** "Has expired". */
export const expiry: Reader = (reading, text) => {
  if (!/\bexpired\b/i.test(text)) return undefined;
  const table = reading.tablesIn(text)[0] ?? reading.recent[0];
  const name =
    table?.entity.columns.find((column) => /expir|valid_?until/i.test(column.name))?.name ??
    (table?.open ? table.learn("expires_at") : undefined);
  return table && name
    ? unless(NEGATION.test(text), binary(currentValue(reading, { table, name }), "<", NOW))
    : undefined;
};

/** "Is active", where a column `is_active`, `active` or `active_at` says so. */
export const flag: Reader = (reading, text) => {
  const word = /(\w+)\W*$/.exec(text)?.[1] ?? "";
  for (const table of [...reading.tablesIn(text), ...reading.recent]) {
    const name = table.flagNamed(word);
    const kind = table.entity.columns.find((column) => column.name === name)?.kind;
    if (!name || (kind !== "boolean" && kind !== "time")) continue;
    const operand = currentValue(reading, { table, name });
    return unless(NEGATION.test(text), kind === "time" ? { kind: "isNull", operand, negated: true } : operand);
  }
  return undefined;
};
