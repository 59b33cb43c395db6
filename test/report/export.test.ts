import { parseEr } from "@mermaid-js/diagram-er/language";
import { parseState } from "@mermaid-js/diagram-state/language";
import { describe, expect, it } from "vitest";
import { createActor, createMachine, SimulatedClock } from "xstate";
import { audit } from "../../src/audit/audit.js";
import { readDesign } from "../../src/read/index.js";
import { render as mermaidDiagrams } from "../../src/report/export/mermaid.js";
import { render as testPlan } from "../../src/report/export/test-plan.js";
import { render as xstateConfigs } from "../../src/report/export/xstate.js";
import { designOf } from "../checks/auditing.js";

const ODD = ["v1.0", "#two", "__proto__", "on hold", 'say "end"', "state", "完了"];
const moves = ODD.slice(1).map((to, index) => ({ from: ODD[index], to }));
const oddDesign = () =>
  designOf({ entities: { things: { lifecycle: { initial: ODD[0], terminal: ["完了"], transitions: moves } } } });

const PARCELS = {
  entities: {
    vans: { fields: { id: "int primary key" } },
    parcels: {
      fields: {
        id: "int primary key",
        status: "varchar(20) not null",
        van_id: "int references vans on delete set null",
      },
      lifecycle: {
        initial: "out",
        terminal: ["signed", "left", "lost"],
        transitions: [
          { from: "out", to: "left", event: "arrive" },
          { from: "out", to: "signed", event: "arrive", guard: "somebody is in" },
          { from: "out", to: "lost", after: "3d" },
        ],
      },
    },
  },
  resources: { routes: { in: "memory", ephemeral: true, cap: 9 } },
};

describe("xstate", () => {
  it("gives a machine that runs to its end, whatever the states are called", async () => {
    const actor = createActor(createMachine(JSON.parse(xstateConfigs(await oddDesign()))["things.status"])).start();
    for (const { to } of moves) actor.send({ type: `to ${to}` });
    expect(actor.getSnapshot()).toMatchObject({ value: "完了", status: "done" });
  });

  it("waits for longer than a timer holds", async () => {
    const transitions = [
      { from: "trial", to: "nudged", after: "48d", guard: "is idle" },
      { from: "trial", to: "over", after: "90d" },
      { from: "trial", to: "paid", event: "pay" },
    ];
    const text = xstateConfigs(
      await designOf({ entities: { plans: { lifecycle: { initial: "trial", transitions } } } }),
    );
    expect(Math.max(...text.match(/(?<=")\d+(?=":)/g))).toBeLessThan(2 ** 31);
    const stateAfter = (days, isIdle, event) => {
      const clock = new SimulatedClock();
      const machine = createMachine(JSON.parse(text)["plans.status"]).provide({ guards: { "is idle": () => isIdle } });
      const actor = createActor(machine, { clock }).start();
      for (let day = 0; day < days; day++) clock.increment(86_400_000);
      if (event) actor.send({ type: event });
      return ["trial", "nudged", "over", "paid"].find((state) => actor.getSnapshot().matches(state));
    };
    expect([stateAfter(47, true), stateAfter(48, true)]).toEqual(["trial", "nudged"]);
    expect([stateAfter(89), stateAfter(90), stateAfter(60, false, "pay")]).toEqual(["trial", "over", "paid"]);
  });

  it.each([
    [true, "signed"],
    [false, "left"],
  ])("tries a guard before its else: %s", async (holds, state) => {
    const config = JSON.parse(xstateConfigs(await designOf(PARCELS)))["parcels.status"];
    const actor = createActor(createMachine(config).provide({ guards: { "somebody is in": () => holds } })).start();
    actor.send({ type: "arrive" });
    expect(actor.getSnapshot().value).toBe(state);
    expect(config.states.out.after).toEqual({ 259200000: [{ target: "lost" }] });
  });
});

