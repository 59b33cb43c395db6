import { describe, expect, it } from "vitest";
import { found } from "./scanned.js";

describe("a batch is lost", () => {
  it.each([
    [
      "where its writes only settle",
      {
        "app.ts": `export class UsageBuffer { private pending = new Map<string, number>();
  constructor(private repo: UsageRepo) { setInterval(() => void this.flush(), 1000); }
  add(k: string, n: number) { this.pending.set(k, (this.pending.get(k) ?? 0) + n); }
  async flush() { const entries = [...this.pending.entries()]; this.pending.clear(); await Promise.allSettled(entries.map(([k, n]) => this.repo.increment(k, n))); } }`,
      },
      ["silent-reset UsageBuffer.pending"],
    ],
    [
      "where the error is left unread",
      {
        "app.go": `package p
type Batcher struct { pending map[int]int64; store Store }
func (b *Batcher) Add(id int, n int64) { b.pending[id] += n }
func (b *Batcher) Flush() { p := b.pending; b.pending = make(map[int]int64); for id, n := range p { _ = b.store.IncrementUsage(id, n) } }`,
      },
      ["silent-reset Batcher.pending"],
    ],
    [
      "in a worker's loop",
      {
        "app.go": `package p
import ("database/sql"; "log"; "time")
func (w *Worker) Run() { batch := make([]Log, 0, 100); t := time.NewTicker(time.Second)
  for { select { case l := <-w.ch: batch = append(batch, l)
   case <-t.C: if err := w.store.BatchInsertLogs(batch); err != nil { log.Print(err) }; batch = batch[:0] } } }`,
      },
      ["silent-reset Run.batch"],
    ],
    [
      "where it only says what to write",
      {
        "app.go": `package p
var dirty = map[int]struct{}{}
var cache = map[int]Stat{}
func Update(id int) { dirty[id] = struct{}{} }
func SaveDB() error { ids := make([]int, 0); for id := range dirty { ids = append(ids, id) }; dirty = make(map[int]struct{})
  for _, id := range ids { s := cache[id]; if err := db.Save(&s).Error; err != nil { return err } }; return nil }
func Task() { if err := SaveDB(); err != nil { log.Print(err) } }`,
      },
      ["silent-reset dirty"],
    ],
    [
      "one entry at a time",
      {
        "app.ts": `const counts = new Map<string, number>();
export function hit(id: string) { counts.set(id, (counts.get(id) ?? 0) + 1); }
export async function flush() { for (const [id, n] of counts) { counts.delete(id); try { await db.update(keys).set({ n }); } catch (e) { log(e); } } }`,
      },
      ["silent-reset counts"],
    ],
    [
      "in a thread",
      {
        "app.py": `class Metrics:
    def __init__(self): self._buf = deque()
    def add(self, e): self._buf.append(e)
    async def _flush(self):
        rows = list(self._buf)
        self._buf.clear()
        await asyncio.to_thread(self._write, rows)
    def _write(self, rows):
        try:
            with fresh_db_session() as db:
                db.bulk_insert_mappings(M, rows)
        except Exception as e:
            logger.error(e)
    async def flush(self): await self._flush()`,
      },
      ["silent-reset Metrics._buf"],
    ],
    [
      "where the failure is suppressed",
      {
        "app.py": `class Usage:
    def __init__(self): self._counts = defaultdict(int)
    def hit(self, k): self._counts[k] += 1
    async def _flush(self):
        snapshot = dict(self._counts)
        self._counts.clear()
        async with self.session_factory() as s:
            for k, n in snapshot.items():
                await s.execute(update(Key).where(Key.id == k).values(n=Key.n + n))
            await s.commit()
    async def run(self):
        while True:
            await asyncio.sleep(5)
            with contextlib.suppress(Exception):
                await self._flush()`,
      },
      ["silent-reset Usage._counts"],
    ],
    [
      "where it is passed on without a name",
      {
        "app.go": `package p
type Traffic struct { pending map[string]*Delta; repo Repo }
type Repo interface { AddTraffic(m map[string]*Delta) error }
func (t *Traffic) Note(id string) { t.pending[id] = &Delta{} }
func (t *Traffic) drain() map[string]*Delta {
  out := t.pending
  t.pending = map[string]*Delta{}
  return out
}
func (t *Traffic) Flush() {
  if err := t.repo.AddTraffic(t.drain()); err != nil {
    log.Print(err)
  }
}`,
      },
      ["silent-reset Traffic.pending"],
    ],
    [
      "unless a deferred function puts it back",
      {
        "app.go": `package p
type L struct { buf []Entry; db *sql.DB }
func (l *L) Add(e Entry) { l.buf = append(l.buf, e) }
func (l *L) Flush() { batch := l.buf; l.buf = nil; ok := false; defer func() { if !ok { l.buf = append(batch, l.buf...) } }(); if _, err := l.db.Exec("INSERT INTO l VALUES (?)", batch); err != nil { log.Print(err); return }; ok = true }`,
      },
      [],
    ],
  ])("%s", async (_, files, expected) => {
    expect(await found(files)).toEqual(expected);
  });
});

