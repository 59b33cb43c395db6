import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { COMMENT_LIMIT, type CommentContext, commentBody, SUMMARY_LIMIT } from "../../integrations/github/body.js";
import { connect, isForbidden, isRateLimit, isRefusal } from "../../integrations/github/client.js";
import { keepComment, ownComments } from "../../integrations/github/comments.js";
import { type ActionEnvironment, environmentOf } from "../../integrations/github/environment.js";
import { changesOf, endsOf, type Pull } from "../../integrations/github/pull.js";
import { kindOf } from "../../read/files/formats.js";
import { isInside, pathFrom, repositoryOf } from "../../read/files/paths.js";
import { encodePath, text } from "../../report/markdown/escape.js";
import { type Locate, plainPlace } from "../../report/markdown/finding.js";
import type { AuditRun } from "../../report/run.js";
import { type AuditFlags, auditAll, statusOf } from "../audits.js";
import { configFor } from "../designs/config.js";
import { gather } from "../designs/gather.js";
import { EXIT, type ExitStatus, UsageError } from "../errors.js";
import { writing } from "../output.js";
import { againstBase, type PullTarget } from "../pull/base.js";
import { changedDesigns } from "../pull/designs.js";
import { notify, print } from "../terminal.js";

interface Flags extends AuditFlags {
  readonly repo?: string;
  readonly pr?: number;
  readonly dryRun?: boolean;
  readonly newOnly?: boolean;
  readonly scan?: readonly string[];
}

/** GitHub lists no more of a pull request's files. */
const MOST_CHANGES = 3000;

function pullOf({ repo: given, pr }: Flags, environment: ActionEnvironment): Pull {
  const [, owner, repo] = /^([\w.-]+)\/([\w.-]+)$/.exec(given ?? environment.repository ?? "") ?? [];
  if (!owner || !repo)
    throw new UsageError("No repository is named.", "Give --repo OWNER/NAME, or set GITHUB_REPOSITORY.");
  const number = pr ?? environment.number;
  if (!number) throw new UsageError("No pull request is named.", "Give --pr NUMBER, or run on a pull_request event.");
  return { owner, repo, number };
}

async function targetOf(flags: Flags, environment: ActionEnvironment): Promise<PullTarget> {
  const pull = pullOf(flags, environment);
  const github = connect({ ...environment, onWait: (seconds) => notify(`GitHub's rate limit: waiting ${seconds} s.`) });
  const isOfEvent = pull.number === environment.number && `${pull.owner}/${pull.repo}` === environment.repository;
  const ends = (isOfEvent && environment.ends) || (await endsOf(github, pull));
  return { github, pull, ends, changes: await changesOf(github, pull), root: repositoryOf(".") ?? resolve(".") };
}

function linksTo({ pull, ends, root }: PullTarget, serverUrl: string): Locate {
  return (place) => {
    if (!isInside(root, place.file)) return plainPlace(place);
    const path = pathFrom(root, place.file);
    // Without `plain`, GitHub renders Markdown and has no line to go to.
    const query = kindOf(path) === "markdown" ? "?plain=1" : "";
    const url = `${serverUrl}/${pull.owner}/${pull.repo}/blob/${ends.head.sha}/${encodePath(path)}${query}#L${place.line}`;
    return `[${text(`${path}:${place.line}`)}](${url})`;
  };
}

async function publish(
  run: AuditRun,
  context: CommentContext,
  { github, pull }: PullTarget,
  { summaryPath }: ActionEnvironment,
): Promise<void> {
  try {
    const isEmpty = run.reports.length + run.failures.length === 0;
    if (isEmpty && (await ownComments(github, pull)).length === 0)
      return notify("No design changed, so no comment is posted.");
    const outcome = await keepComment(github, pull, commentBody(run, context, COMMENT_LIMIT));
    notify(`The comment on pull request ${pull.number} is ${outcome}.`);
  } catch (error) {
    if (summaryPath)
      writing(summaryPath, () => appendFileSync(summaryPath, `${commentBody(run, context, SUMMARY_LIMIT)}\n`));
    else print(commentBody(run, context, COMMENT_LIMIT));
    if (!isForbidden(error)) throw error;
    notify(`The token may not comment, so the report is ${summaryPath ? "in the step summary" : "printed"} instead.`);
  }
}

async function withScans(
  run: AuditRun,
  { scan }: Flags,
  target?: PullTarget,
  remarks: string[] = [],
): Promise<AuditRun> {
  if (!scan) return run;
  const { reports, failures } = await (await import("../pull/code.js")).scanPull(scan, target, remarks);
  return { reports: [...run.reports, ...reports], failures: [...run.failures, ...failures] };
}

async function comment(operands: readonly string[], flags: Flags, environment: ActionEnvironment): Promise<ExitStatus> {
  const target = await targetOf(flags, environment);
  const gathered = await (operands.length ? gather(operands) : changedDesigns(target.changes, target.root));
  const remarks: string[] = [];
  const isListCut = !operands.length && target.changes.length >= MOST_CHANGES;
  if (isListCut) {
    remarks.push(`GitHub lists only ${MOST_CHANGES} changed files. Designs among the others were not audited.`);
  }
  const run = await withScans(
    await auditAll(gathered, flags, againstBase(target, flags, remarks)),
    flags,
    target,
    remarks,
  );
  if (run.reports.length + run.failures.length === 0)
    remarks.push(`This pull request has no design to audit${flags.scan ? ", and no new finding in its code" : ""}.`);
  const context = { locate: linksTo(target, environment.serverUrl), remarks };
  if (flags.dryRun) print(commentBody(run, context, COMMENT_LIMIT));
  else await publish(run, context, target, environment);
  const status = statusOf(
    flags.newOnly ? run : { ...run, reports: run.reports.map(({ baseline: _, ...report }) => report) },
    flags,
  );
  return status === EXIT.ok && isListCut && flags.failOn !== "never" ? EXIT.unfinished : status;
}

/** A dry run of named files needs no pull request. */
async function preview(operands: readonly string[], flags: Flags): Promise<ExitStatus> {
  const run = await withScans(await auditAll(await gather(operands), flags), flags);
  print(commentBody(run, { locate: plainPlace, remarks: [] }, COMMENT_LIMIT));
  return statusOf(run, flags);
}

function explained(error: unknown): unknown {
  if (!isRefusal(error)) return error;
  if (!error.response)
    return new UsageError(`GitHub cannot be reached: ${error.message}`, "Check the network and GITHUB_API_URL.");
  const mend =
    isRateLimit(error) || error.status >= 500
      ? "Try again later."
      : "Check the repository, the number, and what GITHUB_TOKEN may do.";
  return new UsageError(`GitHub answered ${error.status}: ${error.message.slice(0, 300)}`, mend);
}

export async function run(operands: readonly string[], given: Flags): Promise<ExitStatus> {
  const flags = { ...configFor("."), ...given };
  const environment = environmentOf(process.env);
  if (flags.dryRun && operands.length > 0 && !(flags.pr ?? environment.number)) return preview(operands, flags);
  if (!flags.dryRun && !environment.token) {
    throw new UsageError(
      "GITHUB_TOKEN is not set.",
      "Set it to a token that may write to pull requests, or give --dry-run.",
    );
  }
  try {
    return await comment(operands, flags, environment);
  } catch (error) {
    throw explained(error);
  }
}
