import { describe, expect, it } from "vitest";
import { expressApp, fastApi, found, goServer, scanned, stateOf } from "./scanned.js";

const route = (body) => `app.post("/other", (req, res) => { const id = req.body.sessionId; ${body} });`;
const asking = (onTimeout) =>
  expressApp({
    top: `const waiting = new Map();
function ask(requestId) {
  return new Promise((resolve, reject) => {
    waiting.set(requestId, resolve);
    setTimeout(() => { ${onTimeout} reject(); }, 9);
  });
}
socket.on("message", (reply) => { waiting.get(reply.id)(); waiting.delete(reply.id); });`,
    handle: "await ask(id);",
  });
const window = (more = "") =>
  fastApi({
    top: `hits = {}
def prune(ip):
    recent = [at for at in hits.get(ip, []) if at > time.time() - 60]
    if not recent:
        hits.pop(ip, None)`,
    handle: "prune(session_id)\nhits.setdefault(session_id, []).append(time.time())",
    more,
  });

describe("a removal that many entries never meet", () => {
  it.each([
    ["not what times out", asking("")],
    ["asked for again", window()],
    [
      "not what is abandoned",
      expressApp({ top: "const nonces = new Map();", handle: "nonces.set(id, 1);", more: route("nonces.delete(id);") }),
    ],
    [
      "who then succeeds",
      expressApp({
        top: "const failedLogins = new Map();",
        handle: "if (ok(req)) failedLogins.delete(req.ip); else failedLogins.set(req.ip, 1);",
      }),
    ],
    [
      "an entry that has changed",
      expressApp({
        top: "const cache = new Map();\nfunction invalidate(id) { cache.delete(id); }",
        handle: "if (!cache.has(id)) cache.set(id, load(id));",
        more: route("invalidate(id);"),
      }),
    ],
    [
      "asked for again",
      fastApi({
        top: "refs = {}\ndef get_live(key):\n    ref = refs.get(key)\n    if ref:\n        if ref():\n            return ref()\n        del refs[key]",
        handle: "refs[session_id] = ref(amount)\nget_live(session_id)",
      }),
    ],
    [
      "only at shutdown",
      goServer({
        fields: "conns map[string]int",
        handle: "s.conns[id] = 1",
        more: "func (s *Server) Shutdown() { for { time.Sleep(9); s.idle() } }\nfunc (s *Server) idle() { for c := range s.conns { delete(s.conns, c) } }",
      }),
    ],
  ])("%s", async (why, files) => {
    expect((await scanned(files)).findings.map(({ message }) => message)).toEqual([expect.stringContaining(why)]);
  });

  it.each([
    ["a wait that tidies up after its timeout", asking("waiting.delete(requestId);")],
    [
      "a window that is also swept",
      window("@app.get('/tidy')\ndef tidy():\n    for ip in list(hits):\n        prune(ip)"),
    ],
    [
      "an entry that goes with its session",
      expressApp({ top: "const open = new Map();", handle: "open.set(id, 1);", more: route("open.delete(id);") }),
    ],
  ])("is not %s", async (_, files) => {
    expect(await found(files)).toEqual([]);
  });
});

describe("what passes for a bound, and is none", () => {
  it.each([
    [
      "a limit on each entry",
      expressApp({
        top: "const seen = new Map();",
        handle: "const mine = seen.get(id) ?? []; if (mine.length >= 5) return; seen.set(id, mine);",
      }),
    ],
    [
      "Go's blank name",
      goServer({ fields: "seen map[string]int", handle: "_, ok := s.seen[id]\ns.seen[id] = 1\n_, _ = w.Write(ok)" }),
    ],
    [
      "a start that has a stop for each",
      {
        "a.ts":
          "export class JobManager { seen = new Map(); start(opts) { this.seen.set(opts.jobId, opts); } stop(id) { this.seen.get(id).end(); } }",
      },
    ],
    [
      "a service that a registered factory makes",
      {
        "a.ts":
          "class Chat { seen = new Map(); connect() {} disconnect() {} note(userId) { this.seen.set(userId, 1); } }\nregister('chat', () => new Chat());",
      },
    ],
  ])("%s", async (_, files) => {
    expect(await found(files)).toEqual([expect.stringMatching(/^unbounded-state (\w+\.)?seen$/)]);
  });
});

