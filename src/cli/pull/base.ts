import { localRevision, type Revision } from "../../integrations/git.js";
import type { GitHub } from "../../integrations/github/client.js";
import { type Change, contentOf, type Ends, type Pull } from "../../integrations/github/pull.js";
import type { Report } from "../../model/report.js";
import { compare } from "../../report/baseline.js";
import type { Audited } from "../../report/run.js";
import type { AuditFlags } from "../audits.js";
import { reportAt } from "../baseline.js";

export interface Target {
  readonly github: GitHub;
  readonly pull: Pull;
  readonly ends: Ends;
  readonly changes: readonly Change[];
  /** The checkout's folder. */
  readonly root: string;
}

/** From the clone where it has the commit, which a shallow one does not; else through the API. */
function baseOf({ github, pull, ends, changes, root }: Target): Revision {
  const { ref, sha } = ends.base;
  const local = localRevision(root, sha);
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const unchangedPath = local?.pathOf ?? ((path: string): string => path);
  return {
    name: ref ?? "the base",
    read: local?.read ?? ((path) => contentOf(github, pull, sha, path)),
    pathOf: (path) => (byPath.has(path) ? byPath.get(path)?.before : unchangedPath(path)),
  };
}

/** Gives the function that compares a report with the base branch's. What it cannot compare, it adds to `remarks`. */
export function againstBase(
  target: Target,
  flags: AuditFlags,
  remarks: string[],
): (report: Report) => Promise<Audited> {
  const base = baseOf(target);
  return async (report) => {
    try {
      return { ...report, baseline: compare(report, await reportAt(base, target.root, report.file, flags), base.name) };
    } catch {
      remarks.push(`The base branch's version of ${report.file} could not be read, so its findings are not compared.`);
      return report;
    }
  };
}
