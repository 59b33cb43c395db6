import { describe, expect, it } from "vitest";
import { found } from "./scanned.js";

const foundIn = (extension, source) => found({ [`a.${extension}`]: source });

/** Each has a gap, `%`, with what makes it a flaw and what makes it sound. */
const TWINS = [
  [
    "a cache whose key has a plain name",
    "unbounded-state cache",
    "ts",
    `const cache = new Map();
export function detect(projectDir: string) { const known = cache.get(projectDir); if (known) return known; % cache.set(projectDir, probe(projectDir)); }`,
    "",
    "if (cache.size > 99) cache.delete(cache.keys().next().value);",
  ],
  [
    "a random key that is named like a kind",
    "unbounded-state grants",
    "js",
    "const grants = new Map();\nexport function issue(user) { const code = %; grants.set(code, user); }",
    "crypto.randomUUID()",
    '"latest"',
  ],
  [
    "keys that arrive on a channel",
    "unbounded-state fetchers (low)",
    "go",
    `package a
var fetchers = map[string]*Fetcher{}
func Work() { jobs := %; for _, subject := range jobs { if fetchers[subject] == nil { fetchers[subject] = open(subject) } } }`,
    "make(chan string)",
    '[]string{"a", "b"}',
  ],
  [
    "a cache that only a change empties",
    "unbounded-state contractCache",
    "go",
    `package a
var contractCache = map[string]*Info{}
func Info(address string) *Info { if c, ok := contractCache[address]; ok { return c }; c := read(address); contractCache[address] = c; return c }
func %(address string) { delete(contractCache, address) }`,
    "Store",
    "OnDisconnect",
  ],
  [
    "a cache that is only invalidated by a prefix",
    "unbounded-state routeCache (low)",
    "ts",
    `const routeCache = new Map();
export function get(key: string) { if (!routeCache.has(key)) routeCache.set(key, build(key)); }
function rebuild(scope: string) { for (const key of routeCache.keys()) if (%) routeCache.delete(key); }
export function render(scope: string) { rebuild(scope); }`,
    "key.startsWith(scope)",
    "Date.now() > routeCache.get(key).until",
  ],
  [
    "an entry that waits to be used",
    "unbounded-state drafts",
    "py",
    `drafts = {}
def keep(chat_id, text):
    drafts[chat_id] = text
def %(chat_id):
    text = drafts.pop(chat_id, None)
    post(text)`,
    "send",
    "on_chat_closed",
  ],
  [
    "an expiring entry that only a release removes",
    "unbounded-state Leases.until",
    "go",
    `package a
type Leases struct { until map[string]time.Time }
func (l *Leases) Acquire(jobID string) bool { if expiresAt, ok := l.until[jobID]; ok && time.Now().Before(expiresAt) { return false }; l.until[jobID] = next(); return true }
func (l *Leases) Release(jobID string) { delete(l.until, jobID) }
%`,
    "",
    "func (l *Leases) Run() { for range time.Tick(time.Minute) { for id, at := range l.until { if time.Now().After(at) { delete(l.until, id) } } } }",
  ],
  [
    "a map that is trimmed through a loop's variable",
    "unbounded-state seen",
    "py",
    `seen = {}
def note(user_id):
    seen[user_id] = 1
    for each in (%, other):
        if len(each) > 99:
            each.popitem()`,
    "third",
    "seen",
  ],
  [
    "a defaultdict that is only read",
    "unbounded-state locks",
    "py",
    `locks = defaultdict(asyncio.Lock)
async def reply(chat_id):
    async with %:
        send()`,
    "locks[chat_id]",
    "locks.get(chat_id)",
  ],
  [
    "a class that its own file tries out",
    "unbounded-state Detector.history (low)",
    "py",
    `class Detector:
    def __init__(self):
        self.history = {}
    def analyze(self, account_id):
        self.history[account_id] = 1
if %:
    detector = Detector()
    detector.analyze("a")`,
    '__name__ == "__main__"',
    "enabled",
  ],
  [
    "state on a prototype",
    "unbounded-state Hub.seen",
    "js",
    `function Hub() { this.seen = {}; }
Hub.prototype.onJoin = function (sessionId) { var self = this; self.seen[sessionId] = true; };
Object.assign(Hub.prototype, { onDisconnect(sessionId) { % } });
module.exports = Hub;`,
    "",
    "delete this.seen[sessionId];",
  ],
  [
    "a branch that forgets the index",
    "eviction-leak Queue.parts",
    "go",
    `package a
type Queue struct { parts map[string]bool; pending map[partKey]*Part }
func (q *Queue) Add(queryID string, n int) { q.parts[queryID] = true; q.pending[partKey{query: queryID, n: n}] = &Part{} }
func (q *Queue) remove(queryID string, key partKey, all bool) { if all { delete(q.pending, key); delete(q.parts, queryID) } else { delete(q.pending, key); % } }
func (q *Queue) Finish(queryID string, key partKey, all bool) { q.remove(queryID, key, all) }`,
    "",
    "delete(q.parts, queryID)",
  ],
  [
    "a limiter whose owner a reload replaces",
    "unbounded-state Guard.attempts",
    "go",
    `package a
type Guard struct { attempts map[string]int }
type Proxy struct { % *Guard }
var proxy = &Proxy{}
func (g *Guard) Note(clientIP string) { g.attempts[clientIP]++ }
func Reload() { proxy.% = &Guard{} }`,
    "guard",
    "current",
  ],
  [
    "a list of revoked tokens",
    "phantom-state Denials.blacklist",
    "ts",
    `export class Denials { private blacklist = new Map<string, number>();
  constructor(private repo: Repo) { setInterval(() => { for (const [jti, until] of this.blacklist) if (until < Date.now()) this.blacklist.delete(jti); }, 9); }
  add(jti: string, until: number) { this.blacklist.set(jti, until); % } }`,
    "",
    "this.repo.insert({ jti });",
  ],
  [
    "a count against a daily limit",
    "phantom-state sent",
    "js",
    `let sent = 0;
export function send() { if (sent >= MAILS_PER_DAY) return; sent += 1; }
export async function start() { % }`,
    "",
    "sent = await db.count();",
  ],
  [
    "a count of what a table holds",
    "phantom-state totalPosts",
    "js",
    `let totalPosts = 0;
export async function post() { await db.query("INSERT INTO posts (a) VALUES (1)"); totalPosts++; }
export async function start() { % }`,
    "",
    'totalPosts = await db.query("SELECT count(*) FROM posts");',
  ],
  [
    "a field that is neither saved nor loaded",
    "phantom-state Job.runs",
    "py",
    `@dataclass
class Job:
    id: str
    name: str
    cron: str
    owner: str
    runs: int = 0
    def to_dict(self):
        return {"id": self.id, "name": self.name, "cron": self.cron, "owner": self.owner%}
    @classmethod
    def from_dict(cls, d):
        return cls(id=d["id"], name=d["name"], cron=d["cron"], owner=d["owner"])
def run(job: Job):
    job.runs += 1
def save(job: Job, out):
    json.dump(job.to_dict(), out)`,
    "",
    ', "runs": self.runs',
  ],
  [
    "a buffer that is drained through locals",
    "silent-reset buffer",
    "py",
    `buffer = deque()
def note(event):
    buffer.append(event)
def flush():
    rows = []
    while buffer:
        event = buffer.popleft()
        row = dict(event)
        rows.append(row)
    try:
        db.insert(rows)
    except Exception:
        %`,
    "log()",
    "buffer.extend(rows)",
  ],
];

describe("what the code shows decides", () => {
  it.each(TWINS)("finds %s, and not its sound twin", async (_, finding, extension, source, flawed, sound) => {
    expect(await foundIn(extension, source.replaceAll("%", flawed))).toEqual([finding]);
    expect(await foundIn(extension, source.replaceAll("%", sound))).toEqual([]);
  });
});
