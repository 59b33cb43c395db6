import { readFileSync } from "node:fs";
import type { Ends } from "./pull.js";

/** What GitHub Actions tells a step. Anything may be missing elsewhere. */
export interface ActionEnvironment {
  readonly token?: string;
  readonly apiUrl?: string;
  /** Where people see the repository. */
  readonly serverUrl: string;
  readonly repository?: string;
  readonly number?: number;
  readonly ends?: Ends;
  readonly summaryPath?: string;
}

interface Event {
  readonly number?: number;
  readonly pull_request?: Partial<Ends> & { readonly number?: number };
  readonly issue?: { readonly number?: number; readonly pull_request?: unknown };
}

/** An event that cannot be read names no pull request, and the command then says how to name one. */
function eventAt(path: string | undefined): Event {
  try {
    return JSON.parse(readFileSync(path ?? "", "utf8")) ?? {};
  } catch {
    return {};
  }
}

export function environmentOf(env: NodeJS.ProcessEnv): ActionEnvironment {
  const { pull_request: pull, issue, number } = eventAt(env.GITHUB_EVENT_PATH);
  const { base, head } = pull ?? {};
  // An Enterprise Server has its API under /api/v3.
  const ownServer = /^(.+)\/api\/v3\/?$/.exec(env.GITHUB_API_URL ?? "")?.[1];
  return {
    token: env.GITHUB_TOKEN || undefined,
    apiUrl: env.GITHUB_API_URL || undefined,
    serverUrl: env.GITHUB_SERVER_URL || ownServer || "https://github.com",
    repository: env.GITHUB_REPOSITORY || undefined,
    number: pull?.number ?? (issue?.pull_request ? issue.number : number),
    ends: base?.sha && head?.sha ? { base, head } : undefined,
    summaryPath: env.GITHUB_STEP_SUMMARY || undefined,
  };
}
