import { expect, it } from "vitest";
import { found } from "./scanned.js";

it.each([
  [
    "a map on globalThis",
    "store",
    "ts",
    `const g = globalThis as any;
const store: Map<string, number> = g.__rl ?? (g.__rl = new Map());
export async function POST(request: Request) { const ip = request.headers.get("x-forwarded-for"); store.set(ip, 1); }`,
  ],
  [
    "a map made with a logical assignment",
    "store",
    "js",
    `const store = globalThis.__rl ||= new Map();
export function limit(ip) { store.set(ip, 1); }`,
  ],
  [
    "the application's state",
    "jobs",
    "py",
    `app = FastAPI()
app.state.jobs = {}
@app.post("/x")
def x(request: Request):
    job_id = uuid4().hex
    app.state.jobs[job_id] = 1`,
  ],
  [
    "functools.cache",
    "lookup",
    "py",
    `@functools.cache
def lookup(user_id):
    return db.get(user_id)
@app.get("/x")
def x(user_id: str):
    return lookup(user_id)`,
  ],
  [
    "a struct with no name",
    "m",
    "go",
    `package a
var visitors = struct { sync.Mutex; m map[string]*rate.Limiter }{m: make(map[string]*rate.Limiter)}
func Limit(next http.Handler) http.Handler { return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { visitors.m[r.RemoteAddr] = nil }) }`,
  ],
  [
    "a Gin middleware",
    "clients",
    "go",
    `package a
func RateLimit(n int) gin.HandlerFunc { clients := map[string]*rate.Limiter{}
 return func(c *gin.Context) { clients[c.ClientIP()] = rate.NewLimiter(1, n) } }`,
  ],
  [
    "an Express middleware",
    "buckets",
    "js",
    `module.exports = function rateLimit(opts) { const buckets = new Map();
 return (req, res, next) => { buckets.set(req.ip, 1); next(); }; };`,
  ],
  [
    "a decorator",
    "hits",
    "py",
    `def rate_limit(n):
    hits = defaultdict(list)
    def deco(f):
        def wrapper(*a):
            hits[request.remote_addr].append(1)
            return f(*a)
        return wrapper
    return deco`,
  ],
  [
    "a Starlette middleware",
    "_hits",
    "py",
    `class RateLimitMiddleware(BaseHTTPMiddleware):
    def __init__(self, app):
        self._hits = defaultdict(deque)
    async def dispatch(self, request, call_next):
        q = self._hits[request.client.host]
        while q and q[0] < time.time() - 60:
            q.popleft()
        q.append(time.time())`,
  ],
  [
    "a sliding window",
    "_hits",
    "py",
    `class Limiter:
    def __init__(self):
        self._hits = {}
    def allow(self, key):
        now = time.time()
        self._hits[key] = [t for t in self._hits.get(key, []) if now - t < 60] + [now]`,
  ],
  [
    "a limiter for each key",
    "limiters",
    "go",
    `package a
type Limiter struct { limiters map[string]*rate.Limiter }
func NewLimiter() *Limiter { return &Limiter{limiters: map[string]*rate.Limiter{}} }
func (l *Limiter) Allow(key string) bool { x, ok := l.limiters[key]; if !ok { x = rate.NewLimiter(1, 1); l.limiters[key] = x }; return x.Allow() }`,
  ],
  [
    "a lock for each key",
    "locks",
    "ts",
    `const locks = new Map<string, Promise<void>>();
export function withLock(key: string, f) { const prev = locks.get(key) ?? Promise.resolve(); const next = prev.then(f); locks.set(key, next); return next; }`,
  ],
  [
    "a memo in a service",
    "cache",
    "ts",
    `@Injectable()
export class GeoService { private readonly cache: Record<string, Geo> = {};
 async find(ip: string) { return (this.cache[ip] ??= await fetchGeo(ip)); } }`,
  ],
  [
    "tasks that a hook starts",
    "_tasks",
    "py",
    `class Bot:
    def __init__(self):
        self._tasks = []
    async def on_message(self, m):
        self._tasks.append(asyncio.create_task(self.work(m)))`,
  ],
  [
    "a timer that fires",
    "timers",
    "ts",
    `export class Scheduler { private timers = new Map<string, Timeout>();
 schedule(jobId: string) { this.timers.set(jobId, setTimeout(() => run(jobId), 9)); }
 cancel(jobId: string) { clearTimeout(this.timers.get(jobId)); this.timers.delete(jobId); } }
const s = new Scheduler();
app.post("/a", (req, res) => s.schedule(req.body.id));
app.post("/b", (req, res) => s.cancel(req.body.id));`,
  ],
  [
    "a gRPC method",
    "jobs",
    "go",
    `package a
type Server struct { jobs map[string]*Job }
func (s *Server) Submit(ctx context.Context, in *pb.Req) (*pb.Res, error) { j := &Job{ID: uuid.NewString()}; s.jobs[j.ID] = j; return nil, nil }
type Job struct { ID string }
`,
  ],
  [
    "rooms that are left empty",
    "subs",
    "ts",
    `export class Hub { subs = new Map<string, Set<WebSocket>>();
 join(roomId: string, ws) { if (!this.subs.has(roomId)) this.subs.set(roomId, new Set()); this.subs.get(roomId)!.add(ws); }
 leave(roomId: string, ws) { this.subs.get(roomId)?.delete(ws); } }`,
  ],
  [
    "a generic cache that never sweeps",
    "items",
    "go",
    `package a
type Cache[K comparable, V any] struct { items map[K]item[V] }
type item[V any] struct { v V; exp time.Time }
func New[K comparable, V any]() *Cache[K, V] { return &Cache[K, V]{} }
func (c *Cache[K, V]) Set(k K, v V) { c.items[k] = item[V]{v, time.Now().Add(9)} }
func (c *Cache[K, V]) Get(k K) (V, bool) { it, ok := c.items[k]; if !ok || time.Now().After(it.exp) { return it.v, false }; return it.v, true }`,
  ],
  [
    "a dict that never sweeps",
    "_cache",
    "py",
    `_cache = {}
def get(key):
    hit = _cache.get(key)
    if hit and time.time() - hit[0] < TTL:
        return hit[1]
    v = fetch(key)
    _cache[key] = (time.time(), v)`,
  ],
  [
    "an index under another key",
    "byUser",
    "go",
    `package a
type Store struct { sessions map[string]*Session; byUser map[string][]string }
type Session struct { ID, UserID string; Exp time.Time }
func NewStore() *Store { s := &Store{}; go s.janitor(); return s }
func (s *Store) Add(x *Session) { s.sessions[x.ID] = x; s.byUser[x.UserID] = append(s.byUser[x.UserID], x.ID) }
func (s *Store) Remove(id string) { x := s.sessions[id]; delete(s.sessions, id); delete(s.byUser, x.UserID) }
func (s *Store) janitor() { for range time.Tick(9) { for id, x := range s.sessions { if time.Now().After(x.Exp) { delete(s.sessions, id) } } } }`,
  ],
  [
    "tags of a capped cache",
    "_by_tag",
    "py",
    `class Cache:
    def __init__(self):
        self._data = OrderedDict()
        self._by_tag = defaultdict(set)
    def put(self, key, tag, v):
        self._data[key] = v
        self._by_tag[tag].add(key)
        if len(self._data) > 100:
            self._data.popitem(last=False)
    def invalidate(self, tag):
        for key in self._by_tag.pop(tag, ()):
            self._data.pop(key, None)`,
  ],
  [
    "a map beside an LRU cache",
    "stamps",
    "ts",
    `const cache = new LRUCache({ max: 10 });
const stamps = new Map<string, number>();
export function put(key: string, v) { cache.set(key, v); stamps.set(key, Date.now()); }
export function del(key: string) { cache.delete(key); stamps.delete(key); }`,
  ],
  [
    "locks beside a TTL cache",
    "_locks",
    "py",
    `_cache = TTLCache(10, 10)
_locks = {}
async def get(key):
    async with _locks.setdefault(key, asyncio.Lock()):
        _cache[key] = 1`,
  ],
  [
    "a close handler that forgets one",
    "names",
    "ts",
    `const sockets = new Map(); const names = new Map();
wss.on("connection", (ws) => { const id = randomUUID(); sockets.set(id, ws); names.set(id, "x");
 ws.on("close", () => { sockets.delete(id); }); });`,
  ],
  [
    "a loop that ends only by failing",
    "active",
    "py",
    `active = {}
@app.websocket("/ws")
async def ws(websocket: WebSocket, client_id: str):
    active[client_id] = websocket
    while True:
        await websocket.receive_text()
    del active[client_id]`,
  ],
  [
    "an await before the removal",
    "inflight",
    "ts",
    `const inflight = new Map();
app.post("/a", async (req, res) => { const requestId = req.body.id;
 inflight.set(requestId, 1);
 const out = await work(req);
 inflight.delete(requestId);
 res.json(out); });`,
  ],
  [
    "an early return before the removal",
    "pending",
    "go",
    `package a
type Manager struct { pending map[string]int }
func (m *Manager) ServeHTTP(w http.ResponseWriter, r *http.Request) { reqID := uuid.NewString()
 m.pending[reqID] = 1
 if err := send(r); err != nil {
  return
 }
 delete(m.pending, reqID) }`,
  ],
  [
    "a polling loop",
    "heap",
    "py",
    `class Scheduler:
    def __init__(self):
        self.history = []
        self.heap = {}
    async def run(self):
        while True:
            await asyncio.sleep(1)
            for e in await self.poll():
                self.heap[e["id"]] = e`,
  ],
  [
    "results of goroutines",
    "results",
    "go",
    `package a
var results sync.Map
func handle(w http.ResponseWriter, r *http.Request) { go func() { results.Store(uuid.New().String(), 1) }() }`,
  ],
  [
    "a consumer",
    "processed",
    "ts",
    `export class Consumer { #processed = new Set<string>();
 async start() { await this.c.run({ eachMessage: async ({ message }) => { this.#processed.add(message.key.toString()); } }); } }`,
  ],
  [
    "a static map that constructors fill",
    "instances",
    "ts",
    `export class Session { static instances: Record<string, Session> = {}; constructor(public id: string) { Session.instances[id] = this; } }
app.post("/a", (req, res) => new Session(req.body.sessionId));`,
  ],
  [
    "a class's dict that constructors fill",
    "_all",
    "py",
    `class Job:
    _all = {}
    def __init__(self, job_id):
        self.id = job_id
        Job._all[job_id] = self
@app.post("/a")
def a(job_id: str):
    Job(job_id)`,
  ],
  [
    "a library's concurrent map",
    "data",
    "go",
    `package a
type Registry struct { data *xsync.MapOf[string, int] }
func NewRegistry() *Registry { return &Registry{data: xsync.NewMapOf[string, int]()} }
func (r *Registry) Seen(sessionID string) { r.data.Store(sessionID, 1) }`,
  ],
  [
    "a keyed mutex",
    "m",
    "go",
    `package a
type KeyedMutex struct { m map[string]*sync.Mutex }
func (k *KeyedMutex) Lock(name string) { if k.m[name] == nil { k.m[name] = &sync.Mutex{} }; k.m[name].Lock() }
var locks = &KeyedMutex{}
func handle(w http.ResponseWriter, r *http.Request) { locks.Lock(r.FormValue("order_id")) }`,
  ],
  [
    "a map behind a getter",
    "cache",
    "ts",
    `let cache: Map<string, string> | null = null;
function getCache() { if (!cache) cache = new Map(); return cache; }
export function remember(userId: string) { getCache().set(userId, "a"); }`,
  ],
  [
    "a destructured field",
    "sessions",
    "ts",
    `const state = { sessions: new Map(), n: 0 };
export function onStart({ sessionID }: Input) { const { sessions } = state; sessions.set(sessionID, {}); }`,
  ],
  [
    "a bot's conversations",
    "conversations",
    "py",
    `conversations = {}
@bot.message_handler(func=lambda m: True)
def reply(message):
    conversations.setdefault(message.chat.id, []).append(message.text)`,
  ],
  [
    "a counter for each path",
    "stats",
    "py",
    `class Metrics:
    def __init__(self):
        self.stats = Counter()
    def hit(self, path):
        self.stats[path] += 1
metrics = Metrics()
@app.middleware("http")
async def m(request, call_next):
    metrics.hit(request.url.path)`,
  ],
  [
    "a list in a record",
    "durations",
    "js",
    `const metrics = { durations: [] };
app.use((req, res, next) => { res.on("finish", () => { metrics.durations.push(Date.now()); }); next(); });`,
  ],
  [
    "a list beside a swept set",
    "order",
    "go",
    `package a
type Dedup struct { seen map[string]bool; order []string }
func NewDedup() *Dedup { d := &Dedup{}; go d.loop(); return d }
func (d *Dedup) Add(msgID string) { d.seen[msgID] = true; d.order = append(d.order, msgID) }
func (d *Dedup) loop() { for range time.Tick(9) { for id := range d.seen { delete(d.seen, id) } } }`,
  ],
])("reports %s", async (_, name, extension, code) => {
  const wanted = new RegExp(`^(unbounded-state|eviction-leak) (.*\\W)?${name}(\\.cache)?$`);
  expect(await found({ [`a.${extension}`]: code })).toContainEqual(expect.stringMatching(wanted));
});
