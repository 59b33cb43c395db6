import { dirname } from "node:path";
import { repositoryOf, statOf } from "../../read/files/paths.js";
import { failuresIn } from "../audits.js";
import { revisionIn } from "../baseline.js";
import { againstRevision, scanAll } from "../code/scans.js";
import { treesOf } from "../code/trees.js";
import { type ExitStatus, UsageError } from "../errors.js";
import { type Examine, type ReportFlags, reportOn } from "../reporting.js";

/** The settings' `timeout` is a search's, so only the flag limits a scan. */
function examining(operands: readonly string[], { timeout }: ReportFlags): Examine {
  return async ({ baseline }, onFolder) => {
    const { trees, failed } = await treesOf(operands.length ? operands : ["."], onFolder);
    const roots = new Set(trees.map(({ root }) => repositoryOf(statOf(root)?.isDirectory() ? root : dirname(root))));
    if (baseline !== undefined && roots.size > 1) {
      throw new UsageError("--baseline needs all the code to be in one git repository.", "Scan each by itself.");
    }
    const base = baseline !== undefined && trees[0] ? revisionIn([...roots][0], trees[0].root, baseline) : undefined;
    const scans = await scanAll(trees, timeout);
    const reports = base ? await againstRevision(scans, trees, base.root, base.revision, timeout) : scans;
    const inputs = trees.flatMap(({ files }) => files.map(({ file }) => file));
    return { run: { reports, failures: failuresIn(failed), isScan: true }, inputs };
  };
}

export function run(operands: readonly string[], flags: ReportFlags): Promise<ExitStatus> {
  if (operands.includes("-")) throw new UsageError("A scan cannot read standard input.", "Name a file or a folder.");
  return reportOn(operands, flags, examining(operands, flags));
}
