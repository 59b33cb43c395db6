import { expect, it } from "vitest";
import { connect } from "../../../src/integrations/github/client.js";
import { keepComment, MARKER } from "../../../src/integrations/github/comments.js";
import { ACTIONS, mockGitHub } from "./mock.js";

const PERSON = { login: "reviewer", type: "User" };
const APP = { login: "design-app[bot]", type: "Bot" };
const OLD = `${MARKER}\nold`;
const NEW = `${MARKER}\nnew`;

async function keep(changes) {
  const mock = await mockGitHub(changes);
  const waits = [];
  const github = connect({ token: "test-token", apiUrl: mock.url, onWait: (seconds) => waits.push(seconds) });
  await keepComment(github, { owner: "acme", repo: "shop", number: 7 }, NEW);
  return { bodies: mock.comments.map(({ body }) => body), waits };
}

function firstTime(prefix, reply) {
  let done = false;
  return (call, proceed) => {
    if (done || !call.startsWith(prefix)) return undefined;
    done = true;
    return reply(proceed);
  };
}

it.each([[ACTIONS], [PERSON], [APP]])("as %o, edits only its own comment, on a later page", async (user) => {
  const chatter = Array.from({ length: 230 }, (_, id) => ({ id: 100 + id, user: PERSON, body: `> ${OLD}` }));
  const marked = [PERSON, APP, ACTIONS].map((author, id) => ({ id, user: author, body: OLD }));
  const { bodies } = await keep({ user, comments: [...chatter, { id: 50, user: null, body: OLD }, ...marked] });
  expect(bodies.slice(230)).toEqual([OLD, ...marked.map((comment) => (comment.user === user ? NEW : OLD))]);
  expect(bodies.filter((body) => body === NEW)).toHaveLength(1);
});

it("removes its own second comment", async () => {
  const { bodies } = await keep({ comments: [1, 2].map((id) => ({ id, user: ACTIONS, body: OLD })) });
  expect(bodies).toEqual([NEW]);
});

it("does not post twice where a stored post is answered with an error", async () => {
  const intercept = firstTime("POST", (proceed) => proceed() && [502, { message: "Bad Gateway" }]);
  expect((await keep({ intercept })).bodies).toEqual([NEW]);
});

it.each([
  [403, "You have exceeded a secondary rate limit.", () => ({ "retry-after": "1" })],
  [429, "Too Many Requests", () => ({ "retry-after": "1" })],
  [
    403,
    "API rate limit exceeded",
    () => ({ "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${Math.floor(Date.now() / 1000)}` }),
  ],
])("waits after %i %s", async (status, message, headers) => {
  const { bodies, waits } = await keep({ intercept: firstTime("GET", () => [status, { message }, headers()]) });
  expect(bodies).toEqual([NEW]);
  expect(waits).toEqual([expect.toSatisfy((seconds) => seconds <= 1)]);
});

it("gives up on a wait of an hour", async () => {
  await expect(keep({ intercept: () => [429, { message: "Slow down" }, { "retry-after": "3600" }] })).rejects.toThrow(
    "Slow down",
  );
});
