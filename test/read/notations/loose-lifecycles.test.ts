import { describe, expect, test } from "vitest";
import { edges, edgesOf, fence, lifecyclesOf, read, unreadLines, written } from "./facts.js";

const HEADING = "## Task state transitions\n\n";

describe("arrow lines", () => {
  test.each([
    ["alternatives", "open/held → closed | void", "open>closed open>void held>closed held>void"],
    ["a chain written downwards", "queued\n  → running\n  → done", "queued>running running>done"],
    [
      "branches by column",
      "QUEUED -> RUNNING -> DONE\n                  -> FAILED\n   \\-> VOID",
      "QUEUED>RUNNING RUNNING>DONE RUNNING>FAILED QUEUED>VOID",
    ],
    [
      "events between states",
      "QUEUED → (worker claims) → RUNNING → time runs out → FAILED",
      "QUEUED>RUNNING RUNNING>FAILED",
    ],
    ["two ways", "active ↔ paused", "active>paused paused>active"],
    [
      "a tree",
      "IDLE\n ├─ start → RUNNING\n │   └─ stop → IDLE\n └─ drop → DELETED",
      "IDLE>RUNNING RUNNING>IDLE IDLE>DELETED",
    ],
    ["codes and labels", "0:待审核 → 1:已通过 → 2:已归档", "待审核>已通过 已通过>已归档"],
    ["a crossed-out move", "open → held ✅\nheld → closed ✅\nclosed → open ❌", "open>held held>closed"],
  ])("%s", async (_, body, expected) => {
    expect(await edges(HEADING + fence("text", body))).toEqual([expected]);
  });

  test("items give events, exact spans and forbidden moves", async () => {
    const text = `${HEADING}- \`open\` → \`held\` (on a dispute)\n- held can move to closed\n\nInvalid transitions:\n\n- closed → open\n`;
    const [lifecycle] = lifecyclesOf(await read(text));
    expect(lifecycle).toMatchObject({
      confidence: "suspected",
      initial: ["open"],
      forbidden: [{ from: "closed", to: "open" }],
    });
    expect([edgesOf(lifecycle), lifecycle.transitions[0].event]).toEqual(["open>held held>closed", "on a dispute"]);
    expect(written(text, lifecycle.transitions[0])).toBe("`open` → `held`");
  });

  test("each label in a fence has its own lifecycle", async () => {
    const body = "Order: pending → paid → shipped\nRefund: requested → approved → sent";
    expect(await edges(HEADING + fence("", body))).toEqual([
      "pending>paid paid>shipped",
      "requested>approved approved>sent",
    ]);
  });

  test("an arrow that leads to no state is listed", async () => {
    const design = await read(
      HEADING + fence("", "open → held\nheld → closed\nclosed → whatever the operator wants next"),
    );
    expect(unreadLines(design)).toEqual([6]);
  });
});

describe("drawings", () => {
  test.each([
    [
      "events on the lines",
      "open ──verified──> active\n  │                 │\n  └──> expired      └──> closed",
      "open>active open>expired active>closed",
    ],
    ["arrows down", "NEW → PAID → SENT\n ↓      ↓\nVOID  REFUNDED", "NEW>PAID PAID>SENT NEW>VOID PAID>REFUNDED"],
    [
      "a line back",
      "QUEUED --claim--> RUNNING --> DONE\n  ^                 |\n  +-----retry-------+",
      "QUEUED>RUNNING RUNNING>DONE RUNNING>QUEUED",
    ],
    [
      "a fork under a box",
      "   +------+\n   | open |\n   +------+\n      |\n  +---+----+\n  v        v\nclosed   expired",
      "open>closed open>expired",
    ],
  ])("%s", async (_, body, expected) => {
    expect(await edges(HEADING + fence("", body))).toEqual([expected]);
  });

  test("one with no arrowheads is listed", async () => {
    const design = await read(
      HEADING + fence("", "+------+\n| open |\n+------+\n   |\n+--------+\n| closed |\n+--------+"),
    );
    expect([design.entities, design.unread]).toMatchObject([[], [{ about: "lifecycle", span: { line: 3 } }]]);
  });
});

test("a flowchart that tags its states has only those", async () => {
  const chart =
    "flowchart TD\nA[Status: queued] --> B[Worker picks it up]\nB --> C{ok?}\nC -->|yes| D[Status: done]\nC -->|no| E[Status: failed]";
  const [lifecycle] = lifecyclesOf(await read(HEADING + fence("mermaid", chart)));
  expect(lifecycle.transitions.map(({ to, guard }) => `${to}: ${guard}`)).toEqual(["done: ok? yes", "failed: ok? no"]);
});

