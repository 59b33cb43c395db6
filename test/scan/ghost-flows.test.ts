import { describe, expect, it } from "vitest";
import { found } from "./scanned.js";

describe("a position in what outlives the process", () => {
  const poller = (more) => ({
    "a.ts": `let mark = 0;
async function poll() {
  const rows = await db.query("SELECT * FROM mails WHERE id > ?", [mark]);
  for (const row of rows) { await mail(row); mark = row.id; }
}
setInterval(poll, 9);
${more}`,
  });

  it("is found in a query, whatever it is called", async () => {
    expect(await found(poller(""))).toEqual(["phantom-state mark"]);
  });

  it("is sound where something else sets it", async () => {
    expect(await found(poller("export function resume(saved) { mark = saved; }"))).toEqual([]);
  });

  it("is found in a file, unless it starts from the end", async () => {
    const tail = (start) => ({
      "a.py": `class LogWatcher:
    def __init__(self, path): self.at = ${start}
    def check(self):
        with open("log") as log:
            log.seek(self.at)
            for line in log: alert(line)
            self.at = log.tell()`,
    });
    expect(await found(tail("0"))).toEqual(["phantom-state LogWatcher.at"]);
    expect(await found(tail("getsize(path)"))).toEqual([]);
  });
});

describe("a column is written by what is known to be its own model", () => {
  const shop = (more) => ({
    "a.go": `package a
import "gorm.io/gorm"
type Parcel struct { gorm.Model; Label string; Fragile bool }
type View struct { Fragile bool }
func Make(db *gorm.DB, label string) { db.Create(&Parcel{Label: label}) }
func Show(db *gorm.DB) View { var p Parcel; db.First(&p); print(p.Fragile); return View{Fragile: true} }
${more}`,
  });

  it.each([
    ["a namesake in another struct", ""],
    ["a copy of a row", "func Twin(db *gorm.DB, p Parcel) { db.Create(&Parcel{Fragile: p.Fragile}) }"],
  ])("and not by %s", async (_, more) => {
    expect(await found(shop(more))).toEqual(["unwritten-table Parcel.Fragile"]);
  });

  it.each([
    ["an assignment", "func Mark(p *Parcel) { p.Fragile = true }"],
    ["a copy from another struct", "func From(v View) Parcel { return Parcel{Fragile: v.Fragile} }"],
    ["a decoder", "func Take(body []byte) { var p Parcel; json.Unmarshal(body, &p) }"],
    ["a decoder of what holds it", "type Form struct { Item Parcel }\nfunc Take(c Context) { var f Form; c.Bind(&f) }"],
  ])("as by %s", async (_, more) => {
    expect(await found(shop(more))).toEqual([]);
  });
});

it("rates low a column that may be null, unless a query picks rows by it", async () => {
  const plans = (query) => ({
    "a.js": `db.exec("CREATE TABLE plans (name TEXT NOT NULL, ceiling INTEGER)");
export function add(name) { db.exec("INSERT INTO plans (name) VALUES (?)", name); }
export function read() { return db.query("${query}"); }`,
  });
  expect(await found(plans("SELECT ceiling FROM plans"))).toEqual(["unwritten-table plans.ceiling (low)"]);
  expect(await found(plans("SELECT name FROM plans WHERE ceiling > 1"))).toEqual(["unwritten-table plans.ceiling"]);
});

it("takes no placeholder for a table's name", async () => {
  const code = `export function up(table) { db.exec(\`ALTER TABLE "\${table}" ADD extra INT DEFAULT 0\`); }
export function add(table) { db.exec(\`UPDATE "\${table}" SET name = 1 WHERE id = 2\`); }
export function read(table) { return db.query(\`SELECT extra FROM "\${table}"\`); }`;
  expect(await found({ "a.js": code })).toEqual([]);
});
