import { dirname, extname } from "node:path";
import { statOf } from "../../read/paths.js";
import { FORMATS, type FormatName } from "../../report/formats.js";
import type { Run } from "../../report/run.js";
import { PLAIN } from "../../report/text/style.js";
import { type AuditFlags, auditAll, statusOf } from "../audits.js";
import { configFor } from "../designs/config.js";
import { gather, type OnFolder } from "../designs/gather.js";
import { EXIT, type ExitStatus, UsageError } from "../errors.js";
import { writeOutput } from "../output.js";
import { notify, print, styleOf } from "../terminal.js";

interface Flags extends AuditFlags {
  readonly format?: FormatName;
  readonly output?: string;
  readonly baseline?: string;
  readonly log?: string;
  readonly watch?: boolean;
}

const FORMAT_OF_EXTENSION = new Map<string, FormatName>([
  [".md", "markdown"],
  [".json", "json"],
  [".sarif", "sarif"],
  [".html", "html"],
]);

/** The command line wins, then the output's extension, then the settings that hold for the first operand. */
function settle(operands: readonly string[], given: Flags, onFolder?: OnFolder): Flags {
  const [first = "."] = operands;
  const config = configFor(statOf(first)?.isDirectory() ? first : dirname(first));
  if (config.folder) onFolder?.(config.folder);
  const implied = FORMAT_OF_EXTENSION.get(extname(given.output ?? "").toLowerCase());
  return { ...config, ...(implied && { format: implied }), ...given };
}

function writtenBy({ output, log }: Flags): string[] {
  return [output, log].filter((path) => path !== undefined);
}

async function deliver(run: Run, flags: Flags, inputs: readonly string[]): Promise<void> {
  const { format = "text", output } = flags;
  // With no report at all, the errors have said everything; only annotations put them somewhere better.
  if (run.reports.length === 0 && run.failures.length > 0 && format !== "github") return;
  const { render } = await FORMATS[format]();
  const text = render(run, { style: output ? PLAIN : styleOf(process.stdout), gate: flags });
  if (output === undefined || output === "-") return print(text);
  writeOutput(output, text, inputs);
  notify(`Wrote ${output}`);
}

async function auditOnce(operands: readonly string[], given: Flags, onFolder?: OnFolder): Promise<ExitStatus> {
  const flags = settle(operands, given, onFolder);
  const log = flags.log === undefined ? undefined : (await import("../log.js")).logTo(flags.log);
  const gathered = await gather(operands.length ? operands : ["."], writtenBy(flags), onFolder);
  const files = gathered.designs.map(({ file }) => file);
  // A baseline from the settings does not hold for standard input, which has no earlier version.
  const ref = operands.includes("-") ? given.baseline : flags.baseline;
  const finish = ref === undefined ? undefined : (await import("../baseline.js")).against(ref, files, flags);
  const run = await auditAll(gathered, flags, finish);
  const inputs = [
    ...files,
    ...gathered.designs.flatMap(({ included }) => included),
    ...gathered.failed.map(({ file }) => file),
  ];
  await deliver(run, flags, inputs);
  log?.(run.reports, inputs);
  return statusOf(run, flags);
}

export async function run(operands: readonly string[], flags: Flags): Promise<ExitStatus> {
  if (!flags.watch) return auditOnce(operands, flags);
  if (operands.includes("-")) throw new UsageError("--watch cannot watch standard input.", "Name a file or a folder.");
  const { keepAuditing } = await import("../watch.js");
  await keepAuditing((onFolder) => auditOnce(operands, flags, onFolder), writtenBy(settle(operands, flags)));
  return EXIT.wrong;
}