describe("mermaid", () => {
  it("reads back as the same lifecycle and relations", async () => {
    const design = await designOf(PARCELS);
    const [before, after] = [design, await readDesign(mermaidDiagrams(design), "diagrams.md")].map((each) =>
      audit(each),
    );
    expect(after.unread).toEqual([]);
    expect(after.summary.machines).toMatchObject([
      { entity: "parcels", transitions: before.summary.machines[0].transitions },
    ]);
    expect(after.summary.relations).toMatchObject([{ child: "parcels", parent: "vans" }]);
  });

  it.each([
    ..."subgraph end state note class classDef style direction as click href default root root_start title accTitle accDescr hide scale fork choice one many to only zero optionally u pk FK erDiagram stateDiagram s1 note_taken class_a end_date 2fa".split(
      " ",
    ),
    "direction LR",
    "a b",
  ])("is what Mermaid reads, with the name %s", async (name) => {
    const lifecycle = {
      initial: name,
      transitions: [
        { from: name, to: "next", event: name, guard: name },
        { from: "next", to: name },
      ],
    };
    const fields = { id: "int primary key", [name]: "text" };
    const page = mermaidDiagrams(
      await designOf({
        entities: { [name]: { fields, lifecycle }, kids: { fields: { of: `int references "${name}"` } } },
      }),
    );
    const [states, tables] = page.match(/(?<=```mermaid\n)[^`]*/g);
    for (const { diagnostics } of [parseState(states), parseEr(tables)]) {
      expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
    }
    const { model } = parseState(states);
    expect([model.states.length, model.transitions.length, parseEr(tables).model.entities.length]).toEqual([3, 3, 2]);
  });

  it("keeps odd names out of the syntax", async () => {
    const { unread, summary } = audit(await readDesign(mermaidDiagrams(await oddDesign()), "diagrams.md"));
    expect(unread).toEqual([]);
    expect(summary.machines[0].transitions).toHaveLength(moves.length);
  });
});

describe("tests", () => {
  function titlesIn(plan) {
    const titles = [];
    const body = plan.replace(/^import .*/m, "");
    new Function("describe", "it", body)((_, define) => define(), { todo: (title) => titles.push(title) });
    return titles;
  }

  it("has a case for each path, refusal, finding and structure", async () => {
    const design = await designOf(PARCELS);
    expect(titlesIn(testPlan(design, () => audit(design)))).toEqual([
      "out -> left (arrive)",
      "out -> signed (arrive [somebody is in])",
      "out -> lost (after 3 days)",
      "out leads nowhere but to left, signed or lost",
      "nothing leaves left",
      "nothing leaves signed",
      "nothing leaves lost",
      "unobservable-state:routes",
      "parcels.status: timeout out of out after 3 days",
      "routes: cap of 9 entries",
      "cap",
      "churn",
      "reload",
    ]);
  });

  it("gives a mended design its race and crash tests, and its invariants and scenarios", async () => {
    const design = await designOf({
      entities: {
        shows: { fields: { id: "int primary key", seats: "int not null" } },
        tickets: { fields: { id: "serial primary key", show_id: "int not null" } },
      },
      operations: {
        book: "BEGIN\nUPDATE shows SET seats = seats - 1 WHERE id = :id AND seats > 0\nrequire rows = 1\nINSERT INTO tickets (show_id) VALUES (:id)\nCOMMIT",
      },
      invariants: { "never oversold": { never: "SELECT id FROM shows WHERE seats < 0" } },
      scenarios: {
        "the last seat": {
          given: { shows: [{ id: 1, seats: 1 }] },
          requests: [{ book: { id: 1 } }, { book: { id: 1 } }],
        },
      },
    });
    const plan = testPlan(design, () => audit(design));
    expect(titlesIn(plan).filter((title) => !title.startsWith("orphan-records"))).toEqual([
      "never oversold",
      "the last seat",
      "book: guarded write, row count checked",
      "book, twice at once",
      "book, killed part-way",
    ]);
    expect(plan).toContain("after every commit, from: SELECT id FROM shows WHERE seats < 0");
    expect(plan).toContain("Given: shows (id = 1, seats = 1)");
    expect(plan).toMatch(/line \d+: INSERT INTO tickets/);
  });

  it("keeps a design's text from becoming code", async () => {
    const transitions = [{ from: "a", to: "b", guard: '"); throw 1; /*\u2028throw 2' }];
    const design = await designOf({
      title: "x\nthrow 3",
      entities: { t: { lifecycle: { initial: "a", transitions } } },
    });
    expect(titlesIn(testPlan(design, () => audit(design)))).toHaveLength(3);
  });
});
