import { mapExpr } from "../../../sql/walk.js";
import { spaced } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import type { Table } from "../schema.js";
import { isOneOf } from "../statements.js";
import { tableOf } from "../steps/objects.js";
import type { Reading } from "../steps/reading.js";
import { constantOf } from "../steps/values.js";
import { type Filter, flagged, inTime, statesWritten, unset } from "./filter.js";
import { currentValue, NEGATION, type Reader, unless } from "./reader.js";

function testedStates(reading: Reading, text: string, isOfStatus: boolean): [Table, string[]] | undefined {
  const named = reading.tablesIn(text);
  const owner =
    [...named, ...reading.recent].find((table) => table.statesIn(text).length > 0) ??
    (isOfStatus ? reading.setting.schema.ownerOfStateIn(text) : undefined);
  if (owner) return [owner, owner.statesIn(text)];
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

/** What would pick a row out, as a test of the row that the text names or has in hand. */
function onRow(filter: Filter, isMeant: (table: Table, text: string) => boolean = () => true): Reader {
  return (reading, text) => {
    for (const table of [...reading.tablesIn(text), ...reading.recent].filter((each) => isMeant(each, text))) {
      const test = filter(reading, table, text);
      if (test)
        return mapExpr(test, (expr) =>
          expr.kind === "column" ? currentValue(reading, { table, name: expr.name }) : expr,
        );
    }
    return undefined;
  };
}

/** "Has expired", "`ends_at` is in the past". */
export const expiry = onRow(inTime);

/** "`used_at` is already set", "has no `owner_id`". */
export const nullness = onRow(
  unset,
  (table, text) => table.columnsInCode(text).length > 0 && !/\b(?:rows?|exists?)\b/i.test(text),
);

/** "Is active", where a column `is_active`, `active` or `active_at` says so. */
export const flag = onRow(flagged);