describe("a restart loses", () => {
  it.each([
    [
      "what an operator has decided",
      {
        "app.go": `package p
import ("net/http"; "database/sql")
type Selector struct { disabled map[string]bool }
type Server struct { db *sql.DB; sel *Selector }
func (s *Selector) Disable(url string) { s.disabled[url] = true }
func (s *Selector) Enable(url string) { delete(s.disabled, url) }
func (s *Server) HandleDisable(w http.ResponseWriter, r *http.Request) { s.sel.Disable(r.FormValue("url")) }
func (s *Server) HandleAdd(w http.ResponseWriter, r *http.Request) { s.db.Exec("INSERT INTO urls (a) VALUES (1)") }`,
      },
      ["phantom-state Selector.disabled"],
    ],
    [
      "a start that is popped to be subtracted",
      {
        "app.py": `class Tracker:
    def __init__(self): self._start_bytes = {}
    def begin(self, job_id, n): self._start_bytes[job_id] = n
    async def end(self, job_id, n):
        used = n - self._start_bytes.pop(job_id, 0)
        await db.execute("UPDATE jobs SET used = ?", used)
tracker = Tracker()`,
      },
      ["phantom-state Tracker._start_bytes"],
    ],
    [
      "the usage of each key",
      {
        "app.js": `const usageStats = new Map();
export function track(apiKey, tokens) {
  const s = usageStats.get(apiKey) || { requests: 0, tokens: 0 };
  s.requests++;
  s.tokens += tokens;
  usageStats.set(apiKey, s);
}
app.get("/usage", (req, res) => res.json([...usageStats]));`,
      },
      ["phantom-state usageStats", "unbounded-state usageStats (low)"],
    ],
    [
      "a day's count",
      {
        "app.py": `_daily_counts: dict[str, tuple[date, int]] = {}
def allow(user_id):
    day, n = _daily_counts.get(user_id, (date.today(), 0))
    if n >= DAILY_LIMIT: return False
    _daily_counts[user_id] = (day, n + 1)
    return True`,
      },
      ["unbounded-state _daily_counts", "phantom-state _daily_counts"],
    ],
    [
      "a list of costs",
      {
        "app.py": `class CostTracker:
    def __init__(self, budget): self._costs = []; self.budget = budget
    def record(self, c): self._costs.append((datetime.now(), c))
    def check_budget(self): return sum(c for t, c in self._costs) < self.budget`,
      },
      ["unbounded-state CostTracker._costs", "phantom-state CostTracker._costs"],
    ],
  ])("%s", async (_, files, expected) => {
    expect(await found(files)).toEqual(expected);
  });
});

