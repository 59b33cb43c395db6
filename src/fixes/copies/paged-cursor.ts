import { advice } from "../advice/outline.js";
import type { Technique } from "../technique.js";

const outline = advice(({ site: { check, step } }) => ({
  title: "Move the cursor only as far as the rows that were read",
  tradeOff: "Rows can share a time, so the cursor needs their key as well.",
  lines: [
    "-- order this by the time and the key",
    check,
    "-- store those of its last row here, and read again while a page is full",
    step,
  ],
}));

/** For a read with a limit, whose cursor a later step moves. */
export const pagedCursor: Technique = (flaw, ...rest) => (flaw.site.check ? outline(flaw, ...rest) : []);
