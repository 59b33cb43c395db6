import { expect, it } from "vitest";
import { expressApp, fastApi, found, goServer, scanned } from "./scanned.js";

const cache = (evict, more = "") =>
  expressApp({
    top: "const rows = new Map();\nconst owners = new Map();",
    handle: `rows.set(id, 1);\nowners.set(id, req.user);\nif (rows.size > 100) { const old = rows.keys().next().value; ${evict} }`,
    more,
  });
const BOTH = "function drop(id) { rows.delete(id); owners.delete(id); }\napp.delete('/x', (req, res) => drop(req.id));";

it("finds the side index that an eviction forgets, and shows both paths", async () => {
  const { findings } = await scanned(cache("rows.delete(old);", BOTH));
  expect(findings).toMatchObject([
    { rule: "eviction-leak", subject: "owners", fixes: [{ code: "owners.delete(old);" }] },
  ]);
  expect(findings[0].evidence.map(({ line }) => line)).toEqual([5, 9, 6, 12, 10]);
});

it("reports a sibling that nothing removes once, as an eviction leak", async () => {
  expect(await found(cache("rows.delete(old);"))).toEqual(["eviction-leak owners"]);
});

it.each([
  ["in place", cache("rows.delete(old); owners.delete(old);")],
  ["through a helper", cache("drop(old);", BOTH)],
  ["in the caller", cache("shed(old); owners.delete(old);", "function shed(id) { rows.delete(id); }")],
  [
    "by a sweep of its own",
    cache(
      "rows.delete(old);",
      `${BOTH}\nsetInterval(() => { for (const k of owners.keys()) if (!rows.has(k)) owners.delete(k); }, 9);`,
    ),
  ],
])("is quiet where the sibling is removed %s", async (_, files) => {
  expect(await found(files)).toEqual([]);
});

it("finds a reverse index that a sweep forgets, in Go", async () => {
  const server = (also) =>
    goServer({
      fields: "until map[string]time.Time\nbyToken map[string]string",
      handle: 's.until[id] = time.Now()\ns.byToken[r.Header.Get("Token")] = id',
      start: "go s.sweep()",
      more: `func (s *Server) sweep() { for range time.Tick(9) { for k, at := range s.until { if at.Before(time.Now()) { delete(s.until, k); ${also} } } } }`,
    });
  expect(await found(server(""))).toEqual(["eviction-leak Server.byToken"]);
  expect(await found(server("delete(s.byToken, tokenOf(k))"))).toEqual([]);
});

it("finds the one branch that forgets, in Python", async () => {
  const app = (also) =>
    fastApi({
      top: "sockets = {}\nnames = {}",
      handle: "sockets[session_id] = 1\nnames[session_id] = 2",
      more: `@app.delete("/x")
def disconnect(session_id, clean):
    if clean:
        del sockets[session_id]
        del names[session_id]
    else:
        sockets.pop(session_id)
        ${also}`,
    });
  expect(await found(app(""))).toEqual(["eviction-leak names"]);
  expect(await found(app("names.pop(session_id)"))).toEqual([]);
});

it("leaves alone two that are filled together and end apart", async () => {
  const files = expressApp({
    top: "const waiting = new Map();\nconst open = new Map();",
    handle:
      "waiting.set(id, 1); open.set(id, 1);\nres.on('ready', () => removeWaiting(id)); res.on('close', () => removeOpen(id));",
    more: "function removeWaiting(id) { waiting.delete(id); }\nfunction removeOpen(id) { open.delete(id); }",
  });
  expect(await found(files)).toEqual([]);
});

it("finds the one collection that a teardown forgets", async () => {
  const hook = (also) => ({
    "hook.ts": `const [a, b, c] = [1, 2, 3], first = new Map(), second = new Map(), third = new Map(), marked = new Set();
export function onEvent(type, sessionId) {
  if (type === "start") { first.set(sessionId, a); second.set(sessionId, b); third.set(sessionId, c); return; }
  if (type === "error") { unmark(sessionId); return; }
  if (type === "session.deleted") { first.delete(sessionId); second.delete(sessionId); third.delete(sessionId); ${also} }
}
export function mark(sessionId) { marked.add(sessionId); }
function unmark(sessionId) { marked.delete(sessionId); }`,
  });
  expect(await found(hook(""))).toEqual(["eviction-leak marked"]);
  expect(await found(hook("unmark(sessionId);"))).toEqual([]);
});
