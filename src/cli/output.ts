import { writeFileSync } from "node:fs";
import { withoutCommands } from "../report/printable.js";
import { PLAIN, type Style } from "../report/text/style.js";
import { reasonOf, UsageError } from "./errors.js";
import { printVerbatim, styleOf } from "./terminal.js";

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

/** Throws where `--output` names a file that must be kept. `inputs` are the files that this run reads. */
export async function checkOutput(output: string | undefined, inputs: readonly string[] = []): Promise<void> {
  if (output === undefined || output === STANDARD_OUTPUT) return;
  await (await import("./files/protect.js")).protect(output, "replace", inputs);
}

/** Writes a result to the file of `--output`, or else prints it. Gives the file that it wrote. */
export async function deliver(
  output: string | undefined,
  render: (style: Style) => string,
  inputs: readonly string[],
  { isVerbatim = false } = {},
): Promise<string | undefined> {
  const textIn = (style: Style): string => (isVerbatim ? render(style) : withoutCommands(render(style)));
  if (output === undefined || output === STANDARD_OUTPUT) {
    printVerbatim(textIn(styleOf(process.stdout)));
    return undefined;
  }
  await checkOutput(output, inputs);
  const text = textIn(PLAIN);
  writing(output, () => writeFileSync(output, text.endsWith("\n") ? text : `${text}\n`));
  return output;
}
