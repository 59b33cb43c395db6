import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { printable } from "../report/printable.js";
import { EXIT, printError, reasonOf, UsageError } from "./errors.js";
import { IS_WORKER } from "./pool/is-worker.js";
import { replaceSlowBuiltins } from "./quick-builtins.js";
import { AUDIT, COMMANDS, type CommandSpec } from "./registry.js";

/** Left to end by itself, Node waits for V8 to optimise code that will never run again, and then frees the heap. */
function exitIfWritten(): void {
  if (process.stdout.writableLength + process.stderr.writableLength === 0) process.exit();
}

function define(command: Command, spec: CommandSpec): void {
  command.description(spec.summary);
  for (const [name, description] of Object.entries(spec.operands)) command.argument(name, description);
  for (const option of spec.options) command.addOption(option);
  command.action(async () => {
    const { run } = await spec.load();
    process.exitCode = await run(command.args as never, command.opts() as never);
    if (spec.endsAtOnce) setImmediate(exitIfWritten);
  });
}

/** Flags before a command's name are the audit's, and the command would never see them. */
function refuseEarlyFlags(program: Command, command: Command): void {
  const early = program.options.find((option) => program.getOptionValueSource(option.attributeName()) === "cli");
  if (early)
    throw new UsageError(`${early.long} comes before the command.`, `Start with: logic-audit ${command.name()}`);
}

/** An error about a mistyped flag quotes it, with any address that was given to it. */
function withoutLogins(text: string): string {
  return text.replace(/(:\/\/).*@/g, "$1***@");
}

function createProgram(): Command {
  const program = new Command("logic-audit")
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(withoutLogins(text).split("\n").map(printable).join("\n")) })
    .showHelpAfterError("Add --help to see how it is called.")
    .hook("preSubcommand", refuseEarlyFlags)
    .hook("preAction", async (_, command) => {
      const { database } = command.opts();
      if (database) (await import("./designs/open.js")).chooseDatabase(database);
    })
    .addHelpText(
      "after",
      "\nExit status: 0 nothing blocks, 1 something blocks, 2 wrong input or call,\n3 a search was cut short, or exact steps were not run.",
    );
  define(program, AUDIT);
  for (const [name, spec] of Object.entries(COMMANDS)) define(program.command(name), spec);
  return program;
}

/** A reader that has seen enough, such as `head`, is no error, and does not change the exit status. */
function isClosedPipe({ code }: NodeJS.ErrnoException): boolean {
  return code === "EPIPE" || code === "ERR_STREAM_DESTROYED";
}

function abort(error: unknown): never {
  printError(error);
  process.exit(EXIT.wrong);
}

replaceSlowBuiltins();

// No SIGINT handler: a search is synchronous, so a handler would not run until the search had ended.
process.stdout.on("error", (error) => {
  if (isClosedPipe(error)) return;
  abort(new UsageError(`Cannot write to standard output: ${reasonOf(error)}.`, "Send it somewhere else."));
});
process.stderr.on("error", () => {});
process.on("uncaughtException", (error) => isClosedPipe(error) || abort(error));

const work = process.env[IS_WORKER]
  ? import("./pool/worker.js").then(({ help }) => help())
  : createProgram().parseAsync();
work.catch((error: unknown) => {
  if (!(error instanceof CommanderError)) printError(error);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.ok : EXIT.wrong;
});
