import { Option } from "commander";
import { FORMAT_NAMES } from "../report/formats.js";
import type { ExitStatus } from "./errors.js";
import { budgetOptions, failOnOption, formatOption, requestsOption } from "./options.js";

/** Only what `--help` needs stands here; a command's code loads when it is run. */
export interface CommandSpec {
  readonly summary: string;
  /** `<required>` or `[optional...]`, each with its description. */
  readonly operands: Readonly<Record<string, string>>;
  readonly options: readonly Option[];
  /** `run` takes the operands as a list of strings, and the flags by their camel-case names. */
  readonly load: () => Promise<{ readonly run: (operands: never, flags: never) => ExitStatus | Promise<ExitStatus> }>;
}

/** What runs when no command is named. */
export const AUDIT: CommandSpec = {
  summary: "Find races, dead ends and lost state in a backend design.",
  operands: { "[designs...]": "files, folders or globs; - reads standard input" },
  options: [
    formatOption(FORMAT_NAMES),
    failOnOption(),
    new Option("--strict", "also fail on a suspected finding, an open question or an incomplete check"),
    requestsOption(),
    ...budgetOptions(),
  ],
  load: () => import("./commands/audit.js"),
};

/**
 * To add a command, write `commands/NAME.ts` with an exported `run`, and give it an entry here:
 *
 *     name: { summary, operands: { "<file>": "the design" }, options: [], load: () => import("./commands/name.js") },
 */
export const COMMANDS: Readonly<Record<string, CommandSpec>> = {};
