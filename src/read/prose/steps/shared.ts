import { spaced } from "../language/phrases.js";
import { placeIn, verbOf, WORDS } from "../language/vocabulary.js";
import type { Reading } from "./reading.js";

/** Whether a text speaks of anything shared. */
export function mentionsState(reading: Reading, text: string): boolean {
  const words = spaced(text);
  if (WORDS.stateful.test(words) || WORDS.quantity.test(words) || placeIn(words) || reading.resourceIn(text))
    return true;
  if (reading.recent.some((table) => reading.focus.rows.get(table)?.loaded && table.columnsInCode(text).length > 0))
    return true;
  return (
    !WORDS.stateless.test(words) &&
    reading.tablesIn(text).some((table) => !verbOf(table.singular) && !WORDS.client.test(table.singular))
  );
}

/** Whether a condition is about what the last statement found or did, without naming it. */
export function refersBack({ counting }: Reading, text: string): boolean {
  const isPronoun =
    /^(?:it|its|they|that|this|one|any|there|nothing|none|the (?:update|insert|query|lookup|write|row|count))\b/i.test(
      text,
    );
  return counting !== undefined && isPronoun && !WORDS.failure.test(text) && !WORDS.success.test(text);
}
