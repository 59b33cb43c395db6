import { describe, expect, it } from "vitest";
import { found } from "./scanned.js";

describe("what is no bound", () => {
  it.each([
    [
      "cancelling, where finished jobs stay",
      {
        "app.ts": `export class TaskManager { private tasks = new Map<string, Task>();
  launch(input) { const task = { id: randomUUID(), status: "running" }; this.tasks.set(task.id, task); run(task).then(() => this.complete(task.id)); }
  complete(id: string) { const t = this.tasks.get(id); t.status = "completed"; }
  cancel(id: string) { this.tasks.delete(id); } }`,
      },
      ["unbounded-state TaskManager.tasks"],
    ],
    [
      "a removal in a catch",
      {
        "app.ts": `const inflight = new Map<string, Promise<string>>();
export function load(url: string) {
  let p = inflight.get(url);
  if (!p) {
    p = fetch(url).then((r) => r.text());
    p.catch(() => inflight.delete(url));
    inflight.set(url, p);
  }
  return p;
}`,
      },
      ["unbounded-state inflight"],
    ],
    [
      "a removal under an error",
      {
        "app.go": `package p
type Manager struct { streams map[string]*Stream }
func (m *Manager) Open(requestID string) error {
  s := &Stream{}
  m.streams[requestID] = s
  if err := s.Dial(); err != nil {
    delete(m.streams, requestID)
    return err
  }
  return nil
}`,
      },
      ["unbounded-state Manager.streams"],
    ],
    [
      "a removal when the answer comes",
      {
        "app.py": `class Tracker:
    def __init__(self): self._calls = {}
    def before(self, call_id): self._calls[call_id] = time.time()
    def after(self, call_id):
        began = self._calls.get(call_id)
        del self._calls[call_id]
        return began
tracker = Tracker()`,
      },
      ["unbounded-state Tracker._calls"],
    ],
    [
      "a logout, where entries expire",
      {
        "app.go": `package p
type Store struct {
  sessions map[string]*Session
}
func (s *Store) Create(user string) string {
  token := randomToken()
  s.sessions[token] = &Session{Expires: time.Now().Add(time.Hour)}
  return token
}
func (s *Store) Valid(token string) bool {
  e, ok := s.sessions[token]
  return ok && time.Now().Before(e.Expires)
}
func (s *Store) Logout(token string) {
  delete(s.sessions, token)
}`,
      },
      ["unbounded-state Store.sessions"],
    ],
    [
      "a removal beside a sibling that also expires",
      {
        "app.ts": `export class SessionStore {
  private sessions = new Map<string, S>();
  private meta = new Map<string, M>();
  constructor() { setInterval(() => this.sweep(), 1000); }
  open(id: string) { this.sessions.set(id, make()); }
  touch(sessionId: string) { this.meta.set(sessionId, { at: Date.now() }); }
  close(id: string) {
    this.sessions.delete(id);
    this.meta.delete(id);
  }
  private sweep() {
    for (const [id, s] of this.sessions) {
      if (Date.now() - s.at > TTL) this.sessions.delete(id);
    }
  }
}`,
      },
      ["eviction-leak SessionStore.meta"],
    ],
    [
      "a removal beside a sibling that is also capped",
      {
        "app.py": `class SessionManager:
    def __init__(self):
        self._sessions = OrderedDict()
        self._locks = {}
    def lock(self, key):
        return self._locks.setdefault(key, asyncio.Lock())
    def put(self, key, s):
        self._sessions[key] = s
        while len(self._sessions) > 100:
            self._sessions.popitem(last=False)
    def delete(self, key):
        self._sessions.pop(key, None)
        self._locks.pop(key, None)`,
      },
      ["eviction-leak SessionManager._locks"],
    ],
  ])("%s", async (_, files, expected) => {
    expect(await found(files)).toEqual(expected);
  });
});

describe("what is a bound", () => {
  it.each([
    [
      "a removal that finishing schedules",
      {
        "app.ts": `export class Manager {
  private tasks = new Map<string, Task>();
  launch() { const task = { id: randomUUID() }; this.tasks.set(task.id, task); }
  complete(id: string) {
    const t = this.tasks.get(id);
    t.status = "completed";
    this.scheduleRemoval(id);
  }
  private scheduleRemoval(id) { setTimeout(() => this.remove(id), 1000); }
  remove(id: string) { this.tasks.delete(id); }
}`,
      },
      [],
    ],
    [
      "a sweep through the third parameter of forEach",
      {
        "app.ts": `export class Limiter { private hits = new Map<string, number>(); private timer;
  constructor() { this.timer = setInterval(this.sweep.bind(this), 1000); }
  hit(ip: string) { this.hits.set(ip, Date.now()); }
  private sweep() { this.hits.forEach((v, k, m) => { if (v < Date.now() - 10) m.delete(k); }); } }`,
      },
      [],
    ],
    [
      "a removal from each of a list of maps",
      {
        "app.ts": `const a = new Map(), b = new Set();
export function note(sessionId) { a.set(sessionId, 1); b.add(sessionId); }
export function onSessionDeleted(sessionId) { [a, b].forEach((m) => m.delete(sessionId)); }`,
      },
      [],
    ],
    [
      "a listener that is taken off",
      {
        "app.js": `import { EventEmitter } from "events";
const bus = new EventEmitter();
app.get("/events", (req, res) => { const f = (x) => res.write(x); bus.on("change", f); req.on("close", () => bus.off("change", f)); });`,
      },
      [],
    ],
    [
      "a count of the entries",
      {
        "app.go": `package p
type S struct { cache sync.Map; n atomic.Int64 }
func (s *S) Put(sessionID string) {
  if s.n.Load() >= maxEntries { return }
  s.cache.Store(sessionID, 1)
  s.n.Add(1)
}`,
      },
      [],
    ],
    [
      "one key for all that come too late",
      {
        "app.go": `package p
type S struct { byPath map[string]int }
func (s *S) ServeHTTP(w http.ResponseWriter, r *http.Request) {
  key := r.URL.Path
  if _, ok := s.byPath[key]; !ok && len(s.byPath) >= maxPaths {
    key = "other"
  }
  s.byPath[key]++
}`,
      },
      [],
    ],
    [
      "a helper that says that it is full",
      {
        "app.go": `package p
type S struct { hits map[string]int; max int }
func (s *S) full() bool { return len(s.hits) >= s.max }
func (s *S) Hit(ip string) {
  if s.full() { return }
  s.hits[ip]++
}`,
      },
      [],
    ],
    [
      "a queue of the keys in their order",
      {
        "app.go": `package p
type View struct { byHeight map[int]string; headers map[string]int; order []string }
func (v *View) Add(n int, hash string) { v.byHeight[n] = hash; v.headers[hash] = n; v.order = append(v.order, hash); v.evict(n) }
func (v *View) evict(tip int) {
  for k := range v.byHeight { if k < tip-10 { delete(v.byHeight, k) } }
  for len(v.order) > 10 {
    h := v.order[0]
    v.order = v.order[1:]
    delete(v.headers, h)
  }
}`,
      },
      [],
    ],
  ])("%s", async (_, files, expected) => {
    expect(await found(files)).toEqual(expected);
  });
});
