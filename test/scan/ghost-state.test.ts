import { describe, expect, it } from "vitest";
import { expressApp, fastApi, found, goServer, scanned, stateOf } from "./scanned.js";

describe("phantom-state", () => {
  const quota = (more) =>
    goServer({
      fields: "quotaUsed int\nlimit int",
      handle: `if s.quotaUsed >= s.limit { return }\ns.quotaUsed++\n${more}`,
    });
  const total = (more) =>
    expressApp({
      top: "let totalViews = 0;",
      handle: "totalViews++; await db.query('UPDATE stats SET views = $1', [totalViews]);",
      more,
    });
  const meter = (start) =>
    fastApi({
      top: "started = {}",
      handle: "started[session_id] = meter()",
      more: `@app.post("/end")\ndef end(session_id):\n    first = ${start}\n    started.pop(session_id)\n    used = meter() - first\n    db.execute("UPDATE runs SET used = ?", used)`,
    });

  it("finds a quota that never reaches storage", async () => {
    expect(await found(quota(""))).toEqual(["phantom-state Server.quotaUsed"]);
  });

  it("finds a quota whose use is stored, and that is still enforced from zero after a restart", async () => {
    const { findings } = await scanned(quota('s.db.Exec("UPDATE quotas SET used = used + 1")'));
    expect(findings).toMatchObject([{ subject: "Server.quotaUsed", message: expect.stringContaining("never loaded") }]);
  });

  it("finds a total that is stored and never loaded", async () => {
    expect((await scanned(total(""))).findings).toMatchObject([
      { subject: "totalViews", message: expect.stringContaining("never loaded") },
    ]);
    expect(await found(total("totalViews = (await db.query('SELECT views FROM stats')).views;"))).toEqual([]);
  });

  it("finds balances and records that only memory holds", async () => {
    const balances = fastApi({
      top: "balances = {}",
      handle: "balances[session_id] = balances.get(session_id, 0) + amount",
    });
    expect(await found(balances)).toContain("phantom-state balances");
    expect(
      await found(expressApp({ top: "const orders = new Map();", handle: "orders.set(id, req.body);" })),
    ).toContain("phantom-state orders");
    const saved = expressApp({
      top: "const orders = new Map();",
      handle: "orders.set(id, req.body); await db.insert(req.body);",
    });
    expect(await found(saved)).not.toContain("phantom-state orders");
  });

  it("finds a starting value that a stored result rests on", async () => {
    expect(await found(meter("started.get(session_id)"))).toEqual(["phantom-state started"]);
    expect(await found(meter("db.query('SELECT first FROM runs')"))).toEqual([]);
  });

  it("finds the one count that a saved snapshot leaves out", async () => {
    const server = (also) =>
      goServer({
        fields: "sent int\nmailed int",
        handle: "s.sent++\ns.mailed++\nlog.Print(s.mailed)",
        start: 's.db.QueryRow("SELECT sent FROM stats").Scan(&s.sent)\ngo s.save()',
        more: `func (s *Server) save() { for range time.Tick(9) { s.db.Exec("UPDATE stats SET sent = ?", s.sent${also}) } }`,
      });
    expect(await found(server(""))).toEqual(["phantom-state Server.mailed"]);
    expect((await scanned(server(", s.mailed"))).findings[0].message).toContain("never loaded");
  });

  it.each([
    ["a metric", "requestCount++;"],
    ["a level", "requestCount++; await db.query('UPDATE s SET n = $1', [requestCount]); requestCount--;"],
  ])("leaves %s alone", async (_, handle) => {
    expect(await found(expressApp({ top: "let requestCount = 0;", handle }))).toEqual([]);
  });
});

describe("silent-reset", () => {
  const go = (onFailure) =>
    goServer({
      fields: "rows []string",
      handle: "s.rows = append(s.rows, id)",
      start: "go func() { for range time.Tick(9) { s.flush() } }()",
      more: `func (s *Server) flush() {
  batch := s.rows
  s.rows = nil
  if err := s.write(batch); err != nil { ${onFailure} }
}
func (s *Server) write(rows []string) error { _, err := s.db.Exec("INSERT INTO t (a) VALUES (?)", rows); return err }`,
    });
  const ts = (body) =>
    expressApp({ top: "let hits = 0;", handle: "hits += 1;", more: `setInterval(async () => {\n${body}\n}, 9);` });
  const py = (body) =>
    fastApi({
      top: "rows = []",
      handle: "rows.append(amount)",
      more: `@app.post("/flush")\ndef flush():\n    ${body.replaceAll("\n", "\n    ")}`,
    });
  const STORE = "await db.query('UPDATE s SET n = n + $1', [n]);";

  it.each([
    ["a batch that a failure drops", go("log.Print(err)"), "Server.rows"],
    ["a swallowed failure", ts(`const n = hits;\nhits = 0;\ntry { ${STORE} } catch (e) { log(e); }`), "hits"],
    ["a reset before the store", ts(`hits = 0;\n${STORE.replace("[n]", "[hits]")}`), "hits"],
    [
      "a reset after a failure too",
      py("try:\n    db.insert(rows)\nexcept Exception:\n    log()\nrows.clear()"),
      "rows",
    ],
    ["a reset in finally", py("try:\n    db.insert(rows)\nfinally:\n    rows.clear()"), "rows"],
  ])("finds %s", async (_, files, subject) => {
    expect(await found(files)).toEqual([`silent-reset ${subject}`]);
  });

  it.each([
    ["put back", go("s.rows = append(batch, s.rows...)")],
    ["added back", ts(`const n = hits;\nhits = 0;\ntry { ${STORE} } catch (e) { hits += n; }`)],
    ["taken off after the store", ts(`const n = hits;\n${STORE}\nhits -= n;`)],
    ["cleared only on success", py("try:\n    db.insert(rows)\n    rows.clear()\nexcept Exception:\n    log()")],
    ["kept by an early return", py("try:\n    db.insert(rows)\nexcept Exception:\n    return\nrows.clear()")],
    ["swapped and flushed", py("batch = rows[:]\nrows.clear()\ndb.insert(batch)")],
  ])("is quiet where it is %s", async (_, files) => {
    expect(await found(files)).toEqual([]);
  });
});

