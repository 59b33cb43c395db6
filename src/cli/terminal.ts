import { printable, withoutCommands } from "../report/printable.js";
import { COLOURED, PLAIN, type Style } from "../report/text/style.js";

/** Colour on a terminal, unless `NO_COLOR` is set; `FORCE_COLOR` asks for it elsewhere. */
export function styleOf(stream: NodeJS.WriteStream): Style {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return PLAIN;
  if (FORCE_COLOR) return FORCE_COLOR === "0" || FORCE_COLOR === "false" ? PLAIN : COLOURED;
  return stream.isTTY && TERM !== "dumb" ? COLOURED : PLAIN;
}

/** Writes to standard output as it is, ending in one newline. */
export function printVerbatim(text: string): void {
  if (text) process.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
}

/** Writes a result to standard output. The caller has made each text in it printable. */
export function print(text: string | readonly string[]): void {
  printVerbatim(withoutCommands(typeof text === "string" ? text : text.join("\n")));
}

/** Writes one line to standard error. */
export function notify(message: string): void {
  process.stderr.write(`${withoutCommands(printable(message))}\n`);
}
