import { groupBy } from "../../model/collections.js";
import { counted } from "../../model/wording.js";
import { numbersOf } from "../../read/reading/citations.js";
import type { Progress } from "../../translate/translate.js";
import { notify } from "../terminal.js";

const ERASE_LINE = "\r\x1b[K";
/** A terminal's line is redrawn often. A log gets a new line now and then. */
const TICK_MS = { terminal: 500, log: 30_000 };

function placesOf({ sections }: Progress): string {
  return [...groupBy(sections, ({ file }) => file)]
    .map(([file, own]) => `${file}:${numbersOf({ first: own[0].first, last: own.at(-1)?.last ?? 0 })}`)
    .join(", ");
}

/** Says what is sent where before each call, and how the reply is coming along while it lasts. */
export async function withReadingProgress<T>(
  reader: string,
  work: (onProgress: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  const isTerminal = process.stderr.isTTY && process.env.TERM !== "dumb";
  const erase = (): unknown => isTerminal && process.stderr.write(ERASE_LINE);
  let latest: Progress | undefined;
  let since = performance.now();
  const timer = setInterval(
    () => {
      const line = `  ${Math.round((performance.now() - since) / 1000)} s, ${counted(latest?.length ?? 0, "character")}`;
      process.stderr.write(isTerminal ? ERASE_LINE + line : `${line}\n`);
    },
    isTerminal ? TICK_MS.terminal : TICK_MS.log,
  );
  try {
    return await work((progress) => {
      const isNewCall = progress.round !== latest?.round || progress.sections !== latest.sections;
      latest = progress;
      if (!isNewCall) return;
      since = performance.now();
      erase();
      notify(
        progress.round === 1 ? `Sending ${placesOf(progress)} to ${reader}.` : "Sending back what the check says.",
      );
    });
  } finally {
    clearInterval(timer);
    erase();
  }
}
