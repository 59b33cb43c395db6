import { expect, it } from "vitest";
import { found } from "./scanned.js";

it.each([
  [
    "a failure that is caught before the removal",
    "ts",
    `const inflight = new Map();
app.post("/a", async (req, res) => { const requestId = req.body.id;
 inflight.set(requestId, 1);
 try { await work(req); } catch (e) { log(e); }
 inflight.delete(requestId); });`,
  ],
  [
    "a removal on each way out",
    "go",
    `package a
type Manager struct { pending map[string]int }
func (m *Manager) ServeHTTP(w http.ResponseWriter, r *http.Request) { reqID := uuid.NewString()
 m.pending[reqID] = 1
 if err := send(r); err != nil {
  delete(m.pending, reqID)
  return
 }
 delete(m.pending, reqID) }`,
  ],
  [
    "a timer that removes itself",
    "ts",
    `const timers = new Map();
export function debounce(userId: string) { clearTimeout(timers.get(userId)); timers.set(userId, setTimeout(() => { timers.delete(userId); run(); }, 9)); }`,
  ],
  [
    "a cache of named things",
    "py",
    `@functools.cache
def load(name):
    return open(name).read()`,
  ],
  [
    "a closure for one request",
    "ts",
    `export function createWalker() { const seen = new Set(); return function walk(node) { seen.add(node.id); }; }
app.post("/a", (req, res) => createWalker()(req.body));`,
  ],
  [
    "a batch that is put back",
    "py",
    `class Sink:
    def __init__(self):
        self.buf = []
    def add(self, row):
        self.buf.append(row)
    def flush(self):
        batch, self.buf = self.buf, []
        try:
            self.db.insert(batch)
        except Exception:
            self.buf[:0] = batch`,
  ],
  [
    "a splice that is put back",
    "ts",
    `export class Writer { private buf: Row[] = [];
 add(r: Row) { this.buf.push(r); }
 async flush() { const batch = this.buf.splice(0, 100);
  try { await db.insert(batch); } catch (err) { this.buf.unshift(...batch); } } }`,
  ],
  [
    "a batch that is spooled to disk",
    "ts",
    `export class Writer { private buf: Row[] = [];
 add(r: Row) { this.buf.push(r); }
 async flush() { const batch = this.buf.splice(0, 100);
  try { await db.insert(batch); } catch (err) { await writeFile("spool", JSON.stringify(batch)); } } }`,
  ],
  [
    "an LRU cache with a callback",
    "ts",
    `const stamps = new Map<string, number>();
const cache = new LRUCache({ max: 10, dispose: (v, key) => stamps.delete(key) });
export function put(key: string, v) { cache.set(key, v); stamps.set(key, Date.now()); }`,
  ],
])("is quiet about %s", async (_, extension, code) => {
  expect(await found({ [`a.${extension}`]: code })).toEqual([]);
});

it.each([
  [
    "a class's list that its constructor hides",
    {
      "a.py":
        "class Importer:\n  left = []\n  def __init__(self):\n    self.left = []\n  def run(self, url):\n    self.left.append(url)\n@app.post('/a')\ndef a(url):\n  Importer().run(url)",
    },
  ],
  [
    "a column that a client writes",
    {
      "schema.sql": "CREATE TABLE chats (id text, unread int DEFAULT 0);",
      "a.ts":
        "db.query('INSERT INTO chats (id) VALUES (1)'); db.query('SELECT unread FROM chats');\nclient.chat.update({ data: { unread: 1 } });",
    },
  ],
  [
    "a list that is worked out once",
    {
      "a.go":
        "package a\nvar keys = sync.OnceValue(func() []string {\nvar all []string\nvar collect func(s string)\ncollect = func(s string) { all = append(all, s) }\ncollect(f())\nreturn all\n})\n",
    },
  ],
])("is quiet about %s", async (_, files) => {
  expect(await found(files)).toEqual([]);
});
