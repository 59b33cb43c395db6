import { describe, expect, it } from "vitest";
import { expressApp, found, scanned } from "./scanned.js";

const sourceIn = async (files) => {
  const [finding] = (await scanned(files)).findings;
  return finding.evidence.filter(({ text }) => text.startsWith("the key")).map(({ text, line }) => `${line}: ${text}`);
};

describe("a finding shows where its key enters the program", () => {
  it.each([
    [
      "a request, through a record and a helper",
      "a.ts",
      `const seen = new Map();
function note(visit) { seen.set(visit.who, 1); }
function visitOf(who) { return { who, page: "home" }; }
app.get("/", (req, res) => note(visitOf(req.ip)));`,
      "4: the key comes from this request",
    ],
    [
      "a body that is decoded",
      "a.go",
      `package main
var seen = map[string]bool{}
type Body struct { UserID string }
func Handle(w http.ResponseWriter, r *http.Request) {
  var body Body
  json.NewDecoder(r.Body).Decode(&body)
  seen[body.UserID] = true
}`,
      "4: the key comes from this request",
    ],
    [
      "Flask's request",
      "a.py",
      `from flask import request
seen = {}
@app.get("/")
def home():
    address = request.remote_addr
    seen[address] = 1`,
      "5: the key comes from this request",
    ],
    [
      "a loop that waits",
      "a.py",
      `seen = {}
async def serve(socket):
    while True:
        packet = await socket.recv()
        seen[packet.sender_id] = 1`,
      "4: the key comes from a message that arrives here",
    ],
    [
      "a default of a field",
      "a.py",
      `@dataclass
class Export:
    id: str = field(default_factory=lambda: uuid4().hex)
exports = {}
def begin():
    export = Export()
    exports[export.id] = export`,
      "3: the key is made anew here",
    ],
    [
      "a caller that was not read",
      "a.ts",
      `const seen = new Set();
export function note(sessionId) {
  seen.add(sessionId);
}`,
      "2: the key comes from a caller outside the code that was read",
    ],
  ])("%s", async (_, file, code, source) => {
    expect(await sourceIn({ [file]: code })).toEqual([source]);
  });
});

describe("the source decides", () => {
  const visits = (key) =>
    found(
      expressApp({
        top: "const seen = new Map();\nfunction note(visit) { seen.set(visit.who, 1); }",
        handle: `note({ who: ${key}, other: req.ip });`,
      }),
    );

  it("follows only the field that is the key", async () => {
    expect(await visits("req.ip")).toEqual(["unbounded-state seen"]);
    expect(await visits("process.env.WHO")).toEqual([]);
  });

  it("rates low the id of a stored row, unless such rows come and go", async () => {
    expect(await visits("(await db.shelves.find(id)).id")).toEqual(["unbounded-state seen (low)"]);
    expect(await visits("(await db.shelves.find(id)).sessionId")).toEqual(["unbounded-state seen"]);
  });

  it("takes a field that its owner is given once for one key", async () => {
    const code = (more) => `export class PageManager { pages = new Map();
  constructor(url) { this.url = url; }
  show(page) { this.pages.set(this.url, page); }
  ${more} }`;
    expect(await found({ "a.ts": code("") })).toEqual([]);
    expect(await found({ "a.ts": code("go(url) { this.url = url; }") })).toEqual(["unbounded-state PageManager.pages"]);
  });

  it("counts a collection type's method at each of its calls", async () => {
    const code = `package a
type Names map[string]bool
func (n Names) Put(name string) { n[name] = true }
var reserved, visitors = Names{}, Names{}
func init() { reserved.Put("admin") }
func Visit(userID string) { visitors.Put(userID) }`;
    expect(await found({ "a.go": code })).toEqual(["unbounded-state visitors"]);
  });
});

it("rates low a class that stands in for one that stores", async () => {
  const code = (base) => `class Notes: ...
class SqlNotes(Notes):
    def put(self, session_id, text): self.db.execute("INSERT INTO notes VALUES (?, ?)", session_id, text)
    def read(self, session_id): return self.db.execute("SELECT * FROM notes WHERE id = ?", session_id)
class NoteStore(${base}):
    def __init__(self): self.notes = {}
    def put(self, session_id, text): self.notes[session_id] = text
    def read(self, session_id): return self.notes[session_id]`;
  expect(await found({ "a.py": code("Notes") })).toEqual(["unbounded-state NoteStore.notes (low)"]);
  expect(await found({ "a.py": code("") })).toEqual(["unbounded-state NoteStore.notes"]);
});

it("takes a timer that removes itself for no end of what its key stands for", async () => {
  const app = expressApp({
    top: `const drafts = new Map(); const timers = new Map();
export function endSession(sessionId) { timers.delete(sessionId); drafts.delete(sessionId); }`,
    handle: "drafts.set(id, req.body); timers.set(id, setTimeout(() => { timers.delete(id); }, 9));",
  });
  expect((await found(app)).filter((each) => !each.endsWith("(low)"))).toEqual([]);
});