describe("a bound that is out of sight", () => {
  it.each([
    [
      "a library's pruning function",
      expressApp({
        top: "import { pruneToSize } from 'utils';\nconst seen = new Map();",
        handle: "seen.set(id, 1); pruneToSize(seen, 9);",
      }),
    ],
    [
      "a reset behind an early return",
      fastApi({
        top: "class Feed:\n    def __init__(self):\n        self.subs = []\n    def add(self, s):\n        self.subs.append(s)\n    def end(self):\n        if not self.subs:\n            return\n        self.subs = []\nfeed = Feed()",
        handle: "feed.add(amount)\nfeed.end()",
      }),
    ],
    [
      "the owner of a map that was handed in",
      fastApi({
        top: "shared = {}\nclass Turns:\n    def __init__(self, by):\n        self.by = by\n    def add(self, session_id):\n        self.by[session_id] = 1\nturns = Turns(shared)",
        handle: "turns.add(session_id)\nshared.pop(session_id)",
      }),
    ],
    [
      "a method in a class's table",
      fastApi({
        top: "class Hub:\n    def __init__(self):\n        self.by = {}\n    def add(self, user_id):\n        self.by[user_id] = 1\n    def _forget(self, user_id):\n        del self.by[user_id]\n    STEPS = {'gone': _forget}\nhub = Hub()",
        handle: "hub.add(session_id)",
      }),
    ],
    [
      "keys that the caller spells out",
      expressApp({
        top: "const seen = {};\nfunction putAll(all) { for (const key in all) seen[key] = 1; }",
        handle: "putAll({ user: id });",
      }),
    ],
    [
      "a function that waits for its callbacks",
      {
        "a.ts":
          "async function main() { const errors = []; c.on('error', (e) => { errors.push(e); }); await c.end();\nif (errors.length) exit(); }",
      },
    ],
  ])("%s", async (_, files) => {
    expect(await found(files)).toEqual([]);
  });

  it("reads an array of a type that is imported in place", async () => {
    const files = { "a.ts": "const all = new Map();\nexport function f(a: import('./b.js').B[]) { all.set('a', a); }" };
    expect((await scanned(files)).unread).toEqual([]);
    expect(await stateOf(files, "all")).toMatchObject({ bound: "fixed-keys" });
  });
});

describe("siblings", () => {
  const rules = (key, ofRule) =>
    goServer({
      fields: `rules map[string]*rule\ncompiled map[${key}]int`,
      handle: `n := &rule{}
if old, ok := s.rules[id]; !ok || old.at.Before(n.at) { s.rules[id] = n }
s.compiled[n${ofRule}] = 1`,
      start: "go func() { for range time.Tick(9) { s.gc() } }()",
      more: `type rule struct { id string; at time.Time }
func (s *Server) gc() { for id, each := range s.rules { if each.off() { delete(s.rules, id); delete(s.compiled, each${ofRule}) } } }`,
    });

  it("finds a map that is keyed by objects which a sibling overwrites", async () => {
    expect(await found(rules("*rule", ""))).toEqual(["eviction-leak Server.compiled"]);
    expect(await found(rules("string", ".id"))).toEqual([]);
  });

  it("finds a sweep that calls one helper and not the other", async () => {
    const app = (also) =>
      expressApp({
        top: `const sessions = new Map(); const refs = new Map();
function dropRefs(sessionId) { refs.delete(sessionId); }
function close(sessionId) { sessions.delete(sessionId); dropRefs(sessionId); }
setInterval(() => { for (const [key, s] of sessions) if (s.at < Date.now()) { sessions.delete(key); ${also} } }, 9);`,
        handle: "sessions.set(id, {}); refs.set(id, []);",
        more: route("close(id);"),
      });
    expect(await found(app(""))).toEqual(["eviction-leak refs"]);
    expect(await found(app("dropRefs(key);"))).toEqual([]);
  });
});

