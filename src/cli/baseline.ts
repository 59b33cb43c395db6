import { dirname } from "node:path";
import {
  commitOf,
  emptyRevision,
  isShallow,
  isUnborn,
  localRevision,
  mergeBaseWith,
  type Revision,
} from "../integrations/git.js";
import type { Report } from "../model/report.js";
import { InputError } from "../model/source.js";
import { pathFrom, repositoryOf } from "../read/files/paths.js";
import { compare } from "../report/baseline.js";
import type { Audited } from "../report/run.js";
import { type AuditFlags, auditOne } from "./audits.js";
import { openDesignAt, STANDARD_INPUT } from "./designs/open.js";
import { UsageError } from "./errors.js";
import { notify } from "./terminal.js";

/** The report of a design as it was at a revision of the repository at `root`. Undefined for a new design. */
export async function reportAt(
  revision: Revision,
  root: string,
  file: string,
  flags: AuditFlags,
): Promise<Report | undefined> {
  const before = revision.pathOf(pathFrom(root, file));
  return before === undefined ? undefined : auditOne(await openDesignAt(revision, root, before), flags);
}

/** The merge base, so that a branch is not blamed for what its base has mended since. */
export function revisionIn(root: string | undefined, file: string, ref: string): { root: string; revision: Revision } {
  if (!root) throw new UsageError(`--baseline needs a file in a git repository, and ${file} is in none.`);
  if (isUnborn(root, ref)) return { root, revision: emptyRevision(ref) };
  const tip = commitOf(root, ref);
  if (!tip) {
    throw new UsageError(`git knows no commit named ${ref}.`, "Check the name; in a shallow clone, fetch it first.");
  }
  // Two histories that share nothing can only be compared as they stand.
  const base = mergeBaseWith(root, tip) ?? (isShallow(root) ? undefined : tip);
  const revision = base && localRevision(root, base, ref);
  if (revision) return { root, revision };
  throw new UsageError(
    `This clone is too shallow to show where the branch left ${ref}.`,
    "Run git fetch --unshallow, or give actions/checkout `fetch-depth: 0`.",
  );
}

/** Gives the function that compares a report with that of the same design at `ref`. Fails now where it cannot. */
export function against(
  ref: string,
  files: readonly string[],
  flags: AuditFlags,
): (report: Report) => Promise<Audited> {
  const byRoot = new Map<string | undefined, ReturnType<typeof revisionIn>>();
  const placeOf = (file: string): ReturnType<typeof revisionIn> => {
    const root = file === STANDARD_INPUT ? undefined : repositoryOf(dirname(file));
    const place = byRoot.get(root) ?? revisionIn(root, file, ref);
    byRoot.set(root, place);
    return place;
  };
  files.forEach(placeOf);
  return async (report) => {
    const { root, revision } = placeOf(report.file);
    const before = await reportAt(revision, root, report.file, flags).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      notify(`${report.file} cannot be read as it was at ${ref}, so all its findings count as new.`);
      return undefined;
    });
    return { ...report, baseline: compare(report, before, ref) };
  };
}
