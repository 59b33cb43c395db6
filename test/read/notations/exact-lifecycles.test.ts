import { describe, expect, test } from "vitest";
import { edges, edgesOf, fence, lifecyclesOf, read, unreadLines, written } from "./facts.js";

const diagram = (body) => fence("mermaid", `stateDiagram-v2\n${body}`);
const only = async (text) => lifecyclesOf(await read(text))[0];

describe("state diagrams", () => {
  test("a label gives the event, guard, effects and delay, and the span is its line", async () => {
    const text = `> ${diagram("  on-hold --> live: approve/reject [n > 1/2] / mail.send; log\nlive --> gone: after 2h").replaceAll("\n", "\n> ")}`;
    const [first, second] = (await only(text)).transitions;
    expect(first).toMatchObject({
      from: "on-hold",
      event: "approve/reject",
      guard: "n > 1/2",
      effects: ["mail.send", "log"],
    });
    expect([second.after, written(text, second)]).toEqual([7_200_000, "live --> gone: after 2h"]);
  });

  test("a bad line costs that line, and notes and styles cost nothing", async () => {
    const design = await read(
      diagram("a --> b\nb ==> ???\nnote left of b\n  x --> y\nend note\nclassDef k fill:red\nb:::k --> c %% z"),
    );
    expect([lifecyclesOf(design).map(edgesOf), unreadLines(design)]).toEqual([["a>b b>c"], [4]]);
  });

  test("a word in brackets is a start or a way out where it names no state, and otherwise a state", async () => {
    const design = await read(diagram("[new] --> open\nopen --> [Paid]\nopen --> [deleted]\nPaid --> [removed]"));
    expect([lifecyclesOf(design).map(edgesOf), unreadLines(design)]).toEqual([["open>Paid"], []]);
    expect(lifecyclesOf(design)[0]).toMatchObject({ initial: ["open"], terminal: ["Paid"] });
  });

  test("an arrow back from a way out is listed as not read, and is no start", async () => {
    const design = await read(diagram("[*] --> draft\ndraft --> live\nlive --> [deleted]\n[deleted] --> limbo"));
    expect([lifecyclesOf(design)[0].initial, unreadLines(design).length]).toEqual([["draft"], 1]);
  });

  test("a description names a shorthand, and only describes a word", async () => {
    expect(await edges(diagram("q : Queued\nRunning : doing the work\nq --> Running"))).toEqual(["Queued>Running"]);
  });

  test("PlantUML's arrows, aliases and settings", async () => {
    const body =
      '@startuml\nskinparam state {\n Color red\n}\n\' no --> way\nstate W as "waiting"\n[*] -> W\nW -down-> busy\ndone <-[#red]- busy\n@enduml';
    expect(await edges(fence("", body))).toEqual(["waiting>busy busy>done"]);
    expect(await edges(`${body}\n`)).toEqual(["waiting>busy busy>done"]);
  });

  test("an event leaves a composite from every state inside", async () => {
    const body = "[*] --> Open\nstate Open {\n[*] --> fresh\nfresh --> seen\n}\nOpen --> shut: cancel\nshut --> [*]";
    expect(await only(diagram(body))).toMatchObject({ initial: ["fresh"], terminal: ["shut"] });
    expect(await edges(diagram(body))).toEqual(["fresh>seen fresh>shut seen>shut"]);
  });

  test("concurrent regions are one state, and are listed", async () => {
    const design = await read(diagram("off --> On\nstate On {\na --> b\n--\nc --> d\n}"));
    expect([lifecyclesOf(design).map(edgesOf), design.unread.length]).toEqual([["off>On"], 1]);
  });

  test("an end with an event may be left, and a plain one may not", async () => {
    const lifecycle = await only(diagram("live --> [*]: delete\nlive --> gone\ngone --> [*]"));
    expect([lifecycle.terminal, lifecycle.reopenable]).toEqual([["live", "gone"], ["live"]]);
  });

  test("a failure may be both an end and retried", async () => {
    const { reopenable } = await only(
      diagram("failed --> [*]\nfailed --> queued: retry\nvoid --> [*]\nvoid --> queued: late reply"),
    );
    expect(reopenable).toEqual(["failed"]);
  });

  test("choices that lead to each other end", async () => {
    const body = "state x <<choice>>\nstate y <<choice>>\na --> x\nx --> y\ny --> x\ny --> b: [ok]";
    expect((await only(diagram(body))).transitions).toMatchObject([{ from: "a", to: "b", guard: "ok" }]);
  });
});

