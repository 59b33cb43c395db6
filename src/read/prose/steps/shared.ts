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

/** Whether a test is plainly about what the request brings, which no other request can change. */
export function isOfRequest(reading: Reading, text: string): boolean {
  const words = spaced(text);
  return (
    (WORDS.stateless.test(words) || /^(?:in)?valid(?:ation(?: \w+)?)?$/.test(words)) && !mentionsState(reading, text)
  );
}
