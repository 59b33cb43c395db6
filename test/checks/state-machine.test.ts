import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { initialStatesOf } from "../../src/analysis/lifecycles/initial.js";
import { reach } from "../../src/analysis/lifecycles/reach.js";
import { longTest } from "../tiers.js";
import {
  afterChoosing,
  afterFixing,
  designOf,
  exhibitOf,
  findingsOf,
  idsOf,
  questionOf,
  reportOn,
  reportOnFixture,
} from "./auditing.js";

const jobs = (lifecycle, rest = {}, operations = {}) => ({ entities: { jobs: { lifecycle, ...rest } }, operations });
const FIELDS = { id: "int primary key", status: "text not null" };

function gridOf({ states, transitions }) {
  const cell = (from, to) => transitions.find((each) => each.from === from && each.to === to)?.status ?? "illegal";
  return Object.fromEntries(states.map((from) => [from, states.map((to) => cell(from, to)).join(" ")]));
}

describe("the matrix", () => {
  it("shows every cell of a paused campaign", async () => {
    const report = await reportOnFixture("state-machine/paused-campaign.flawed.yaml");
    const matrix = exhibitOf(report, "Transitions of campaigns.status");
    expect(matrix).toMatchObject({
      states: ["pending", "active", "paused", "completed", "cancelled"],
      initial: ["pending"],
      terminal: ["completed", "cancelled"],
      flawed: ["paused"],
    });
    expect(gridOf(matrix)).toEqual({
      pending: "illegal allowed illegal illegal allowed",
      active: "illegal illegal allowed allowed allowed",
      paused: "illegal allowed illegal illegal allowed",
      completed: "illegal illegal illegal illegal illegal",
      cancelled: "illegal illegal illegal illegal illegal",
    });
  });

  it("calls a cell guarded only when every way through it is", async () => {
    const transitions = [
      { from: "a", to: "b", event: "go", guard: "ready" },
      { from: "a", to: "c", guard: "late" },
      { from: "a", to: "c", after: "2h" },
    ];
    const report = await reportOn(jobs({ initial: "a", terminal: ["b", "c"], transitions }));
    expect(exhibitOf(report, "Transitions of jobs.status").transitions).toEqual([
      { from: "a", to: "b", status: "guarded", label: "go [ready]" },
      { from: "a", to: "c", status: "allowed", label: "[late], after 2 hours" },
    ]);
  });
});

