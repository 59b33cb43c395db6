import { commitOf, localRevision, mergeBaseWith, parentsOfHead, type Revision } from "../../integrations/git.js";
import type { GitHub } from "../../integrations/github/client.js";
import { type ChangedFile, contentOf, type Ends, mergeBaseOf, type Pull } from "../../integrations/github/pull.js";
import type { Report } from "../../model/report.js";
import { compare } from "../../report/baseline.js";
import type { Audited } from "../../report/run.js";
import type { AuditFlags } from "../audits.js";
import { reportAt } from "../baseline.js";

export interface PullTarget {
  readonly github: GitHub;
  readonly pull: Pull;
  readonly ends: Ends;
  readonly changes: readonly ChangedFile[];
  /** The checkout's folder. */
  readonly root: string;
}

/** The commit that the checkout builds on. */
async function startOf({ github, pull, ends, root }: PullTarget): Promise<string> {
  // GitHub's default checkout is the head merged into the base, and so holds all that the base does.
  const [first, second] = parentsOfHead(root);
  if (first && second === ends.head.sha) return first;
  const tip = commitOf(root, ends.base.sha);
  return (tip && mergeBaseWith(root, tip)) ?? mergeBaseOf(github, pull, ends);
}

/** From the clone where it has the commit, which a shallow one does not; else through the API. */
export async function baseOf(target: PullTarget): Promise<Revision> {
  const { github, pull, ends, changes, root } = target;
  const sha = await startOf(target);
  const local = localRevision(root, sha);
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const unchangedPath = local?.pathOf ?? ((path: string): string => path);
  return {
    name: ends.base.ref ?? "the base",
    read: local?.read ?? ((path) => contentOf(github, pull, sha, path)),
    pathOf: (path) => (byPath.has(path) ? byPath.get(path)?.before : unchangedPath(path)),
    changedPaths: local?.changedPaths ?? (() => changes.flatMap(({ before }) => before ?? [])),
  };
}

/** Gives the function that compares a report with the base branch's. What it cannot compare, it adds to `remarks`. */
export function againstBase(
  target: PullTarget,
  flags: AuditFlags,
  remarks: string[],
): (report: Report) => Promise<Audited> {
  let found: Promise<Revision> | undefined;
  return async (report) => {
    try {
      found ??= baseOf(target);
      const base = await found;
      return { ...report, baseline: compare(report, await reportAt(base, target.root, report.file, flags), base.name) };
    } catch {
      remarks.push(`The base branch's version of ${report.file} could not be read, so its findings are not compared.`);
      return report;
    }
  };
}
