import { Option } from "commander";
import { TARGETS } from "../report/export/index.js";
import { FORMAT_NAMES } from "../report/formats.js";
import type { ExitStatus } from "./errors.js";
import {
  budgetOptions,
  collect,
  databaseOption,
  failOnOption,
  formatOption,
  requestsOption,
  seconds,
  wholeNumberFrom,
} from "./options.js";
import { TEMPLATES } from "./templates.js";

/** Only what `--help` needs stands here; a command's code loads when it is run. */
export interface CommandSpec {
  readonly summary: string;
  /** Nothing of it is under way once it returns, so the process may end there. */
  readonly endsAtOnce?: boolean;
  /** `<required>` or `[optional...]`, each with its description. */
  readonly operands: Readonly<Record<string, string>>;
  readonly options: readonly Option[];
  /** `run` takes the operands as a list of strings, and the flags by their camel-case names. */
  readonly load: () => Promise<{ readonly run: (operands: never, flags: never) => ExitStatus | Promise<ExitStatus> }>;
}

function auditOptions(): Option[] {
  const strict = new Option("--strict", "also fail on a suspected finding, an open question or an incomplete check");
  return [failOnOption(), strict, databaseOption(), requestsOption(), ...budgetOptions()];
}

/** Each excludes the others, but that `--pin` also checks. */
function readOptions(): Option[] {
  const ways = [
    new Option("--model <provider/name>", "ask this model: anthropic/NAME, openai/NAME or ollama/NAME"),
    new Option("--command <cmd>", "ask a shell command that takes the prompt on standard input"),
    new Option("--prompt", "print the brief and the numbered document, and send nothing"),
    new Option("--reply <file>", "take the reply to that prompt from a file, or - for standard input"),
  ];
  const names = ways.map((option) => option.attributeName());
  return [
    ...ways.map((option, index) => option.conflicts(names.slice(0, index))),
    new Option("--check", "list the reading's errors and omissions; it shows no findings").conflicts(names),
    new Option("--pin", "check it, and pin it to the document if it is clean").conflicts(names),
  ];
}

/** What runs when no command is named. */
export const AUDIT: CommandSpec = {
  summary: "Find races, dead ends and lost state in a backend design.",
  operands: { "[designs...]": "files, folders or globs, or - for standard input; this folder unless given" },
  options: [
    formatOption(FORMAT_NAMES),
    new Option("--output <file>", "write the report to a file; its extension suggests the format"),
    new Option("--full", "show every finding, question, table, bound and assumption"),
    ...auditOptions(),
    new Option("--baseline <ref>", "fail only on what is new or worse than at this git commit"),
    new Option("--log <file>", "append an entry for each audit to a .md or .jsonl file"),
    new Option("--watch", "audit again whenever a file changes"),
  ],
  endsAtOnce: true,
  load: () => import("./commands/audit.js"),
};

/**
 * To add a command, write `commands/NAME.ts` with an exported `run`, and give it an entry here:
 *
 *     name: { summary, operands: { "<file>": "the design" }, options: [], load: () => import("./commands/name.js") },
 */