describe("reachability", () => {
  it("agrees with a plain search, whatever the states are called", () => {
    const name = fc.constantFrom("a.b", "#a", "__proto__", "constructor", "start", "s1", "*", "", "完了", "0");
    fc.assert(
      fc.property(name, fc.array(fc.record({ from: name, to: name }), { maxLength: 15 }), (start, moves) => {
        const seen = new Set([start]);
        for (const state of seen) for (const { from, to } of moves) if (from === state) seen.add(to);
        expect(new Set(reach([start], moves).keys())).toEqual(seen);
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  longTest("finds the one dead end among a thousand states", async () => {
    const chain = Array.from({ length: 999 }, (_, index) => `s${index} -> s${index + 1}`);
    const report = await reportOn(jobs({ initial: "s0", terminal: ["s999"], transitions: [...chain, "s500 -> lost"] }));
    expect(report.findings.map(({ id }) => id)).toEqual(["zombie-state:jobs:status:lost"]);
  });

  it("reports a trap once, not the states that lead into it", async () => {
    const transitions = ["a -> done", "a -> b", "b -> c", "c -> d", "d -> c"];
    const [zombie, ...others] = findingsOf(
      await reportOn(jobs({ initial: "a", terminal: ["done"], transitions })),
      "zombie-state",
    );
    expect(others).toEqual([]);
    expect(zombie.message).toContain("reaches c (a -> b -> c) can only circle among c and d");
  });

  it("reports an unreachable island once", async () => {
    const transitions = ["a -> done", "x -> y", "y -> done"];
    const report = await reportOn(jobs({ initial: "a", terminal: ["done"], transitions }));
    expect(idsOf(report, "unreachable-state")).toEqual(["unreachable-state:jobs:status:x"]);
  });

  it("does not time a dead end out into success", async () => {
    const fields = { ...FIELDS, status: "text not null check (status in ('a', 'b', 'done'))" };
    const text = await afterFixing(
      jobs({ initial: "a", terminal: ["done"], transitions: ["a -> b", "a -> done"] }, { fields }),
      "zombie-state",
    );
    expect(text).toContain("to: expired");
    expect(text).toContain("'done', 'expired'");
  });
});

it("takes initial states from the lifecycle, the default and inserts", async () => {
  const design = await designOf(
    jobs(
      { initial: "a", transitions: ["a -> b", "b -> c"] },
      { fields: { ...FIELDS, status: "text default 'B'" } },
      { add: "INSERT INTO jobs (id, status) VALUES (:id, 'c')" },
    ),
  );
  const [entity] = design.entities;
  expect(initialStatesOf(design, entity, entity.lifecycles[0])).toEqual(["a", "b", "c"]);
});

describe("implicit states", () => {
  const lifecycle = {
    states: ["queued", "finished"],
    initial: "queued",
    terminal: ["finished"],
    transitions: ["queued -> finished"],
  };

  it.each([
    ["writes", "UPDATE jobs SET status = 'stalled' WHERE id = :id"],
    ["tests", "SELECT id FROM jobs WHERE status IN ('queued', 'stalled')"],
    ["tests", "SELECT status AS s FROM jobs WHERE id = :id\nrequire s <> 'stalled'"],
    ["inserts", "INSERT INTO jobs (id, status) VALUES (:id, 'stalled')"],
  ])("include one that a step %s", async (verb, steps) => {
    const [finding] = findingsOf(await reportOn(jobs(lifecycle, { fields: FIELDS }, { op: steps })), "implicit-state");
    expect(finding.message).toContain(`op ${verb} stalled`);
  });

  it("get a way out when listing them would leave a dead end", async () => {
    const op = "UPDATE jobs SET status = 'stalled' WHERE id = :id AND status = 'queued'";
    expect(await afterFixing(jobs(lifecycle, { fields: FIELDS }, { op }), "implicit-state")).toContain("from: stalled");
  });

  it("leave another table's status alone", async () => {
    const steps =
      "SELECT status FROM jobs WHERE id = :id\nSELECT status FROM hosts WHERE id = :id\nrequire status = 'up'";
    expect(idsOf(await reportOn(jobs(lifecycle, { fields: FIELDS }, { op: steps })), "implicit-state")).toEqual([]);
  });

  it("are corrected where they are a slip", async () => {
    const op = "UPDATE jobs SET status = 'finshed' WHERE id = :id AND status = 'queued'";
    const text = await afterFixing(jobs(lifecycle, { fields: FIELDS }, { op }), "implicit-state");
    expect(text).toContain("SET status = 'finished'");
    expect(text).not.toContain("finshed");
  });
});

it("keeps a terminal state final in the steps too", async () => {
  const lifecycle = { initial: "a", terminal: ["end"], transitions: ["a -> b", "b -> a", "b -> end", "end -> a"] };
  const op = "UPDATE jobs SET status = 'a' WHERE id = :id AND status IN ('b', 'end')";
  expect(await afterFixing(jobs(lifecycle, { fields: FIELDS }, { op }), "resurrection")).toContain("status IN ('b')");
});

describe("ambiguity", () => {
  it.each([
    [[undefined, undefined], 1],
    [["ok", "OK"], 1],
    [["ok", undefined], 0],
    [["ok", "not ok"], 0],
  ])("with the guards %j", async ([first, second], count) => {
    const transitions = [
      { from: "a", to: "b", event: "go", guard: first },
      { from: "a", to: "c", event: "Go", guard: second },
    ];
    const report = await reportOn(jobs({ initial: "a", terminal: ["b", "c"], transitions }));
    expect(idsOf(report, "ambiguous-transition")).toHaveLength(count);
  });
});

describe("side states", () => {
  const detour = (side) =>
    jobs({ initial: "on", terminal: ["off"], transitions: [`on -> ${side}`, `${side} -> on`, "on -> off"] });

  it("are known by their shape, unless they are named for another try", async () => {
    expect(idsOf(await reportOn(detour("aside")), "missing-transition")).toHaveLength(1);
    expect(idsOf(await reportOn(detour("retry_wait")), "missing-transition")).toEqual([]);
  });

  it.each(["A", "B"])("are settled by option %s", async (key) => {
    const report = await afterChoosing(detour("aside"), "direct-exit:jobs.status:aside", key);
    expect(report.findings).toEqual([]);
  });
});

describe("a timeout that stops one state short", () => {
  const worked = (last, timeout, operations = {}) => ({
    ...jobs({
      initial: "queued",
      terminal: ["done"],
      transitions: ["queued -> rendering", `rendering -> ${last}`, `${last} -> done`, timeout],
    }),
    operations,
  });
  const TIMED = { from: "rendering", to: "queued", after: "5m" };
  const RETURN = "UPDATE jobs SET status = 'queued' WHERE status = 'rendering'";
  const found = async (design) => idsOf(await reportOn(design), "missing-transition");

  it.each([
    ["its duration", worked("storing", TIMED)],
    ["its event", worked("storing", { from: "rendering", to: "queued", event: "lease expired" })],
    ["the job that makes it", worked("storing", "rendering -> queued", { reap: { trigger: "cron", steps: RETURN } })],
  ])("is known by %s", async (_, design) => {
    expect(await found(design)).toEqual(["missing-transition:jobs:status:storing:timeout"]);
  });

  it.each([
    ["nobody is at work in the next state", worked("rendered", TIMED)],
    ["the next state waits for someone", worked("awaiting_review", TIMED)],
    ["a request sends the row back", worked("storing", "rendering -> queued", { withdraw: RETURN })],
  ])("is not reported where %s", async (_, design) => {
    expect(await found(design)).toEqual([]);
  });

  it.each(["A", "B"])("is settled by option %s", async (key) => {
    const report = await afterChoosing(worked("storing", TIMED), "times-out:jobs.status:storing", key);
    expect(report.findings).toEqual([]);
  });
});

describe("an event from outside that comes after a job gave up", () => {
  const PAY = "UPDATE jobs SET status = 'paid' WHERE id = :id AND status = 'open'";
  const asked = async (steps) => {
    const { questions } = await reportOn({
      entities: { jobs: { fields: FIELDS } },
      queues: { paid: {} },
      externals: { refund: { effect: "payment" } },
      operations: {
        lapse: { trigger: "cron", steps: "UPDATE jobs SET status = 'expired' WHERE status = 'open'" },
        settle: { trigger: { queue: "paid" }, steps },
      },
    });
    return questions.map(({ id }) => id).filter((id) => id.startsWith("late-event"));
  };

  it("is asked about where it would be dropped", async () => {
    expect(await asked(PAY)).toEqual(["late-event:settle:jobs"]);
  });

  it.each([
    ["is undone", `${PAY}\nif rows = 0:\n  call refund(:id) key :id`],
    ["takes the row up again", PAY.replace("= 'open'", "IN ('open', 'expired')")],
  ])("is not where it %s", async (_, steps) => {
    expect(await asked(steps)).toEqual([]);
  });
});

describe("a guard", () => {
  const guarded = (guard, steps) => ({
    entities: {
      jobs: {
        fields: { ...FIELDS, tries: "int not null", approved_at: "timestamp" },
        lifecycle: { initial: "a", terminal: ["b"], transitions: [{ from: "a", to: "b", guard }] },
      },
      logs: { fields: { id: "int primary key", job_id: "int not null references jobs on delete cascade" } },
    },
    operations: { op: `${steps}\nrequire rows = 1` },
  });
  const MOVE = "UPDATE jobs SET status = 'b' WHERE id = :id AND status = 'a'";

  it.each([
    ["tries < 3", "AND tries < 3"],
    ["the job is approved", "AND approved_at IS NOT NULL"],
    ["the moon is full", "AND moon_full"],
  ])("%s becomes a condition", async (guard, sql) => {
    expect(await afterFixing(guarded(guard, MOVE), "unenforced-guard")).toContain(sql);
  });

  it("that names another table becomes a test for its rows", async () => {
    const [{ fixes }] = findingsOf(await reportOn(guarded("a log exists", MOVE)), "unenforced-guard");
    expect(fixes[0].code.replace(/\s+/g, " ")).toContain("EXISTS (SELECT 1 FROM logs WHERE logs.job_id = jobs.id)");
  });

  it.each([
    `${MOVE} AND tries < 3`,
    `SELECT tries FROM jobs WHERE id = :id\nrequire tries < 3\n${MOVE}`,
    `SELECT id FROM logs WHERE job_id = :id\nrequire rows > 0\n${MOVE}`,
  ])("counts as tested by %j", async (steps) => {
    expect(idsOf(await reportOn(guarded("few tries", steps)), "unenforced-guard")).toEqual([]);
  });
});

describe("questions about a whole lifecycle", () => {
  const open = jobs({ initial: "a", transitions: ["a -> done", "a -> waiting"] });

  it("ask for the ends instead of reporting dead ones", async () => {
    const report = await reportOn(open);
    expect(report.findings).toEqual([]);
    expect(questionOf(report, "terminal:jobs.status").options.map(({ key }) => key)).toEqual(["A", "B", "C", "D"]);
    const after = await afterChoosing(open, "terminal:jobs.status", "B");
    expect(idsOf(after, "zombie-state")).toEqual(["zombie-state:jobs:status:waiting"]);
  });

  it("ask how transitions are made until an operation says", async () => {
    const after = await afterChoosing(open, "transitions:jobs.status", "C");
    expect(after.summary.operations.map(({ name }) => name)).toEqual([
      "move jobs from a to done",
      "move jobs from a to waiting",
    ]);
    expect(questionOf(after, "transitions:jobs.status")).toBeUndefined();
  });
});

it("does not take the NULL of a new row for a state that it is stuck in", async () => {
  const report = await reportOn({
    entities: { rentals: { fields: { id: "serial primary key", status: "text" } } },
    operations: {
      swap: "INSERT INTO rentals (status) VALUES (NULL)\nUPDATE rentals SET status = 'cancelled' WHERE id = :old",
    },
  });
  expect([idsOf(report, "stuck-state"), idsOf(report, "partial-write")]).toEqual([[], ["partial-write:swap"]]);
});
