import type { Report } from "../../model/report.js";
import { TARGETS } from "../../report/export/index.js";
import { auditOne, statusOfCoverage } from "../audits.js";
import { openDesign } from "../designs/open.js";
import { type ExitStatus, UsageError } from "../errors.js";
import type { BudgetFlags } from "../options.js";
import { deliver, STANDARD_OUTPUT } from "../output.js";
import { notify } from "../terminal.js";

interface Flags extends BudgetFlags {
  readonly to: keyof typeof TARGETS;
  readonly output?: string;
}

export async function run([file = ""]: readonly string[], flags: Flags): Promise<ExitStatus> {
  const design = await openDesign(file);
  const { needs, load } = TARGETS[flags.to];
  let report: Report | undefined;
  const text = (await load()).render(design, () => {
    report = auditOne(design, flags);
    return report;
  });
  if (text === "") {
    throw new UsageError(`${design.file} has no ${needs} to export.`, "Audit it to see what was understood.");
  }
  for (const { span, reason } of design.unread) notify(`${span.file}:${span.line} was not read: ${reason}`);
  // In a file it is data, which no log shows.
  const isVerbatim = (flags.output ?? STANDARD_OUTPUT) !== STANDARD_OUTPUT;
  await deliver(flags.output, () => text, [design.file, ...design.included], { isVerbatim });
  return statusOfCoverage(report ? [report] : []);
}
