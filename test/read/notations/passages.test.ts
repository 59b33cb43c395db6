import { expect, test } from "vitest";
import { audit } from "../../../src/audit/audit.js";
import { fence, read } from "../prose/read.js";

const TABLE = fence("sql", "CREATE TABLE seats (id int PRIMARY KEY, holder text);");
const STEPS = fence("steps", "UPDATE seats SET holder = :holder WHERE id = :id AND holder IS NULL\nrequire rows = 1");

const FLOWS = [
  ["a drawing", fence("text", "Ask for a seat\n   │\n   ▼\nLook for a booking\n   │\n   ▼\nInsert the booking, 201")],
  [
    "a flowchart",
    fence("mermaid", "flowchart TD\nA[Request] --> B{Free?}\nB --> C[Save booking]\nC --> D[Charge card]"),
  ],
  ["a sequence diagram", fence("mermaid", "sequenceDiagram\nA->>B: 予約する\nB->>A: 完了")],
  ["a list of endpoints", "- `POST /bookings` books a seat\n- `DELETE /bookings/:id` gives it up"],
  ["a table of endpoints", "| Method | Path |\n|---|---|\n| POST | /bookings |"],
  [
    "code",
    fence("elixir", "def book(id) do\n  Repo.transaction(fn -> Repo.insert!(seat(id)) end)\n  Cache.del(id)\nend"),
  ],
  ["steps in Turkish", "1. Koltuğun boş olduğunu denetle.\n2. Rezervasyonu kaydet.\n3. Müşteriye bildir."],
  ["steps in Chinese", "1. 检查座位是否空闲\n2. 写入预订记录"],
  ["steps with circled numbers", "① 席を読む。\n② 予約を保存する。"],
  ["steps as lines of text", "Step 1: book the seat.\nStep 2: charge the member."],
  [
    "a story in Finnish",
    "Palvelin lukee paikan tilan, tarkistaa vapaan paikan ja kirjoittaa sitten uuden varauksen tietokantaan.",
  ],
  ["steps in unknown verbs", "1. The clerk books a seat.\n2. Finance approves it, and later archives it."],
];

test.each(FLOWS)("%s is listed, and makes its document a design", async (_, text) => {
  const { verdict, unread } = audit(await read(`# Seats\n\n## Booking\n\n${text}`));
  expect({ verdict, unread }).toMatchObject({ verdict: "incomplete", unread: [{ line: 5, prose: true }] });
});

test.each([
  ...FLOWS,
  ["a rule table", "| When | Then |\n|---|---|\n| sold out | waiting list |"],
  ["a rule", "A member must never have two seats."],
  ["a story", "When a hold runs out, the seat is released and the next member is notified."],
  [
    "a sentence in German",
    "Nach zehn Minuten wird der Platz wieder freigegeben, und der Kunde bekommt eine Nachricht.",
  ],
  ["an endpoint with no steps", "### DELETE /seats/:id\n\nFrees it."],
])("%s keeps exact steps from passing", async (_, text) => {
  const exact = `# Seats\n\n${TABLE}\n## POST /seats/:id/hold\n\n${STEPS}`;
  expect((await read(exact)).unread).toEqual([]);
  expect((await read(`${exact}\n## More\n\n${text}`)).unread).toMatchObject([{ about: "operation", prose: true }]);
});

test.each([
  ["words about exact steps", "1. Take the seat if it is free.\n2. Otherwise refuse, with 409."],
  ["endpoints that have steps", "## API\n\n- `POST /seats/{seatId}/hold`"],
  ["a tree of files", `## Layout\n${fence("", "src/\n├── create.ts\n└── update.ts")}`],
  ["a rejected design", "## Alternatives considered\n\n1. Lock the seats.\n2. Update them in a worker."],
  ["an example of data", `## Example\n${fence("json", '{"holder": "a"}')}`],
])("%s is not listed", async (_, text) => {
  expect((await read(`# Seats\n\n${TABLE}\n## POST /seats/:id/hold\n\n${STEPS}\n${text}`)).unread).toEqual([]);
});

test("a README is no design", async () => {
  const text = `# Tool\n\nIt must be run first.\n\n## Use\n\n1. Create \`tool.json\`.\n2. Update your PATH.\n\n${fence("js", "tool.run();")}`;
  expect(audit(await read(text))).toMatchObject({ verdict: "nothing-to-audit", unread: [] });
});

test("a package's manual is a design only by its flows", async () => {
  const manual = `# Pool\n\n${fence("sh", "npm install pool")}\n${fence("js", "await pool.lock(queue, cache.retry());")}`;
  expect(audit(await read(manual)).verdict).toBe("nothing-to-audit");
  expect(audit(await read(`${manual}\n- POST /leases\n- DELETE /leases/:id`)).verdict).toBe("incomplete");
});