describe("nothing writes", () => {
  it.each([
    [
      "a table whose writer is never called",
      {
        "app.ts": `db.exec(\`CREATE TABLE token_usage (id INTEGER PRIMARY KEY, n INT); CREATE TABLE logs (id INT)\`);
export function recordTokens(n) { db.prepare("INSERT INTO token_usage (n) VALUES (?)").run(n); }
export function log(n) { db.prepare("INSERT INTO logs (id) VALUES (?)").run(n); }
export function totals() { return db.prepare("SELECT sum(n) FROM token_usage").get(); }
app.get("/x", (req, res) => { log(1); res.json(totals()); });
app.listen(80);`,
      },
      ["unwritten-table token_usage"],
    ],
    [
      "a column whose writer is never called",
      {
        "app.ts": `db.exec(\`CREATE TABLE cache (key TEXT PRIMARY KEY, value TEXT, hit_count INTEGER DEFAULT 0)\`);
export function put(k, v) { db.prepare("INSERT OR REPLACE INTO cache (key, value) VALUES (?, ?)").run(k, v); }
export function bump(k) { db.prepare("UPDATE cache SET hit_count = hit_count + 1 WHERE key = ?").run(k); }
export function stats() { return db.prepare("SELECT SUM(hit_count) FROM cache").get(); }
app.get("/x", (req, res) => { put(1, 2); res.json(stats()); });`,
      },
      ["unwritten-table cache.hit_count"],
    ],
    [
      "a column that is only an annotation",
      {
        "app.py": `class User(Base):
    __tablename__ = "users"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    last_login_at: Mapped[datetime | None]
class UserOut(BaseModel):
    name: str
    last_login_at: datetime | None
    model_config = ConfigDict(from_attributes=True)
def add(db, n): db.add(User(name=n))
def show(db): return [UserOut(name=u.name, last_login_at=u.last_login_at) for u in db.scalars(select(User))]`,
      },
      ["unwritten-table User.last_login_at"],
    ],
    [
      "but a serializer",
      {
        "app.py": `class Rule(models.Model):
    name = models.CharField(max_length=10)
class Log(models.Model):
    name = models.CharField(max_length=10)
class RuleSerializer(ModelSerializer):
    class Meta:
        model = Rule
def rules(): Log.objects.create(name="a"); return Rule.objects.all()`,
      },
      [],
    ],
    [
      "a column that SQL only starts at zero",
      {
        "app.py": `def init(c): c.execute("CREATE TABLE skills (id TEXT PRIMARY KEY, name TEXT, use_count INTEGER DEFAULT 0)")
def add(c, i, n): c.execute("INSERT INTO skills (id, name, use_count) VALUES (?, ?, 0)", (i, n))
def top(c): return c.execute("SELECT name FROM skills ORDER BY use_count DESC")`,
      },
      ["unwritten-table skills.use_count"],
    ],
    [
      "a column that a model only starts at zero",
      {
        "app.py": `class Model(Base):
    __tablename__ = "models"
    id = Column(Integer, primary_key=True)
    name = Column(String)
    download_count = Column(Integer, default=0)
def add(db, n): db.add(Model(name=n, download_count=0))
def show(db): return [{"n": m.download_count} for m in db.query(Model).all()]`,
      },
      ["unwritten-table Model.download_count"],
    ],
    [
      "a column that Prisma reads",
      {
        "app.ts": `export async function top() { return prisma.post.findMany({ orderBy: { viewCount: "desc" } }).then((r) => r.map((p) => p.viewCount)); }
export async function add(t) { await prisma.post.create({ data: { title: t } }); }`,
        "migration.sql": `CREATE TABLE "Post" ("id" SERIAL PRIMARY KEY, "title" TEXT NOT NULL, "viewCount" INTEGER NOT NULL DEFAULT 0);`,
      },
      ["unwritten-table Post.viewCount"],
    ],
  ])("%s", async (_, files, expected) => {
    expect(await found(files)).toEqual(expected);
  });
});
