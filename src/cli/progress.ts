import type { AuditOptions } from "../audit/options.js";
import { counted } from "../model/wording.js";
import { truncate } from "../report/text/layout.js";

/** Work that ends sooner shows no progress at all. */
const QUIET_MS = 500;
const REDRAW_MS = 100;
const ERASE_LINE = "\r\x1b[K";

/** Shared by all searches, so that a folder of quick designs shows progress too. */
let due = performance.now() + QUIET_MS;

/** Runs a synchronous search, with a line of progress on standard error when that is a terminal. */
export function withProgress<T>(work: (onProgress: AuditOptions["onProgress"]) => T): T {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return work(undefined);
  let drawn = false;
  try {
    return work(({ doing, states }) => {
      if (performance.now() < due) return;
      due = performance.now() + REDRAW_MS;
      drawn = true;
      const line = `${counted(states, "state")}: ${doing}`;
      process.stderr.write(ERASE_LINE + truncate(line, (process.stderr.columns || 80) - 1));
    });
  } finally {
    if (drawn) process.stderr.write(ERASE_LINE);
  }
}
