import { type GitHub, isForbidden, isRefusal } from "./client.js";
import type { Pull } from "./pull.js";

/** The first line of the comment, by which it is found again. */
export const MARKER = "<!-- logic-audit -->";

const ACTIONS_BOT = "github-actions[bot]";

interface Comment {
  readonly id: number | bigint;
  readonly body?: string;
  readonly user: { readonly login: string; readonly type: string } | null;
}

type Posted = "posted" | "updated" | "unchanged";

/** An app's token, which the Actions token is too, may not call `/user`. */
async function ownLogin(github: GitHub, marked: readonly Comment[]): Promise<string> {
  try {
    return (await github.request("GET /user")).data.login;
  } catch (error) {
    if (!isForbidden(error)) throw error;
  }
  if (!marked.some(({ user }) => user?.type === "Bot" && user.login !== ACTIONS_BOT)) return ACTIONS_BOT;
  try {
    const { viewer } = await github.graphql<{ viewer: { login: string } }>("{ viewer { login } }");
    return viewer.login.endsWith("[bot]") ? viewer.login : `${viewer.login}[bot]`;
  } catch {
    return ACTIONS_BOT;
  }
}

/** Oldest first. A marker alone proves nothing, since anyone can paste one. */
export async function ownComments(github: GitHub, { owner, repo, number }: Pull): Promise<Comment[]> {
  const all = await github.paginate("GET /repos/{owner}/{repo}/issues/{issue_number}/comments", {
    owner,
    repo,
    issue_number: number,
    per_page: 100,
  });
  const marked = all.filter(({ body }) => body?.startsWith(MARKER));
  if (marked.length === 0) return [];
  const login = await ownLogin(github, marked);
  return marked.filter(({ user }) => user?.login === login);
}

async function write(github: GitHub, pull: Pull, body: string): Promise<Posted> {
  const { owner, repo, number } = pull;
  const [kept, ...extra] = await ownComments(github, pull);
  if (!kept) {
    // A post that fails may still have been stored, so it is never repeated without looking first.
    await github.request("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", {
      owner,
      repo,
      issue_number: number,
      body,
      request: { retries: 0 },
    });
    return "posted";
  }
  if (kept.body !== body) {
    await github.request("PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}", {
      owner,
      repo,
      comment_id: kept.id,
      body,
    });
  }
  // Two runs at once may each have posted.
  for (const { id } of extra) {
    await github.request("DELETE /repos/{owner}/{repo}/issues/comments/{comment_id}", { owner, repo, comment_id: id });
  }
  return kept.body === body ? "unchanged" : "updated";
}

/** Leaves the pull request with exactly one comment of ours, which holds `body`. */
export async function keepComment(github: GitHub, pull: Pull, body: string): Promise<Posted> {
  try {
    return await write(github, pull, body);
  } catch (error) {
    const isDoubtfulPost = isRefusal(error) && error.status >= 500 && error.request?.method === "POST";
    const wasDeleted = isRefusal(error) && error.status === 404;
    if (!isDoubtfulPost && !wasDeleted) throw error;
    return write(github, pull, body);
  }
}
