import { describe, expect, it } from "vitest";
import { expressApp, fastApi, found, goServer, scanned, stateOf } from "./scanned.js";

const go = (more, handle = "", start = "") =>
  goServer({ fields: "seen map[string]time.Time", handle: `s.seen[id] = time.Now()\n${handle}`, more, start });
const ts = (more, handle = "") =>
  expressApp({ top: "const seen = new Map();", handle: `seen.set(id, { at: Date.now() });\n${handle}`, more });
const py = (more, handle = "") => fastApi({ top: "seen = {}", handle: `seen[session_id] = amount\n${handle}`, more });

describe("reported", () => {
  it.each([
    ["a Go map", go("")],
    ["a Map", ts("")],
    ["a dict", py("")],
    ["a plain object in JavaScript", expressApp({ top: "const seen = {};", handle: "seen[id] = 1;" }, "app.js")],
    ["a Set", expressApp({ top: "const seen = new Set();", handle: "if (seen.has(id)) return;\nseen.add(id);" })],
    ["a list", expressApp({ top: "const seen = [];", handle: "seen.push(req.body);" })],
    ["a list that is copied", expressApp({ top: "let seen = [];", handle: "seen = [...seen, id];" })],
    ["a Go slice", goServer({ fields: "seen []string", handle: "s.seen = append(s.seen, id)" })],
    ["a sync.Map", goServer({ fields: "seen sync.Map", handle: "s.seen.LoadOrStore(id, 1)" })],
    ["a count for each key", goServer({ fields: "seen map[string]int", handle: "s.seen[id]++" })],
    ["a defaultdict", fastApi({ top: "seen = defaultdict(list)", handle: "seen[session_id].append(1)" })],
    ["an entry that is made with ??=", expressApp({ top: "const seen = {};", handle: "(seen[id] ??= []).push(1);" })],
    [
      "lists under fixed keys",
      expressApp({ top: "const seen = new Map([['a', []]]);", handle: "seen.get('a').push(id);" }),
    ],
    [
      "growth through an alias",
      expressApp({ top: "const seen = new Map();", handle: "const m = seen; m.set(id, 1);" }),
    ],
    [
      "growth through a helper",
      fastApi({ top: "seen = {}\ndef put(table, key):\n    table[key] = 1", handle: "put(seen, session_id)" }),
    ],
    [
      "a map that is made on first use",
      goServer({
        fields: "seen map[string]bool",
        handle: "if s.seen == nil { s.seen = map[string]bool{} }\ns.seen[id] = true",
      }),
    ],
    [
      "a cache that is filled on a miss",
      fastApi({ top: "seen = {}", handle: "if session_id not in seen:\n    seen[session_id] = load(session_id)" }),
    ],
    [
      "trimming the entries, and never the keys",
      goServer({
        fields: "seen map[string][]int",
        handle: "s.seen[id] = append(s.seen[id], 1)\nif len(s.seen[id]) > 9 { s.seen[id] = s.seen[id][1:] }",
      }),
    ],
  ])("%s", async (_, files) => {
    expect(await found(files)).toEqual([expect.stringMatching(/^unbounded-state (Server\.)?seen$/)]);
  });

  it.each([
    [
      "only at shutdown",
      go("func (s *Server) Close() { for k := range s.seen { delete(s.seen, k) } }", "", "defer s.Close()"),
    ],
    ["only at shutdown", ts("process.on('SIGTERM', () => { seen.clear(); });")],
    ["nothing here calls it", go("func (s *Server) sweep() { for k := range s.seen { delete(s.seen, k) } }")],
    ["nothing here calls it", py("def forget(key):\n    del seen[key]")],
    ["nothing here calls it", ts("function drop(id) { seen.delete(id); }\nfunction cleanup() { drop('a'); }")],
    [
      "asked for again",
      ts("function get(id) { const e = seen.get(id); if (e.expiresAt < Date.now()) seen.delete(id); }", "get(id);"),
    ],
    [
      "asked for again",
      go(
        "func (s *Server) live(id string) { if time.Since(s.seen[id]) > time.Hour { delete(s.seen, id) } }",
        "s.live(id)",
      ),
    ],
    ["when it is told to", py("@app.post('/reset')\ndef reset_all():\n    seen.clear()")],
  ])("a removal that is no bound: %s", async (why, files) => {
    const { findings } = await scanned(files);
    expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining(why)]);
  });

  it("shows the declaration and the growth, with a fix in the file's language and a test", async () => {
    const [finding] = (await scanned(go(""))).findings;
    expect(finding).toMatchObject({
      id: "unbounded-state:server.seen",
      severity: "high",
      confidence: "confirmed",
      line: 8,
    });
    expect(finding.evidence.map(({ line, code }) => [line, code])).toEqual([
      [8, "seen map[string]time.Time"],
      [19, "s.seen[id] = time.Now()"],
      [17, expect.stringContaining("r *http.Request")],
    ]);
    expect(finding.fixes[0].code).toContain("delete(s.seen, key)");
    expect(finding.test).toContain("Server.ServeHTTP");
  });

  it("suspects what rests on a name, and says so", async () => {
    const [finding] = (
      await scanned({
        "a.py":
          "class Tracker:\n  def __init__(self):\n    self.by = {}\n  def see(self, user_id):\n    self.by[user_id] = []\n",
      })
    ).findings;
    expect(finding).toMatchObject({ subject: "Tracker.by", severity: "med", confidence: "suspected" });
    expect(finding.readings.join()).toContain("user_id is taken by its name");
  });

  it("follows a field across files, and through an interface", async () => {
    const files = {
      "store/store.go":
        "package store\ntype Memory struct { rows map[string]int }\nfunc New() *Memory { return &Memory{} }",
      "store/put.go": "package store\nfunc (m *Memory) Put(k string) { m.rows[k] = 1 }",
      "main.go": `package main
import ("net/http"; "example.com/app/store")
type Putter interface { Put(k string) }
var p Putter = store.New()
func handle(w http.ResponseWriter, r *http.Request) { p.Put(r.URL.Path) }`,
    };
    expect((await scanned(files)).findings).toMatchObject([{ subject: "Memory.rows", confidence: "confirmed" }]);
  });

  it("follows imports and re-exports", async () => {
    const files = {
      "state/seen.ts": "export const seen = new Map<string, number>();",
      "state/index.ts": "export * from './seen.js';",
      ...expressApp({ top: "import { seen as all } from './state';", handle: "all.set(id, 1);" }),
    };
    expect(await found(files)).toEqual(["unbounded-state seen"]);
    expect(
      await found({ ...files, "gc.js": "const s = require('./state');\nsetInterval(() => s.seen.clear(), 9);" }),
    ).toEqual([]);
  });

  it("finds what a factory's closure keeps", async () => {
    const text =
      "export function createLimiter() { const hits = new Map(); return (req, res) => { hits.set(req.ip, 1); }; }";
    expect(await found({ "a.js": text })).toEqual(["unbounded-state createLimiter.hits"]);
  });

  it("finds a list inside entries that are never dropped", async () => {
    const more = "type stats struct { samples []int }";
    const files = goServer({
      fields: "by map[bool]*stats",
      handle: "e := s.by[true]\ne.samples = append(e.samples, 1)",
      more,
    });
    expect(await found(files)).toEqual(["unbounded-state stats.samples"]);
  });
});

