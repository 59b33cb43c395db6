import { statSync, writeFileSync } from "node:fs";
import { PLAIN, type Style } from "../report/text/style.js";
import { reasonOf, UsageError } from "./errors.js";
import { print, styleOf } from "./terminal.js";

export const STANDARD_OUTPUT = "-";

/** Runs a write, and turns its failure into a plain error. */
export function writing(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw new UsageError(
      `Cannot write ${path}: ${reasonOf(error)}.`,
      "Name a file in a folder that exists and can be written.",
    );
  }
}

/** The same for every name of one file. */
function identityOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { bigint: true });
    return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  } catch {
    return undefined;
  }
}

/** A slip of the hand must not cost a design. */
export function refuseInput(path: string, inputs: readonly string[]): void {
  const identity = identityOf(path);
  if (identity && inputs.some((input) => identityOf(input) === identity)) {
    throw new UsageError(`${path} is part of a design, so nothing is written to it.`, "Name another file.");
  }
}

/** Writes a result to the file of `--output`, or else prints it. Gives the file that it wrote. */
export function deliver(
  output: string | undefined,
  render: (style: Style) => string,
  inputs: readonly string[],
): string | undefined {
  if (output === undefined || output === STANDARD_OUTPUT) {
    print(render(styleOf(process.stdout)));
    return undefined;
  }
  refuseInput(output, inputs);
  const text = render(PLAIN);
  writing(output, () => writeFileSync(output, text.endsWith("\n") ? text : `${text}\n`));
  return output;
}