describe("tables", () => {
  test("columns in any order, several sources, a blank that repeats, and a row that is not read", async () => {
    const text = `| Trigger | Next state | Current state | Condition |\n|-|-|-|-|
| create | new | — | |\n| pay | paid | new | card ok |\n| drop | void | | |\n| end | done | \`paid\` / \`void\` | |\n| ? | depends on what the buyer says | paid | |`;
    const design = await read(text);
    const [lifecycle] = lifecyclesOf(design);
    expect([edgesOf(lifecycle), lifecycle.initial, unreadLines(design)]).toEqual([
      "new>paid new>void paid>done void>done",
      ["new"],
      [7],
    ]);
    expect(lifecycle.transitions[0]).toMatchObject({ event: "pay", guard: "card ok" });
    expect(written(text, lifecycle.transitions[0])).toBe("| pay | paid | new | card ok |");
  });

  test.each([
    [
      "next states",
      "| Status | Allowed next |\n|-|-|\n| open | held, closed |\n| held | open |\n| closed | — |",
      "open>held open>closed held>open",
    ],
    ["arrows", "| Transition | Who |\n|-|-|\n| open → held | a |\n| held → closed | b |", "open>held held>closed"],
    [
      "a wildcard",
      "| From | To |\n|-|-|\n| a_open | b_open |\n| Any `_open` | closed |",
      "a_open>b_open a_open>closed b_open>closed",
    ],
    ["a no", "| From | To | Allowed |\n|-|-|-|\n| open | closed | yes |\n| closed | open | no |", "open>closed"],
    ["Chinese", "| 当前状态 | 目标状态 |\n|-|-|\n| 待审核 | 已通过、已驳回 |", "待审核>已通过 待审核>已驳回"],
    [
      "events across the top",
      "| State | hold | close |\n|-|-|-|\n| open | held | closed |\n| held | - | closed |\n| closed | - | - |",
      "open>held open>closed held>closed",
    ],
    [
      "events in a matrix",
      "| From \\ To | held | closed | Notes |\n|-|-|-|-|\n| open | hold | close | x |\n| held | — | close | y |",
      "open>held open>closed held>closed",
    ],
  ])("a table with %s", async (_, table, expected) => {
    expect(await edges(`## Case states\n\n${table}`)).toEqual([expected]);
  });

  test("each target keeps its own condition", async () => {
    const { transitions } = await only("| State | Next state |\n|-|-|\n| open | done (if paid) or void (if not) |");
    expect(transitions.map(({ to, guard }) => `${to} ${guard}`)).toEqual(["done if paid", "void if not"]);
  });

  test("a list of states closes the set, unless it is of some states only", async () => {
    const implicit = async (label) => {
      const { states } = await only(
        `${diagram("queued --> running\nrunning --> done")}\n${label}\n\n- \`queued\`: a\n- \`running\`: b\n`,
      );
      return states.filter((state) => state.implicit).map((state) => state.name);
    };
    expect([await implicit("States:"), await implicit("Cancellable states:")]).toEqual([["done"], []]);
  });
});

describe("whose lifecycle it is", () => {
  const owners = async (text) =>
    (await read(text)).entities.flatMap(({ name, lifecycles }) => lifecycles.map(({ field }) => `${name}.${field}`));
  const full = diagram("[*] --> queued\nqueued --> running\nrunning --> done");

  test("two headings keep two machines apart, though one holds the other", async () => {
    expect(
      await owners(`## Build\n${full}\n## Deploy state machine\n${diagram("[*] --> queued\nqueued --> running")}`),
    ).toEqual(["build.status", "deploy.status"]);
  });

  test("a heading picks the column, and a compound name is another thing", async () => {
    const schema = fence("sql", "CREATE TABLE orders (status text, payment_status text); CREATE TABLE jobs (id int);");
    expect(await owners(`${schema}\n## Order payment status\n${full}`)).toEqual(["orders.payment_status"]);
    expect(await owners(`${schema}\n## Job run 状态机\n${full}`)).toEqual(["job_run.status"]);
  });
});

test("the path of an endpoint in a label is no effect", async () => {
  const design = await read(fence("mermaid", "stateDiagram-v2\nfailed --> queued: POST /runs/:id/retry / log it"));
  expect(lifecyclesOf(design)[0].transitions).toMatchObject([{ event: "POST /runs/:id/retry", effects: ["log it"] }]);
});

test("an arrow may have a dash for its hyphens", async () => {
  expect(await edges(fence("mermaid", "stateDiagram-v2\nopen —> shut"))).toEqual(["open>shut"]);
});

test.each([
  ["Only if paid. Sends the receipt.", "Only if paid.", ["Sends the receipt."]],
  ["No further checks. Triggers an email.", undefined, ["Triggers an email."]],
  ["No open items", "No open items", []],
])("a table's rule %j is told apart from what follows", async (rule, guard, effects) => {
  const table = `| From state | To state | Rule |\n| - | - | - |\n| open | closed | ${rule} |\n| closed | archived | |\n`;
  const [first] = (await only(table)).transitions;
  expect([first.guard, first.effects]).toEqual([guard, effects]);
});