describe("sound", () => {
  it.each([
    ["cap", ts("", "if (seen.size > 100) seen.delete(seen.keys().next().value);")],
    ["cap", py("", "while len(seen) > LIMIT:\n    seen.pop(next(iter(seen)))")],
    ["cap", goServer({ fields: "seen map[string]int", handle: "if len(s.seen) >= 100 { return }\ns.seen[id] = 1" })],
    [
      "cap",
      goServer({
        fields: "seen []int",
        handle: "s.seen = append(s.seen, 1)\nif len(s.seen) > 9 { s.seen = s.seen[1:] }",
      }),
    ],
    ["cap", fastApi({ top: "seen = deque(maxlen=5)", handle: "seen.append(session_id)" })],
    ["cap", expressApp({ top: "const seen = new LRUCache({ max: 5 });", handle: "seen.set(id, 1);" })],
    ["expiry", fastApi({ top: "import cachetools\nseen = cachetools.TTLCache(9, 9)", handle: "seen[session_id] = 1" })],
    ["expiry", ts("", "setTimeout(() => seen.delete(id), 1000);")],
    ["expiry", ts("setInterval(() => { for (const [k, e] of seen) if (e.at < Date.now()) seen.delete(k); }, 9);")],
    [
      "expiry",
      go(
        "func (s *Server) sweep() { for range time.Tick(9) { for k, at := range s.seen { if time.Since(at) > 9 { delete(s.seen, k) } } } }",
        "",
        "go s.sweep()",
      ),
    ],
    ["owner", expressApp({ top: "const seen = new WeakMap();", handle: "seen.set(req, 1);" })],
    ["owner", fastApi({ top: "seen: dict[str, int] = WeakValueDictionary()", handle: "seen[session_id] = 1" })],
    ["owner", go("", "defer delete(s.seen, id)")],
    ["owner", ts("function forget(map, key) { map.delete(key); }", "res.on('close', () => forget(seen, id));")],
    [
      "owner",
      fastApi({ top: "seen = set()", handle: "task = spawn()\nseen.add(task)\ntask.add_done_callback(seen.discard)" }),
    ],
    ["reference-count", ts("", "const e = seen.get(id);\nif (--e.refs === 0) seen.delete(id);")],
    ["rebuilt", ts("setInterval(() => seen.clear(), 9);")],
    [
      "rebuilt",
      go(
        "func (s *Server) swap() { for range time.Tick(9) { old := s.seen; s.seen = map[string]time.Time{}; log.Print(old) } }",
        "",
        "go s.swap()",
      ),
    ],
    ["rebuilt", py("@app.get('/all')\ndef refresh():\n    global seen\n    seen = {k: 1 for k in db.keys()}")],
    ["fixed-keys", goServer({ fields: "seen map[string]int", handle: "s.seen[r.Method]++" })],
    ["fixed-keys", expressApp({ top: "const seen = {};", handle: "for (const k of ['a', 'b']) seen[k] = id;" })],
    [
      "fixed-keys",
      expressApp({
        top: "const seen = new Map();\nfunction hit(key) { seen.set(key, 1); }",
        handle: "hit('a'); hit('b');",
      }),
    ],
    [
      "fixed-keys",
      expressApp({
        top: "const seen = new Map();\nfor (const u of config.users) seen.set(u.id, u);",
        handle: "seen.get(id);",
      }),
    ],
    ["fixed-keys", { "a.py": "seen = {}\ndef register(name, handler):\n    seen[name] = handler\n" }],
    ["fixed-keys", expressApp({ top: "const seen = new Map();", handle: "if (seen.has(id)) seen.set(id, 2);" })],
    ["fixed-keys", { "a.ts": "const seen = new Map();\nexport function hit(id: 'a' | 'b') { seen.set(id, {}); }" }],
  ])("%s", async (bound, files) => {
    const { findings, survey } = await scanned(files);
    expect(findings).toEqual([]);
    expect(survey.state.map((each) => each.bound)).toEqual([bound]);
  });

  it.each([
    [
      "a local",
      expressApp({ top: "", handle: "const seen = new Set(); req.body.all.forEach((x) => seen.add(x.id));" }),
    ],
    ["an array", goServer({ fields: "ring [8]string\nat int", handle: "s.ring[s.at%8] = id" })],
    ["a ring in a list", expressApp({ top: "const ring = new Array(8); let at = 0;", handle: "ring[at++ % 8] = id;" })],
    ["a record", expressApp({ top: "const last = { id: '' };", handle: "last.id = id; last['at'] = 1;" })],
    [
      "a client",
      expressApp({
        top: "const redis = createClient(); const c = new Memcached();",
        handle: "redis.set(id, 1); c.set(id, 1);",
      }),
    ],
    [
      "an owner that is made for a request",
      expressApp({
        top: "class Tally { by = new Map(); add(id) { this.by.set(id, 1); } }",
        handle: "new Tally().add(id);",
      }),
    ],
    [
      "an owner that goes with its connection",
      goServer({
        fields: "peers map[string]*peer",
        handle: "p := &peer{}\ns.peers[id] = p\ndefer delete(s.peers, id)\np.note(id)",
        more: "type peer struct { log []string }\nfunc (p *peer) note(m string) { p.log = append(p.log, m) }",
      }),
    ],
    [
      "a queue that is drained",
      fastApi({
        top: "jobs = []",
        handle: "jobs.append(1)",
        more: "def run():\n    while True:\n        sleep(1)\n        jobs.pop(0)",
      }),
    ],
  ])("%s", async (_, files) => {
    expect(await found(files)).toEqual([]);
  });
});