test.each([
  [
    "json",
    '{"transitions": [{"from": "draft", "to": "sent"}, {"from": "sent", "to": "paid"}]}',
    "draft>sent sent>paid",
  ],
  [
    "ts",
    "const TRANSITIONS = {\n  [S.Draft]: [S.Sent, S.Void],\n  [S.Sent]: [S.Paid],\n  [S.Paid]: [],\n};",
    "Draft>Sent Draft>Void Sent>Paid",
  ],
])("transitions in %s", async (tag, body, expected) => {
  expect(await edges(fence(tag, body))).toEqual([expected]);
});

test.each([
  ["Terminal states: `done`, `failed`.", { terminal: ["done", "failed"] }],
  ["Both done and failed are final.", { terminal: ["done", "failed"] }],
  ["`failed` is terminal until it is retried.", { terminal: ["failed"], reopenable: ["failed"] }],
  ["`running` is not terminal.", { terminal: [], confidence: "confirmed" }],
  ["A job is created with `status = 'running'`.", { initial: ["running"], confidence: "suspected" }],
])("the sentence %j", async (sentence, expected) => {
  const diagram = fence("mermaid", "stateDiagram\nrunning --> done\nrunning --> failed");
  expect(lifecyclesOf(await read(`${diagram}\n${sentence}\n`))).toMatchObject([expected]);
});

test.each([
  ["a menu path", "## Status page\n\nOpen Settings → Account → Billing."],
  ["a request's path", `## Request lifecycle\n\n${fence("", "Client → Router → Handler → Store")}`],
  ["renames in a changelog", "# Changelog\n\n## 1.2.0\n\n- Status: `pending` → `queued`\n- `done` → `finished`"],
  ["one mention", "## Status\n\nIt goes pending → paid."],
  ["components", `## Status flow\n\n${fence("mermaid", "flowchart LR\nA[Web app] --> B[Gateway]\nB --> C[Store]")}`],
  ["a table of messages", "| From | To | Protocol |\n|-|-|-|\n| web | api | HTTP |\n| api | db | TCP |"],
  ["a matrix of imports", "| from \\ to | core | api |\n|-|-|-|\n| core | - | ✗ |\n| api | ✓ | - |"],
  ["function types", "## State\n\n- `enter` (`(name) => string`)\n- `exit` (`(name) => undefined`)"],
  [
    "a request's fields",
    "## Request body\n\nRequest body:\n\n| Field | Type |\n|-|-|\n| id | string |\n| name | string |",
  ],
  ["options", "## Options\n\n- `id`: string\n- `depth`: number"],
])("%s is no design", async (_, text) => {
  const design = await read(text);
  expect([design.entities, design.unread.filter(({ about }) => about !== "other")]).toEqual([[], []]);
});

test("a heading in code announces states, and braces group them", async () => {
  expect(await edges("## CrateStatus\n`PACKED → LOADED → {DELIVERED | LOST}`")).toEqual([
    "PACKED>LOADED LOADED>DELIVERED LOADED>LOST",
  ]);
});

test.each([["rows of whole lifecycles", "| Thing | Lifecycle |\n|-|-|\n| Crate | packed → loaded → delivered |"]])(
  "%s are listed as not read",
  async (_, text) => {
    const design = await read(`${fence("sql", "CREATE TABLE t (id int);")}\n## Moves\n\n${text}`);
    expect([lifecyclesOf(design), unreadLines(design)]).toEqual([[], [7]]);
  },
);

test("beside an arrow that was not followed, a dead end leaves the ends unknown", async () => {
  const drawn = (extra) =>
    `## Crate states\n${fence("", `packed -> loaded -> delivered\nloaded -> held\n${extra}`)}\n\`delivered\` is final.`;
  const terminal = async (text) => lifecyclesOf(await read(text))[0].terminal;
  expect(await terminal(drawn(""))).toEqual(["delivered"]);
  expect(await terminal(drawn("held -> wherever it was before the hold began"))).toEqual([]);
});

test("branches side by side each leave the state above them", async () => {
  const text = "queued → running → packed → done\n       ↘ expired        ↘ lost";
  expect((await edges(`## Crate states\n${fence("", text)}`))[0]).toContain("queued>expired packed>lost");
});

test("an owner's name may end as a state's does", async () => {
  const text = "Seat: free → held → sold\nBooking: pending → confirmed → completed";
  expect(await edges(`## States\n${fence("", text)}`)).toHaveLength(2);
});

test("a flowchart that is nested too deeply costs only itself", async () => {
  const chart = `flowchart LR\npending --> paid\n${"subgraph x\n".repeat(20_000)}`;
  expect(unreadLines(await read(`## Order state machine\n${fence("mermaid", chart)}`))).toEqual([2]);
});