describe("what is lost", () => {
  const buffer = (call) =>
    expressApp({
      top: "let rows = [];\nasync function flush() { const batch = rows; rows = []; await db.insert(batch); }",
      handle: "rows.push(id);",
      more: `setInterval(async () => { ${call} }, 9);`,
    });

  it("finds a failed store that the caller swallows", async () => {
    expect(await found(buffer("try { await flush(); } catch (e) { log(e); }"))).toEqual(["silent-reset rows"]);
    expect(await found(buffer("await flush();"))).toEqual(["silent-reset rows"]);
  });

  it("leaves a failure that a request is told of", async () => {
    const top = "let rows = [];\nasync function flush() { const batch = rows; rows = []; await db.insert(batch); }";
    expect(await found(expressApp({ top, handle: "rows.push(id);\nawait flush();" }))).toEqual([]);
  });

  it("finds a count for the day that a restart sets back", async () => {
    const files = expressApp({ top: "let sentToday = 0;", handle: "sentToday++;" });
    expect(await found(files)).toEqual(["phantom-state sentToday"]);
  });
});

describe("a key from a request", () => {
  const keyed = (guard) =>
    expressApp({
      top: "const seen = new Map(); const SPANS = new Set(['1h', '1d']); const open = new Set();",
      handle: `const period = req.query.period; open.add('a');\n${guard} seen.set(period, 1);`,
    });

  it.each([
    "if (period !== '1h' && period !== '1d') return;",
    "if (period === '1h' || period === '1d')",
    "if (!SPANS.has(period)) return;",
    "const known = { '1h': 1 }[period]; if (known && req.ok)",
  ])("is one of a few behind %s", async (guard) => {
    expect(await found(keyed(guard))).toEqual([]);
  });

  it.each([
    "",
    "if (period === '') return;",
    "if (SPANS.has(period)) return;",
    "if (open.has(period))",
    "if (period === '1h' || req.ok)",
  ])("is suspected behind `%s`", async (guard) => {
    expect((await scanned(keyed(guard))).findings).toMatchObject([{ severity: "med", confidence: "suspected" }]);
  });
});

it.each([
  ["seen.pop()", fastApi({ top: "seen = set()", handle: "seen.add(session_id)" })],
  ["delete seen[keys[0]]", expressApp({ top: "const seen = {};", handle: "seen[id] = 1;" })],
  ["s.seen.Delete(key)", goServer({ fields: "seen sync.Map", handle: "s.seen.Store(id, 1)" })],
])("writes the fix for the kind of collection: %s", async (code, files) => {
  expect((await scanned(files)).findings[0].fixes[0].code).toContain(code);
});

it("follows what a subclass hands to its base", async () => {
  const top = `shared = {}
class Turns:
    def __init__(self, by):
        self.by = by
    def add(self, session_id):
        self.by[session_id] = 1
class Timed(Turns):
    def __init__(self, by):
        super().__init__(by=by)
turns = Timed(shared)`;
  expect(await found(fastApi({ top, handle: "turns.add(session_id)\nshared.pop(session_id)" }))).toEqual([]);
});

it.each([
  ["med", "userId"],
  ["low", "workspaceId"],
])("is %s for a map by %s", async (severity, key) => {
  const files = { "a.ts": `const by = new Map();\nexport function see(${key}) { by.set(${key}, []); }` };
  expect((await scanned(files)).findings).toMatchObject([{ severity }]);
});

it("names the parts of a key that vary", async () => {
  const files = expressApp({ top: "const seen = new Map();", handle: "seen.set('at:' + req.ip + '/' + id, 1);" });
  expect((await scanned(files)).findings[0].message).toMatch(/^seen gains a key for each req\.ip and id,/);
});

it("takes a job's Run for regular work", async () => {
  const more =
    "type TidyJob struct { s *Server }\nfunc (j *TidyJob) Run() { j.s.tidy() }\nfunc (s *Server) tidy() { for k := range s.seen { delete(s.seen, k) } }";
  expect(await found(goServer({ fields: "seen map[string]int", handle: "s.seen[id] = 1", more }))).toEqual([]);
});