it("maps who writes, reads and removes, what enforces the bound, and the gauge", async () => {
  const more = `function sweep() { for (const [k, e] of seen) if (e.expiresAt < Date.now()) seen.delete(k); }
setInterval(sweep, 1000);
export function lookUp(id) { return seen.get(id); }
export function collectMetrics() { gauge.set(seen.size); }`;
  expect(await stateOf(ts(more), "seen")).toMatchObject({
    place: "memory",
    kind: "map",
    lifetime: "process",
    bound: "expiry",
    enforcedBy: { in: "sweep" },
    gauge: { in: "collectMetrics" },
    writers: [{ line: 7 }],
    readers: [{ in: "lookUp" }, { in: "collectMetrics" }],
    removers: [{ in: "sweep" }],
  });
});

describe("what public servers showed", () => {
  const store = (body) => ({
    "a.ts": `export class Store { by = new Map(); ${body} }\nexport const store = new Store();`,
  });

  it.each([
    [
      "a removal when a promise settles",
      store("get(userId) { const p = load().finally(() => { this.by.delete(userId); }); this.by.set(userId, p); }"),
    ],
    [
      "a removal in a handler that others call",
      store(
        "run() { this.note(f()); } note(userId) { this.by.set(userId, []); } handleEvent(e) { this.by.delete(e.id); }",
      ),
    ],
    [
      "a queue that is set to nothing",
      store(
        "queue; post(m) { this.queue.push(m); } batch(f) { if (this.queue) return; this.queue = []; f(); this.queue = undefined; }",
      ),
    ],
    [
      "a helper that many collections share",
      expressApp({
        top: "const names = new Map();\nfunction put(m, k) { m.set(k, 1); }",
        handle: "put(names, 'a'); put(new Map(), id);",
      }),
    ],
    [
      "an object that start-up makes and drops",
      {
        "a.py":
          "class Notes:\n  def __init__(self):\n    self.all = []\n  def record(self, n):\n    self.all.append(n)\ndef main():\n  Notes().record(1)",
      },
    ],
  ])("is quiet about %s", async (_, files) => {
    expect(await found(files)).toEqual([]);
  });

  it("takes a function that a factory returns to run in service", async () => {
    const files = {
      "a.ts":
        "const by = new Map();\nexport function createHook() { return (sessionId) => { by.set(sessionId, []); }; }",
    };
    expect(await found(files)).toEqual(["unbounded-state by"]);
  });

  it("follows a key into the function that builds it", async () => {
    const files = store("see(a) { this.by.set(this.keyOf(a), []); } keyOf(a) { return a.sessionId; }");
    expect(await found(files)).toEqual(["unbounded-state Store.by"]);
  });

  it("takes a sweep that nothing calls as a sign of ever new keys", async () => {
    const files = store(
      "run(a) { this.see(a); } see(key) { this.by.set(key, 1); } cleanup() { for (const k of this.by.keys()) this.by.delete(k); }",
    );
    expect(await found(files)).toEqual(["unbounded-state Store.by"]);
  });

  it("counts a page's state as low", async () => {
    const files = {
      "a.ts":
        "import { observable } from 'mobx';\nconst by = new Map();\nexport function see(userId) { by.set(userId, []); }",
    };
    expect(await found(files)).toEqual(["unbounded-state by (low)"]);
  });
});
