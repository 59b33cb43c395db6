import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

export const ACTIONS = { login: "github-actions[bot]", type: "Bot" };

const NOT_ACCESSIBLE = [403, { message: "Resource not accessible by integration" }];
const NOT_FOUND = [404, { message: "Not Found" }];

/** At most 100 to a page and 30 by default, with the next one named in `Link`. */
function pageOf(items, url) {
  const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 30));
  const page = Number(url.searchParams.get("page") ?? 1);
  const next = new URL(url);
  next.searchParams.set("page", `${page + 1}`);
  const headers = page * size < items.length ? { link: `<${next}>; rel="next"` } : {};
  return [200, items.slice((page - 1) * size, page * size), headers];
}

function writeComment(state, method, id, { body }) {
  if (state.readOnly) return NOT_ACCESSIBLE;
  if (body?.length > 65_536) return [422, { message: "Validation Failed" }];
  if (method === "POST") {
    state.comments.push({ id: 9000 + state.comments.length, user: state.user, body });
    return [201, state.comments.at(-1)];
  }
  // A token that may write can edit anyone's comment, so only the client's care protects the others.
  const comment = state.comments.find((each) => each.id === id);
  if (!comment) return NOT_FOUND;
  if (method === "PATCH") return [200, Object.assign(comment, { body })];
  state.comments.splice(state.comments.indexOf(comment), 1);
  return [204];
}

function answer(state, method, url, payload) {
  const path = url.pathname.replace("/repos/acme/shop/", "");
  if (path === "/user") return state.user.type === "Bot" ? NOT_ACCESSIBLE : [200, state.user];
  if (path === "/graphql") return [200, { data: { viewer: { login: state.user.login } } }];
  if (path === "pulls/7") return [200, state.pull];
  if (path === "pulls/7/files") return pageOf(state.files, url);
  if (path === "issues/7/comments" && method === "GET") return pageOf(state.comments, url);
  if (path === "issues/7/comments" || path.startsWith("issues/comments/")) {
    return writeComment(state, method, Number(path.split("/")[2]), payload);
  }
  if (path === `compare/${state.pull.base.sha}...${state.pull.head.sha}`) {
    return [200, { merge_base_commit: { sha: state.mergeBase } }];
  }
  const isBase = path.startsWith("contents/") && url.searchParams.get("ref") === state.mergeBase;
  const content = isBase && state.base[decodeURIComponent(path.slice("contents/".length))];
  return content
    ? [200, { type: "file", encoding: "base64", content: Buffer.from(content).toString("base64") }]
    : NOT_FOUND;
}

/** GitHub's REST API for pull request 7 of acme/shop, on loopback. `intercept` may answer in its place. */
export async function mockGitHub(changes = {}) {
  const state = {
    user: ACTIONS,
    pull: { number: 7, base: { ref: "main", sha: "b".repeat(40) }, head: { sha: "c".repeat(40) } },
    mergeBase: "a".repeat(40),
    files: [],
    base: {},
    comments: [],
    calls: [],
    ...changes,
  };
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, state.url);
    const payload = JSON.parse(Buffer.concat(await request.toArray()).toString() || "{}");
    const call = `${request.method} ${url.pathname}`;
    state.calls.push(call);
    const proceed = () => answer(state, request.method, url, payload);
    const isKnown = request.headers.authorization === "token test-token";
    const [status, body, headers] = isKnown
      ? (state.intercept?.(call, proceed) ?? proceed())
      : [401, { message: "Bad credentials" }];
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}` });
}
