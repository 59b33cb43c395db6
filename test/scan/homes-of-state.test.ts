import { describe, expect, it } from "vitest";
import { found } from "./scanned.js";

describe("state is found", () => {
  it.each([
    [
      "on globalThis",
      {
        "app.ts": `const g = globalThis as any;
g.hits ??= new Map();
export async function POST(req: Request) { const ip = req.headers.get("x-forwarded-for"); g.hits.set(ip, Date.now()); }`,
      },
      ["unbounded-state globalThis.hits"],
    ],
    [
      "on global, by the name that its module gives it",
      {
        "app.js": `if (!global._pending) global._pending = {};
const pending = global._pending;
export function note(connectionId) { pending[connectionId] = 1; }`,
      },
      ["unbounded-state pending"],
    ],
    [
      "where a function named like start-up makes a key for each call",
      {
        "app.ts": `const globalForJobs = globalThis as unknown as { jobs?: Map<string, Job> };
export const jobs = globalForJobs.jobs ?? new Map<string, Job>();
globalForJobs.jobs = jobs;
export function start() { const id = crypto.randomUUID(); jobs.set(id, {}); return id; }`,
      },
      ["unbounded-state jobs"],
    ],
    [
      "in a local that gets its value later",
      {
        "app.ts": `export const Plugin = async (ctx) => {
  let sessionAgents: Map<string, string>;
  try { sessionAgents = new Map(); } catch (e) { throw e; }
  const dirs = new Map<string, string>();
  return { "chat.message": async (input) => { sessionAgents.set(input.sessionID, input.agent); } };
};`,
      },
      ["unbounded-state Plugin.sessionAgents"],
    ],
    [
      "in a plugin's closure",
      {
        "app.ts": `const OhMy: Plugin = async (ctx) => {
  const dirs = new Map<string, string>();
  return { event: async ({ event }) => { dirs.set(event.properties.sessionID, ctx.dir); } };
};
export default OhMy;`,
      },
      ["unbounded-state OhMy.dirs"],
    ],
    [
      "in a record that a closure keeps",
      {
        "app.ts": `export function createQueue(deps: Deps) {
  const state = { results: new Map<string, R>(), n: 0 };
  function finish(jobId: string, r: R) { state.results.set(jobId, r); }
  return { finish };
}`,
      },
      ["unbounded-state state.results"],
    ],
    [
      "in a local of a loop that polls for ever",
      {
        "app.py": `async def poll_forever(client):
    seen = set()
    while True:
        for m in await client.fetch():
            seen.add(m["id"])
        await asyncio.sleep(5)`,
      },
      ["unbounded-state poll_forever.seen"],
    ],
    [
      "in a set of functions that requests make",
      {
        "app.js": `const subscribers = new Set();
app.get("/events", (req, res) => { const send = (x) => res.write(x); subscribers.add(send); });`,
      },
      ["unbounded-state subscribers"],
    ],
    [
      "in the listeners of an emitter",
      {
        "app.js": `import { EventEmitter } from "events";
const bus = new EventEmitter();
app.get("/events", (req, res) => { bus.on("change", (x) => res.write(x)); });`,
      },
      ["unbounded-state bus"],
    ],
    [
      "in each use of a generic map by itself",
      {
        "app.go": `package p
import "sync"
type SyncMap[K comparable, V any] struct { m sync.Map }
func (s *SyncMap[K, V]) Store(k K, v V) { s.m.Store(k, v) }
func (s *SyncMap[K, V]) Delete(k K) { s.m.Delete(k) }
type Server struct { limiters SyncMap[string, int]; conns SyncMap[string, int] }
func (s *Server) Hit(ip string) { s.limiters.Store(ip, 1); s.conns.Store(ip, 1) }
func (s *Server) Bye(ip string) { s.conns.Delete(ip) }`,
      },
      ["unbounded-state Server.limiters"],
    ],
    [
      "in a library's generic set",
      {
        "app.go": `package p
import "k8s.io/apimachinery/pkg/util/sets"
type Controller struct { seen sets.Set[string] }
func (b *Controller) OnAdd(podUID string) { b.seen.Insert(podUID) }`,
      },
      ["unbounded-state Controller.seen"],
    ],
    [
      "in an array of shards",
      {
        "app.go": `package p
type shard struct { m map[string]int }
type Tracker struct { shards [16]*shard }
func (t *Tracker) shardOf(k string) *shard { return t.shards[len(k)%16] }
func (t *Tracker) Record(sessionID string) { t.shardOf(sessionID).m[sessionID]++ }`,
      },
      ["unbounded-state shard.m"],
    ],
    [
      "under a constant key",
      {
        "app.py": `_state = {"jobs": {}, "n": 0}
@app.post("/jobs")
def post():
    _state["jobs"][uuid4().hex] = 1`,
      },
      ["unbounded-state _state"],
    ],
    [
      "in a list that a serving loop adds to",
      {
        "app.py": `class Server:
    def __init__(self):
        self._threads = []
    def serve(self):
        while True:
            conn, _ = self.sock.accept()
            t = threading.Thread(target=self.handle, args=(conn,))
            self._threads.append(t)
    def stop(self):
        for t in self._threads:
            t.join()`,
      },
      ["unbounded-state Server._threads"],
    ],
    [
      "in a singleton that is let go at the end",
      {
        "app.py": `class Pool:
    def __init__(self): self.mapping = {}
    def register(self, session_id): self.mapping[session_id] = 1
_pool = None
def init_pool():
    global _pool
    _pool = Pool()
async def close_session_pool():
    global _pool
    _pool = None`,
      },
      ["unbounded-state Pool.mapping"],
    ],
    [
      "in a module's default function",
      {
        "app.ts": `export default function (api) {
  const pending = new Set<string>();
  api.on("message", (event) => { pending.add(event.sessionId); });
}`,
      },
      ["unbounded-state default.pending"],
    ],
    [
      "under what a watcher finds",
      {
        "app.go": `package p
type LogWatcher struct { offsets map[string]int64 }
func (w *LogWatcher) Note(path string, n int64) { w.offsets[path] = n }`,
      },
      ["unbounded-state LogWatcher.offsets"],
    ],
    [
      "in a type that another platform declares empty",
      {
        "app.go": `package p
type manager struct { stats map[string]int }
func (m *manager) Update(containerID string) { m.stats[containerID] = 1 }
var M = &manager{}`,
        "twin_other.go": `package p
type manager struct{}
func (m *manager) Update(containerID string) {}`,
      },
      ["unbounded-state manager.stats"],
    ],
  ])("%s", async (_, files, expected) => {
    expect(await found(files)).toEqual(expected);
  });
});

