import { dirname } from "node:path";
import { unique } from "../model/collections.js";
import { realPathOf, statOf } from "../read/files/paths.js";
import { FORMAT_NAMES, FORMATS, type FormatName, formatOfFile } from "../report/formats.js";
import type { AuditRun } from "../report/run.js";
import type { Style } from "../report/text/style.js";
import { type AuditFlags, statusOf } from "./audits.js";
import { configFor, strictestGate } from "./designs/config.js";
import type { OnFolder } from "./designs/gather.js";
import { EXIT, type ExitStatus, UsageError } from "./errors.js";
import { checkOutput, deliver } from "./output.js";
import { archive } from "./race-archive.js";
import { notify } from "./terminal.js";

export interface ReportFlags extends AuditFlags {
  readonly format?: FormatName;
  readonly output?: string;
  readonly full?: boolean;
  readonly baseline?: string;
  readonly log?: string;
  readonly watch?: boolean;
}

/** Gives the reports, and the files that they were made from, which no output may replace. */
export type Examine = (
  flags: ReportFlags,
  onFolder?: OnFolder,
) => Promise<{ run: AuditRun; inputs: readonly string[] }>;

function folderOf(operand: string): string {
  return statOf(operand)?.isDirectory() ? operand : dirname(operand);
}

/** The command line wins, then the output's extension, then the settings that hold for the first operand. */
function settle(operands: readonly string[], given: ReportFlags, onFolder?: OnFolder): ReportFlags {
  const [first = ".", ...others] = operands;
  const config = configFor(folderOf(first));
  if (config.folder) onFolder?.(config.folder);
  const implied = formatOfFile(given.output, FORMAT_NAMES);
  return {
    ...config,
    ...strictestGate(config, unique(others.map(folderOf))),
    ...(implied && { format: implied }),
    ...given,
  };
}

export function writtenBy({ output, log }: ReportFlags): string[] {
  return [output, log].filter((path) => path !== undefined);
}

async function report(run: AuditRun, flags: ReportFlags, inputs: readonly string[]): Promise<void> {
  const { placesErrors, isVerbatim, load } = FORMATS[flags.format ?? "text"];
  // With no report at all, the errors have said everything.
  if (run.reports.length === 0 && run.failures.length > 0 && !placesErrors) return;
  const { render } = await load();
  const text = (style: Style): string => render(run, { style, gate: flags, full: flags.full });
  const written = await deliver(flags.output, text, inputs, { isVerbatim });
  if (written) notify(`Wrote ${written}`);
}

async function reportOnce(
  operands: readonly string[],
  given: ReportFlags,
  examine: Examine,
  onFolder?: OnFolder,
): Promise<ExitStatus> {
  const flags = settle(operands, given, onFolder);
  const log = flags.log === undefined ? undefined : await (await import("./log.js")).logTo(flags.log);
  await checkOutput(flags.output);
  if (flags.output && flags.log && realPathOf(flags.output) === realPathOf(flags.log)) {
    throw new UsageError(`${flags.output} is the log, and the report would replace it.`, "Name another file.");
  }
  const { run, inputs } = await examine(flags, onFolder);
  await report(run, flags, inputs);
  await log?.(run.reports, inputs);
  return statusOf(run, flags);
}

/** Examines once, or after each change, and prints, logs and gates the result. */
export async function reportOn(operands: readonly string[], flags: ReportFlags, examine: Examine): Promise<ExitStatus> {
  if (!flags.watch) return reportOnce(operands, flags, examine);
  if (operands.includes("-")) throw new UsageError("--watch cannot watch standard input.", "Name a file or a folder.");
  const { keepAuditing } = await import("./watch.js");
  archive.keepMore();
  await keepAuditing((onFolder) => reportOnce(operands, flags, examine, onFolder), writtenBy(settle(operands, flags)));
  return EXIT.wrong;
}
