import { expect, it } from "vitest";
import { found } from "./scanned.js";

it.each([
  [
    "a splice of everything",
    "buf",
    "ts",
    `export class UsageWriter { private buf: Row[] = []; constructor(private prisma: PrismaClient) { setInterval(() => void this.flush(), 1000); }
 add(r: Row) { this.buf.push(r); }
 async flush() { const batch = this.buf.splice(0, this.buf.length);
  try { await this.prisma.usage.createMany({ data: batch }); } catch (err) { logger.error(err); } } }`,
  ],
  [
    "a splice of a part",
    "buf",
    "ts",
    `export class Writer { private buf: Row[] = [];
 add(r: Row) { this.buf.push(r); }
 async flush() { const batch = this.buf.splice(0, 100);
  try { await supabase.from("events").insert(batch); } catch (err) { logger.error(err); } } }`,
  ],
  [
    "a map that is copied and cleared",
    "pending",
    "ts",
    `const pending = new Map<string, number>();
export function track(id: string, n: number) { pending.set(id, (pending.get(id) ?? 0) + n); }
async function flush() { const entries = [...pending.entries()];
 pending.clear();
 for (const [id, n] of entries) {
  await redis.incrby(id, n).catch((e) => console.warn(e)); } }
setInterval(flush, 1000);`,
  ],
  [
    "a swap by tuple",
    "_buf",
    "py",
    `class Sink:
    def __init__(self, engine):
        self._buf = []
        self.engine = engine
    def add(self, row):
        self._buf.append(row)
    async def flush(self):
        async with self._lock:
            batch, self._buf = self._buf, []
        try:
            async with SessionLocal() as s:
                s.add_all(batch)
                await s.commit()
        except Exception:
            logger.exception("flush failed")`,
  ],
  [
    "a loop that pops into a batch",
    "_buf",
    "py",
    `class Sink:
    def __init__(self):
        self._buf = deque()
    def add(self, row):
        self._buf.append(row)
    def flush(self):
        batch = []
        while self._buf:
            batch.append(self._buf.popleft())
        try:
            Event.objects.bulk_create(batch)
        except Exception:
            logger.exception("flush failed")`,
  ],
  [
    "a file that is appended to",
    "_buf",
    "py",
    `class Sink:
    def __init__(self, path):
        self._buf = []
    def add(self, row):
        self._buf.append(row)
    def flush(self):
        batch = list(self._buf)
        self._buf.clear()
        try:
            with open(self.path, "a") as f:
                for row in batch:
                    f.write(json.dumps(row))
        except OSError:
            pass`,
  ],
  [
    "an atomic swap",
    "bytes",
    "go",
    `package a
type Meter struct { bytes atomic.Int64; db *sql.DB }
func NewMeter() *Meter { m := &Meter{}; go m.loop(); return m }
func (m *Meter) Add(n int64) { m.bytes.Add(n) }
func (m *Meter) loop() { for range time.Tick(9) {
 n := m.bytes.Swap(0)
 if _, err := m.db.Exec("UPDATE t SET b = b + ?", n); err != nil { log.Print(err) } } }`,
  ],
  [
    "a failure that the callee only logs",
    "buffer",
    "go",
    `package a
type Store struct { buffer []Point; db *sql.DB }
func NewStore() *Store { return &Store{} }
func (s *Store) Write(p Point) { s.buffer = append(s.buffer, p); if len(s.buffer) > 100 { s.flushLocked() } }
func (s *Store) flushLocked() {
 toWrite := make([]Point, len(s.buffer))
 copy(toWrite, s.buffer)
 s.buffer = s.buffer[:0]
 s.writeBatch(toWrite) }
func (s *Store) writeBatch(ps []Point) {
 tx, err := s.db.Begin()
 if err != nil { log.Print(err); return }
 for _, p := range ps { tx.Exec("INSERT INTO m (a) VALUES (?)", p) }
 if err := tx.Commit(); err != nil { log.Print(err) } }`,
  ],
  [
    "a worker's own batch",
    "batch",
    "go",
    `package a
func (w *Worker) run() {
 batch := make([]Row, 0, 100)
 flush := func() {
  if err := w.db.Create(&batch).Error; err != nil { log.Print(err) }
  batch = batch[:0] }
 for { select { case r := <-w.ch: batch = append(batch, r)
 case <-w.t.C: flush() } } }
type Worker struct { db *gorm.DB }
func NewWorker() *Worker { w := &Worker{}; go w.run(); return w }`,
  ],
  [
    "a failure that is logged in a loop",
    "deltas",
    "go",
    `package a
type Counter struct { deltas map[int]int64; repo Repo }
type Repo interface { AddUsage(ctx context.Context, id int, n int64) error }
func NewCounter() *Counter { return &Counter{} }
func (c *Counter) Add(id int, n int64) { c.deltas[id] += n }
func (c *Counter) Flush(ctx context.Context) error {
 d := c.deltas
 c.deltas = make(map[int]int64)
 for id, n := range d {
  if err := c.repo.AddUsage(ctx, id, n); err != nil { log.Print(err); continue } }
 return nil }`,
  ],
  [
    "a total of money",
    "totalCost",
    "ts",
    `export class CostTracker { private totalCost = 0; record(c: number) { this.totalCost += c; } summary() { return { total: this.totalCost }; } }`,
  ],
  [
    "a quota with a literal limit",
    "usage",
    "py",
    `usage = defaultdict(int)
@app.post("/x")
def x(user_id: str):
    if usage[user_id] >= 100:
        raise HTTPException(429)
    usage[user_id] += 1`,
  ],
  [
    "a day's spending in a record",
    "dailySpend",
    "ts",
    `const state = { dailySpend: 0, day: "" };
export function record(c: number) { if (today() !== state.day) { state.day = today(); state.dailySpend = 0; } state.dailySpend += c; }
export function over() { return state.dailySpend > LIMIT; }`,
  ],
  [
    "a quota for each key",
    "Used",
    "go",
    `package a
type quota struct { Used int64; Limit int64 }
type QuotaManager struct { by map[string]*quota }
func NewQuotaManager() *QuotaManager { return &QuotaManager{} }
func (m *QuotaManager) Consume(key string, n int64) bool { q := m.by[key]; if q == nil { q = &quota{}; m.by[key] = q }; if q.Used+n > q.Limit { return false }; q.Used += n; return true }`,
  ],
  [
    "revoked tokens",
    "revoked",
    "ts",
    `const revoked = new Set<string>();
app.post("/logout", (req, res) => { revoked.add(req.token); });
export function ok(t) { return !revoked.has(t); }`,
  ],
  [
    "a budget",
    "total_spent",
    "py",
    `class Budget:
    def __init__(self, limit):
        self.total_spent = 0.0
    def record(self, c):
        self.total_spent += c
    def ok(self):
        return self.total_spent < self.limit`,
  ],
  [
    "a Django column",
    "view_count",
    "py",
    `class Post(models.Model):
    title = models.CharField()
    view_count = models.IntegerField(default=0)
def make(t):
    Post.objects.create(title=t)
def show(p):
    return p.view_count`,
  ],
  [
    "a GORM column",
    "LastUsedAt",
    "go",
    `package a
import "gorm.io/gorm"
type Key struct { gorm.Model; Name string; LastUsedAt *time.Time }
func Make(db *gorm.DB, n string) { db.Create(&Key{Name: n}) }
func List(db *gorm.DB) { var ks []Key; db.Find(&ks); for _, k := range ks { fmt.Print(k.LastUsedAt) } }`,
  ],
  [
    "a Drizzle column",
    "viewCount",
    "ts",
    `export const posts = pgTable("posts", { id: serial("id"), title: text("title"), viewCount: integer("view_count").default(0) });
export async function make(title) { await db.insert(posts).values({ title }); }
export async function top() { return db.select().from(posts).orderBy(desc(posts.viewCount)); }`,
  ],
  [
    "a column read through SELECT *",
    "hit_count",
    "js",
    `db.exec(\`CREATE TABLE IF NOT EXISTS links (id INTEGER PRIMARY KEY, url TEXT, hit_count INTEGER DEFAULT 0)\`);
export function add(url) { db.prepare("INSERT INTO links (url) VALUES (?)").run(url); }
export function all() { return db.prepare("SELECT * FROM links").all().map((r) => r.hit_count); }`,
  ],
])("reports %s", async (_, name, extension, code) => {
  const wanted = new RegExp(`^(phantom-state|silent-reset|unwritten-table) (.*\\W)?${name}(\\.cache)?$`);
  expect(await found({ [`a.${extension}`]: code })).toContainEqual(expect.stringMatching(wanted));
});

it("takes a running total to be meant to last only in code about usage or billing", async () => {
  const code = "let totalTokens = 0;\nexport function note(n) { totalTokens += n; }";
  expect(await found({ "usage/note.ts": code })).toEqual(["phantom-state totalTokens"]);
  expect(await found({ "metrics/note.ts": code })).toEqual([]);
});
