import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import manifest from "../../../package.json" with { type: "json" };

const LONGEST_WAIT_SECONDS = 600;
const MOST_WAITS = 3;
const REQUEST_TIMEOUT_MS = 30_000;

interface Refusal extends Error {
  readonly status: number;
  readonly request?: { readonly method: string };
  readonly response?: { readonly headers: Readonly<Record<string, unknown>> };
}

/** GitHub answered with an error, or could not be reached, which Octokit reports as 500 with no response. */
export function isRefusal(error: unknown): error is Refusal {
  return error instanceof Error && error.name === "HttpError";
}

export function isRateLimit({ status, message, response }: Refusal): boolean {
  const { "retry-after": after, "x-ratelimit-remaining": remaining } = response?.headers ?? {};
  return (
    status === 429 || (status === 403 && (after !== undefined || remaining === "0" || /rate limit/i.test(message)))
  );
}

/** The token is valid, and may not do this. */
export function isForbidden(error: unknown): boolean {
  return isRefusal(error) && error.status === 403 && !isRateLimit(error);
}

/** The throttling plugin obeys `retry-after` only where the message names a secondary limit; GitHub asks it always. */
function nameSecondaryLimits(octokit: Octokit): void {
  octokit.hook.error("request", (error) => {
    if (isRefusal(error) && isRateLimit(error) && !/secondary rate/i.test(error.message)) {
      const { "retry-after": after, "x-ratelimit-remaining": remaining } = error.response?.headers ?? {};
      if (after !== undefined || remaining !== "0") error.message += " (secondary rate limit)";
    }
    throw error;
  });
}

const Client = Octokit.plugin(nameSecondaryLimits, throttling, retry, paginateRest);

export type GitHub = InstanceType<typeof Client>;

interface GitHubConnection {
  readonly token?: string;
  readonly apiUrl?: string;
  readonly onWait: (seconds: number) => void;
}

export function connect({ token, apiUrl, onWait }: GitHubConnection): GitHub {
  const onLimit = (seconds: number, _request: unknown, _client: unknown, waits: number): boolean => {
    const isWorthIt = seconds <= LONGEST_WAIT_SECONDS && waits < MOST_WAITS;
    if (isWorthIt) onWait(seconds);
    return isWorthIt;
  };
  const timedFetch: typeof fetch = (url, init) =>
    fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
  return new Client({
    auth: token,
    baseUrl: apiUrl?.replace(/\/+$/, ""),
    userAgent: `${manifest.name}/${manifest.version}`,
    request: { fetch: timedFetch },
    throttle: { onRateLimit: onLimit, onSecondaryRateLimit: onLimit },
    retry: { retries: 2, doNotRetry: [400, 401, 403, 404, 405, 410, 422, 429, 451] },
  });
}