describe("unwritten-table", () => {
  const SCHEMA =
    "CREATE TABLE users (id serial, name text, logins int DEFAULT 0);\nCREATE TABLE totals (day date, n int);";
  const app = (...statements) => ({
    "schema.sql": SCHEMA,
    ...expressApp({
      top: "",
      handle: ["INSERT INTO users (name) VALUES ($1)", ...statements].map((sql) => `db.query(\`${sql}\`);`).join("\n"),
    }),
  });

  it("finds a table that is only read", async () => {
    const { findings } = await scanned(app("SELECT n FROM totals"));
    expect(findings).toMatchObject([{ rule: "unwritten-table", subject: "totals", file: "schema.sql", line: 2 }]);
  });

  it("finds a column that is only read", async () => {
    expect(await found(app("SELECT logins FROM users"))).toEqual(["unwritten-table users.logins"]);
  });

  it.each([
    ["SELECT n FROM totals", "INSERT OR REPLACE INTO main.totals VALUES (1, 2)"],
    ["SELECT n FROM totals", "INSERT INTO ` + table + ` (n) VALUES (1)"],
    ["SELECT n FROM elsewhere", "WITH totals AS (SELECT 1) SELECT * FROM totals"],
    ["SELECT logins FROM users", "UPDATE users SET logins = logins + 1"],
    ["SELECT logins FROM users", "UPDATE users SET ` + changes + ` WHERE id = 1"],
    ["SELECT n FROM totals", "DROP TABLE totals"],
    ["SELECT id, name FROM users", "Select a total from totals"],
  ])("is quiet about %s beside %s", async (...statements) => {
    expect(await found(app(...statements))).toEqual([]);
  });

  const alchemy = (more) => ({
    "models.py": `class File(Base):
    __tablename__ = "files"
    id = Column(Integer, primary_key=True)
    name = Column(String)
    view_count = Column(Integer, default=0)
    made = Column(DateTime, server_default=func.now())
class Note(Base):
    __tablename__ = "notes"
    id = Column(Integer, primary_key=True)
`,
    "api.py": `from models import File, Note
def add(db, name):
    db.add(File(name=name))
def show(db, f):
    db.execute(select(Note))
    return Shown(name=f.name, view_count=f.view_count, made=f.made)
${more}`,
  });

  it("reads SQLAlchemy's models", async () => {
    expect(await found(alchemy(""))).toEqual(["unwritten-table File.view_count", "unwritten-table Note (notes)"]);
    expect(await found(alchemy("def see(db, f):\n    f.view_count += 1\n    db.add(Note())"))).toEqual([]);
  });

  it.each([
    [
      "Django",
      (write) => ({
        "models.py": `class A(models.Model):\n    n = models.IntegerField()\nclass Tally(models.Model):\n    n = models.IntegerField()\ndef view():\n    A.objects.create(n=1)\n    Tally.objects.filter(n=1)\n    ${write && "Tally.objects.get_or_create(n=1)"}\n`,
      }),
    ],
    [
      "GORM",
      (write) => ({
        "a.go": `package a\nimport "gorm.io/gorm"\ntype A struct { gorm.Model; N int }\ntype Tally struct { gorm.Model; N int }\nfunc View(db *gorm.DB) { db.Create(&A{N: 1}); var all []Tally; db.Find(&all); ${write && "db.Save(&Tally{N: 1})"} }`,
      }),
    ],
    [
      "Drizzle",
      (write) => ({
        "a.ts": `const a = pgTable("a", { n: integer() });\nconst Tally = pgTable("tallies", { n: integer() });\nexport function view() { db.insert(a).values({ n: 1 }); db.select().from(Tally); ${write && "db.insert(Tally).values({ n: 1 });"} }`,
      }),
    ],
  ])("reads the models of %s", async (_, files) => {
    expect(await found(files(""))).toEqual(["unwritten-table Tally (tallies)"]);
    expect(await found(files("written"))).toEqual([]);
  });
});

it("maps tables, files, Redis keys and services, with who writes and reads each", async () => {
  const files = {
    "a.ts": `const FILE = "state.json";
export function save(id) { writeFileSync(FILE, "x"); redis.set(\`seen:\${id}\`, 1); db.query("INSERT INTO t (a) VALUES (1)"); }
export function load(id) { readFileSync(FILE); redis.get("seen:" + id); db.query("SELECT a FROM t"); }
export function bill() { fetch("https://pay.example.com/v1", { method: "POST" }); }`,
  };
  const uses = { lifetime: "durable", writers: [{ in: "save" }], readers: [{ in: "load" }] };
  expect(await stateOf(files, "t")).toMatchObject({ place: "table", ...uses });
  expect(await stateOf(files, "state.json")).toMatchObject({ place: "file", ...uses });
  expect(await stateOf(files, "seen:*")).toMatchObject({ place: "redis", ...uses });
  expect(await stateOf(files, "pay.example.com")).toMatchObject({ place: "service", writers: [{ in: "bill" }] });
});
