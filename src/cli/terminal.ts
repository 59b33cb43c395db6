import { printable } from "../report/printable.js";
import { COLOURED, PLAIN, type Style } from "../report/text/style.js";

/** Colour on a terminal, unless `NO_COLOR` is set; `FORCE_COLOR` asks for it elsewhere. */
export function styleOf(stream: NodeJS.WriteStream): Style {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return PLAIN;
  if (FORCE_COLOR) return FORCE_COLOR === "0" || FORCE_COLOR === "false" ? PLAIN : COLOURED;
  return stream.isTTY && TERM !== "dumb" ? COLOURED : PLAIN;
}

/** Writes a result to standard output, ending in one newline. The caller has made it safe to print. */
export function print(text: string | readonly string[]): void {
  const whole = typeof text === "string" ? text : text.join("\n");
  if (whole) process.stdout.write(whole.endsWith("\n") ? whole : `${whole}\n`);
}

/** Writes one line to standard error. */
export function notify(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}