export const COMMANDS: Readonly<Record<string, CommandSpec>> = {
  read: {
    summary: "Have a language model translate a document into a reading, which the audit then uses.",
    operands: { "[files...]": "the document, and any other files that the same reading covers" },
    options: readOptions(),
    load: () => import("./commands/read.js"),
  },
  resolve: {
    summary: "Ask the open questions, and write the answers and chosen fixes into the design.",
    operands: { "<file>": "the design", "[id=key...]": "more answers, after --answer" },
    options: [
      new Option("--answer <id=key>", "answer a question with the letter of an option").argParser(collect),
      new Option("--fix <id>", "take a finding's first verified fix").argParser(collect),
      new Option("--accept <id=reason>", "accept a finding's risk").argParser(collect),
      new Option("--yes", "write without asking; without it, flags only print the diff"),
      databaseOption(),
      requestsOption(),
      ...budgetOptions(),
    ],
    load: () => import("./commands/resolve.js"),
  },
  scan: {
    summary: "Map the state in Go, Python, TypeScript and JavaScript, and find what grows without bound or is lost.",
    operands: { "[code...]": "folders, files or globs; this folder unless given" },
    options: [
      formatOption(FORMAT_NAMES),
      new Option("--output <file>", "write the report to a file; its extension suggests the format"),
      new Option("--full", "show every finding, and the whole map"),
      failOnOption(),
      new Option("--strict", "also fail on a suspected finding or a file that was not read"),
      new Option("--timeout <seconds>", "stop reading files after this long, and list the rest").argParser(seconds),
      new Option("--baseline <ref>", "fail only on what is new or worse than at this git commit"),
      new Option("--log <file>", "append an entry for each scan to a .md or .jsonl file"),
      new Option("--watch", "scan again whenever a file changes"),
    ],
    load: () => import("./commands/scan.js"),
  },
  explore: {
    summary: "List every outcome of a scenario, without faults.",
    operands: { "<file>": "the design" },
    options: [
      new Option("--scenario <name>", "which scenario; may be left out where the design has one"),
      formatOption(["text", "json"]),
      databaseOption(),
      ...budgetOptions(),
    ],
    endsAtOnce: true,
    load: () => import("./commands/explore.js"),
  },
  replay: {
    summary: "Run each race that the audit finds, and then its fix, on a real database.",
    operands: { "<file>": "the design" },
    options: [
      new Option("--database-url <url>", "the server to use; a throw-away one unless given"),
      new Option("--redis-url <url>", "the Redis to use; a throw-away one unless given"),
      formatOption(["text", "json"]),
      databaseOption(),
      requestsOption(),
      ...budgetOptions(),
    ],
    load: () => import("./commands/replay.js"),
  },
  comment: {
    summary: "Post or update the one report comment on a pull request.",
    operands: { "[designs...]": "files, folders or globs; those that the pull request changes unless given" },
    options: [
      new Option("--repo <owner/name>", "the repository; GITHUB_REPOSITORY unless given"),
      new Option("--pr <number>", "the pull request; the event's unless given").argParser(wholeNumberFrom(1)),
      new Option("--dry-run", "print the comment, and post nothing"),
      new Option("--new-only", "fail only on what is new or worse than on the base branch"),
      new Option("--scan <code>", "also scan this folder of code, and report what is new in it").argParser(collect),
      ...auditOptions(),
    ],
    load: () => import("./commands/comment.js"),
  },
  investigate: {
    summary: "Judge what a running system was seen to hold.",
    operands: { "<file>": "the evidence: observations, records and events" },
    options: [
      formatOption(["text", "markdown", "json"]),
      new Option("--output <file>", "write the report to a file; its extension suggests the format"),
      failOnOption(),
      new Option("--strict", "also fail on an unconfirmed finding, an open question or evidence not examined"),
      new Option("--design <file>", "the design, in place of the one that the evidence names"),
      new Option("--events <file>", "one more event file").argParser(collect),
      new Option("--live", "fetch the observations that have a query, read-only"),
      new Option("--timeout <seconds>", "the limit for connecting and for each query; 5 unless given").argParser(
        seconds,
      ),
    ],
    load: () => import("./commands/investigate.js"),
  },
  export: {
    summary: "Print the design as YAML, diagrams, XState machines or a test plan.",
    operands: { "<file>": "the design" },
    options: [
      new Option("--to <target>", "what to make of it").choices(Object.keys(TARGETS)).makeOptionMandatory(),
      new Option("--output <file>", "write it to a file"),
      ...budgetOptions(),
    ],
    load: () => import("./commands/export.js"),
  },
  init: {
    summary: "Start a design from a template. No file is overwritten.",
    operands: { "[template]": `${[...TEMPLATES.keys()].join(", ")}; blank unless given` },
    options: [new Option("--output <file>", "where to write it")],
    load: () => import("./commands/init.js"),
  },
  mcp: {
    summary: "Serve reading, auditing and resolving as MCP tools on standard input and output.",
    operands: {},
    options: [],
    load: () => import("./commands/mcp.js"),
  },
  explain: {
    summary: "Open a finding or a question, or read about a rule.",
    operands: {
      "[rule]": "a rule, or the id of a finding or question; without one, the rules are listed",
      "[designs...]": "the designs or the code to look for it in; this folder unless given",
    },
    options: [requestsOption(), ...budgetOptions()],
    load: () => import("./commands/explain.js"),
  },
};
