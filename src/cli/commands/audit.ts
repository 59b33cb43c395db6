import { gather } from "../designs/gather.js";
import type { ExitStatus } from "../errors.js";
import { auditChanged } from "../pool/reports.js";
import { type ReportFlags, reportOn, writtenBy } from "../reporting.js";

export function run(operands: readonly string[], given: ReportFlags): Promise<ExitStatus> {
  return reportOn(operands, given, async (flags, onFolder) => {
    const gathered = await gather(operands.length ? operands : ["."], writtenBy(flags), onFolder);
    const files = gathered.designs.map(({ file }) => file);
    // A baseline from the settings does not hold for standard input, which has no earlier version.
    const ref = operands.includes("-") ? given.baseline : flags.baseline;
    const finish = ref === undefined ? undefined : (await import("../baseline.js")).against(ref, files, flags);
    const run = await auditChanged(gathered, flags, finish);
    const inputs = [
      ...files,
      ...gathered.designs.flatMap(({ included }) => included),
      ...gathered.failed.map(({ file }) => file),
    ];
    return { run, inputs };
  });
}