describe("nothing is reported", () => {
  it.each([
    [
      "where only an empty constant could keep it",
      {
        "app.ts": `const NONE: Table[] = [];
class Table { rows = new Map(); put(id: string) { this.rows.set(id, 1); } }
export function answer(req, res) { const table = new Table(); table.put(req.body.id); return NONE; }`,
      },
      [],
    ],
    [
      "for a total in a record that is stored whole",
      {
        "app.js": `const state = { creditsTotal: 0, byDay: {} };
export function spend(n) { state.creditsTotal += n; save(); }
function save() { fs.writeFileSync("s.json", JSON.stringify(state)); }
Object.assign(state, JSON.parse(fs.readFileSync("s.json")));`,
      },
      [],
    ],
    [
      "for an index that drops what is gone already",
      {
        "app.js": `const jobs = new Map(), index = new Set();
export function add(jobId) { jobs.set(jobId, {}); index.add(jobId); }
export function evict() {
  for (const id of index) {
    const job = jobs.get(id);
    if (!job) { index.delete(id); continue; }
    jobs.delete(id);
    index.delete(id);
  }
}
setInterval(evict, 9);`,
      },
      [],
    ],
    [
      "where only an interface could keep it",
      {
        "app.ts": `export interface Index { readonly table: Table; covers(id: string): boolean }
class Table { rows = new Map(); put(id: string) { this.rows.set(id, 1); } }
export function answer(req, res) { const table = new Table(); table.put(req.body.id); }`,
      },
      [],
    ],
    [
      "under compiled patterns",
      {
        "app.py": `_cache = {}
def matches(pattern, text):
    if pattern not in _cache:
        _cache[pattern] = re.compile(pattern)`,
      },
      [],
    ],
    [
      "under the keys of the configuration",
      {
        "app.py": `class Tracker:
    def __init__(self, config): self.config = config; self.locks = {}
    def watch(self, camera):
        if self.config.cameras[camera].enabled:
            self.locks[camera] = Lock()`,
      },
      [],
    ],
  ])("%s", async (_, files, expected) => {
    expect(await found(files)).toEqual(expected);
  });
});
