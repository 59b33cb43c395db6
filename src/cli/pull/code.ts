import type { AuditRun } from "../../report/run.js";
import { verdictOf } from "../../scan/verdict.js";
import { failuresIn } from "../audits.js";
import { againstRevision, type Compared, scanAll } from "../code/scans.js";
import { treesOf } from "../code/trees.js";
import { baseOf, type PullTarget } from "./base.js";

/** What the base has too is not this pull request's to answer for. */
function newsOf(scan: Compared): Compared[] {
  const { baseline } = scan;
  if (!baseline) return [scan];
  const findings = scan.findings.filter(({ id }) => baseline.standing.get(id) !== "known");
  const checks = scan.checks.map((check) => {
    if (baseline.newGaps.includes(check.name)) return check;
    return {
      ...check,
      gaps: [],
      status: findings.some((each) => each.check === check.name) ? "issues" : "pass",
    } as const;
  });
  const hasNews = findings.length + baseline.fixed.length + baseline.newGaps.length + scan.shortfalls.length > 0;
  return hasNews ? [{ ...scan, findings, checks, verdict: verdictOf(scan.survey, findings, checks) }] : [];
}

/** Scans the code, and keeps what a pull request changes about it. What it cannot compare, it adds to `remarks`. */
export async function scanPull(
  paths: readonly string[],
  target: PullTarget | undefined,
  remarks: string[],
): Promise<AuditRun> {
  const { trees, failed } = await treesOf(paths);
  const failures = failuresIn(failed);
  const scans = await scanAll(trees);
  if (!target) return { reports: scans, failures };
  try {
    return {
      reports: (await againstRevision(scans, trees, target.root, await baseOf(target))).flatMap(newsOf),
      failures,
    };
  } catch {
    remarks.push("The base branch's code could not be read, so the scan's findings are not compared.");
    return { reports: scans, failures };
  }
}
