import type { AuditOptions } from "../audit/options.js";
import { counted } from "../model/wording.js";
import { truncate } from "../report/text/layout.js";

/** Work that ends sooner shows no progress at all. */
const QUIET_MS = 500;
const REDRAW_MS = 100;
const ERASE_LINE = "\r\x1b[K";

/** Shared by all searches, so that a folder of quick designs shows progress too. */
let due = performance.now() + QUIET_MS;

/** A line of progress on standard error. Undefined unless that is a terminal. */
export function progressLine(): { show(text: string): void; erase(): void } | undefined {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return undefined;
  let drawn = false;
  return {
    show(text) {
      if (performance.now() < due) return;
      due = performance.now() + REDRAW_MS;
      drawn = true;
      process.stderr.write(ERASE_LINE + truncate(text, (process.stderr.columns || 80) - 1));
    },
    erase() {
      if (drawn) process.stderr.write(ERASE_LINE);
    },
  };
}

/** Runs a synchronous search, with a line of progress. */
export function withProgress<T>(work: (onProgress: AuditOptions["onProgress"]) => T): T {
  const line = progressLine();
  try {
    return work(line && (({ doing, states }) => line.show(`${counted(states, "state")}: ${doing}`)));
  } finally {
    line?.erase();
  }
}
