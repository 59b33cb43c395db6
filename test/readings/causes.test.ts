import { describe, expect, test } from "vitest";
import { reportOf } from "./samples.js";

// Its passages lie far apart, so that a finding's line tells which one it means.
const DOCUMENT = `# Allotments\n${Array.from({ length: 99 }, (_, at) => `Sentence ${at + 2}.\n`).join("")}`;
const SKIPPED = "skipped: [{lines: 1-100, why: the rest}]\n";
const brokenIn = async (reading, rule = "unmet-expectation") =>
  (await reportOf(DOCUMENT, reading + SKIPPED)).findings.find((finding) => finding.rule === rule);

const PLOTS = `entities:
  plots: {lines: 5, fields: {id: int primary key, closed: boolean not null default false, version: int not null default 1}}
  waterings: {lines: 8, fields: {plot: int primary key}}
operations:
  close: {lines: 50, steps: "UPDATE plots SET closed = true WHERE id = :id"}
`;
const closing = (steps, { lines = 48, never = "SELECT plot FROM waterings" } = {}) => `${PLOTS}  water:
    lines: 90
    steps: ${JSON.stringify(steps)}
scenarios:
  a closed plot is heeded:
    {lines: ${lines}, given: {plots: [{id: 1}]}, in_turn: true, requests: [{close: {id: 1}}, {water: {id: 1}}], never: "${never}"}
`;
const WATER = "INSERT INTO waterings (plot) VALUES (:id)";

describe("a promise that an earlier request does not keep", () => {
  test("names the write that nothing reads, and points to it", async () => {
    const { line, message } = await brokenIn(closing([WATER]));
    expect([line, message]).toEqual([
      50,
      expect.stringMatching(/close sets plots.closed on line 50, but water does not read that\.$/),
    ]);
  });

  test("points to the later flow where the promise is made of that", async () => {
    expect((await brokenIn(closing([WATER], { lines: 88 }))).line).toBe(90);
  });

  test("points to the later flow where that writes over the change", async () => {
    const never = "SELECT id FROM plots WHERE NOT closed";
    expect((await brokenIn(closing(["UPDATE plots SET closed = false WHERE id = :id"], { never }))).line).toBe(90);
  });

  test("names the read that picks its rows by other columns", async () => {
    const steps = ["SELECT closed FROM plots WHERE version > 1", "if rows = 0:", `  ${WATER}`].join("\n");
    expect((await brokenIn(closing(steps))).message).toContain(
      "the read on line 90 picks its rows by version, and misses",
    );
  });

  test.each(["SELECT closed FROM plots WHERE id = :id", "SELECT version FROM plots WHERE NOT closed"])(
    "blames no write that `%s` has seen",
    async (read) => {
      expect((await brokenIn(closing([read, WATER]))).message).not.toContain("The cause");
    },
  );
});

test("a request that a key fails points to that key", async () => {
  const reading = `${PLOTS}  water: {lines: 90, steps: "${WATER}"}
scenarios:
  twice: {lines: 30, in_turn: true, requests: [{water: {id: 1}}, {water: {id: 1}}], expect: [ok, ok]}
`;
  const { line, evidence } = await brokenIn(reading);
  expect([line, evidence.map(({ line, text }) => `${line} ${text}`)]).toEqual([
    8,
    ["8 the key that refuses it", "30 the promise", "90 where it goes wrong"],
  ]);
});

describe("a rule that breaks because time has passed", () => {
  test("names the row that a read leaves out", async () => {
    const reading = `entities:
  leases: {lines: 5, fields: {id: serial primary key, plot: int not null, ends_at: timestamp not null}}
operations:
  lease:
    lines: 50-90
    steps: |
      SELECT id FROM leases WHERE plot = :plot AND ends_at > now()   -- L50
      require rows = 0   -- L50
      INSERT INTO leases (plot, ends_at) VALUES (:plot, now() + interval '1 day')   -- L90
scenarios:
  once:
    lines: 30
    given: {leases: [{id: 1, plot: 1, ends_at: now() - 1h}]}
    in_turn: true
    requests: [{lease: {plot: 1}}]
    expect: [rejected]
`;
    const { line, message } = await brokenIn(reading);
    expect([line, message]).toEqual([50, expect.stringMatching(/leaves out leases 1, whose ends_at has passed\.$/)]);
  });

  test("names the key that a clean-up no longer finds", async () => {
    const reading = `operations:
  arrive:
    lines: 50
    steps: ["redis HSET visit:{id} gate 1 plot {id}", "redis EXPIRE visit:{id} 60", "redis SADD present {id}"]
  sweep:
    lines: 90
    trigger: cron
    steps: |
      for id, gate in visit:
        redis SREM present {id}
scenarios:
  gone: {lines: 30, in_turn: true, requests: [{arrive: {id: 1}}, {sweep: {}}], never: SELECT member FROM present}
`;
    const { line, message } = await brokenIn(reading);
    expect([line, message.replace(/.*in the end /, "")]).toEqual([
      90,
      "present has the member 1. visit:1 has expired by then, so sweep does not find it on line 90.",
    ]);
    expect(await brokenIn(reading.replace(', "redis EXPIRE visit:{id} 60"', ""))).toBeUndefined();
  });
});

describe("a record that one flow lacks", () => {
  const reading = (more) => `${PLOTS}  water: {lines: 90, steps: "${WATER}"}${more}
scenarios:
  recorded:
    lines: 30
    given: {plots: [{id: 1}]}
    in_turn: true
    requests: [{close: {id: 1}}]
    never: SELECT id FROM plots WHERE closed AND NOT EXISTS (SELECT 1 FROM waterings)
`;

  test("is med where one line sums that flow up, and no step reads the record", async () => {
    expect((await brokenIn(reading(""))).severity).toBe("med");
  });

  test("is serious where a step reads it, or the flow's writes are listed", async () => {
    const read = reading('\n  look: {lines: 95, steps: "SELECT plot FROM waterings"}');
    const listed = reading("").replace(
      /close: \{lines: 50.*/,
      'close: {lines: 50-51, steps: ["UPDATE plots SET closed = true -- L50", "UPDATE plots SET version = 2 -- L51"]}',
    );
    expect([(await brokenIn(read)).severity, (await brokenIn(listed)).severity]).toEqual(["high", "high"]);
  });
});
