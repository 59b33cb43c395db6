import { describe, expect, test } from "vitest";
import { DOCUMENT, READING, reportOf, SPEND } from "./samples.js";

const SKIPPED = "skipped: [{lines: 1-13, why: the rest}]\n";
const levelsOf = async (reading) =>
  Object.fromEntries((await reportOf(DOCUMENT, reading + SKIPPED)).findings.map(({ id, severity }) => [id, severity]));

const TWO_WRITES = `entities:
  rentals: {lines: 9, fields: {id: serial primary key, site: int not null}}
  receipts: {lines: 9, fields: {rental: int primary key}}
operations:
  Renting:
    lines: 9
    client_retries: false
    steps: |
      INSERT INTO rentals (site) VALUES (:site) RETURNING id
      INSERT INTO receipts (rental) VALUES (:id)
`;

describe("a finding that rests on a reading", () => {
  test("is med, and says why, where the outcome only differs from a clean run's", async () => {
    const [finding] = (await reportOf(DOCUMENT, TWO_WRITES + SKIPPED)).findings;
    expect([finding.id, finding.severity]).toEqual(["partial-write:renting", "med"]);
    expect(finding.readings.join()).toContain("is med until then, since no run shows a stated rule broken");
  });

  test("is serious where the same run breaks a stated rule", async () => {
    const rule = `invariants:
  every rental has a receipt:
    lines: 9
    when: settled
    never: SELECT id FROM rentals WHERE NOT EXISTS (SELECT 1 FROM receipts WHERE rental = rentals.id)
`;
    expect(await levelsOf(TWO_WRITES + rule)).toMatchObject({
      "invariant-violation:renting:every-rental-has-a-receipt": "high",
    });
  });

  test("is serious where a race defeats a check, or a payment is wrong", async () => {
    expect((await reportOf(DOCUMENT, READING)).findings[0]).toMatchObject({ id: SPEND, severity: "critical" });
    const paying = `externals: {bank.charge: {lines: 9, effect: payment}}
operations:
  charge: {lines: 9, trigger: {queue: rented}, steps: call bank.charge(:rental)}
`;
    expect(await levelsOf(paying)).toEqual({ "duplicate-effect:charge": "critical" });
  });

  const RULE = `invariants:
  every rental has a receipt:
    {lines: 9, when: settled, never: "SELECT id FROM rentals WHERE id NOT IN (SELECT rental FROM receipts)"}
`;
  const doubtsOf = async (reading, rule) =>
    (await reportOf(DOCUMENT, reading + SKIPPED)).findings
      .filter((finding) => finding.rule === rule)
      .map(({ severity, readings }) => `${severity}: ${readings.at(-1).replace(/.*since /, "")}`);

  test("is med where a scheduled job may mend what a crash left", async () => {
    const job = `  catch up:
    lines: 13
    trigger: cron
    steps: INSERT INTO receipts (rental) SELECT id FROM rentals ON CONFLICT DO NOTHING
`;
    expect(await doubtsOf(TWO_WRITES + job + RULE, "invariant-violation")).toEqual([
      "med: it holds only if the scheduled job does not mend it",
    ]);
  });

  const sketch = (reading, name) => reading.replace(`  ${name}:\n`, `  ${name}:\n    sketched: true\n`);
  const RENTING = READING.replace(/skipped:[\s\S]*/, "");

  test("is med where it needs a flow whose steps the reader chose, and only there", async () => {
    expect(await doubtsOf(sketch(RENTING, "Renting"), "double-spend")).toEqual([
      expect.stringMatching(/^med: it holds only if "Renting", whose steps the document does not give/),
    ]);
    expect((await levelsOf(sketch(RENTING, "Returning")))[SPEND]).toBe("critical");
  });

  test("is med where work breaks off, and no promise speaks of that", async () => {
    const paying = TWO_WRITES.replace("      INSERT INTO receipts", "      call bank.charge(:id)\n$&");
    const doubts = await doubtsOf(`${paying}externals: {bank.charge: {lines: 9, effect: payment}}\n`, "dual-write");
    expect(doubts).toEqual([expect.stringMatching(/^med: .* finishes the work$/)]);
  });

  const FLOOR = `entities:
  sites: {lines: 7, fields: {id: int primary key, size: int not null default 1}}
operations:
  resize: {lines: 9, params: {size: [0]}, steps: "UPDATE sites SET size = :size WHERE id = :id"}
invariants:
  a site has a locker: {lines: 3, never: SELECT id FROM sites WHERE size = 0}
`;

  test("is med where input that the checker chose breaks a rule, and serious where a scenario's does", async () => {
    expect(await doubtsOf(FLOOR, "invariant-violation")).toEqual([
      "med: it holds only if the data and the input that the checker chose can occur",
    ]);
    const example = `scenarios:
  closing: {lines: 9, in_turn: true, given: {sites: [{id: 1, size: 1}]}, requests: [{resize: {id: 1, size: 0}}]}
`;
    expect(await doubtsOf(FLOOR + example, "invariant-violation")).toEqual([expect.stringMatching(/^high/)]);
  });

  test("is med where a mirror alone says that a copy is wrong", async () => {
    const reading = `entities:
  sites: {lines: 7, fields: {id: int primary key, rented: int not null}, mirrors: {rented: "SELECT count(*) FROM rentals WHERE site = :id"}}
  rentals: {lines: 9, fields: {id: serial primary key, site: int not null references sites}}
operations:
  rent: {lines: 9, steps: "INSERT INTO rentals (site) VALUES (:site)"}
  count: {lines: 9, steps: "UPDATE sites SET rented = rented + 1 WHERE id = :id"}
`;
    expect(new Set(await doubtsOf(reading, "state-desync"))).toEqual(
      new Set([expect.stringMatching(/^med: no run shows/)]),
    );
  });

  test.each([
    ["views", "med"],
    ["balance", "critical"],
  ])("where a race loses an update of %s, it is %s", async (column, level) => {
    const reading = `entities:
  cards: {lines: 7, fields: {id: int primary key, ${column}: int not null}}
operations:
  change:
    lines: 9
    client_retries: false
    steps: ["SELECT ${column} AS old FROM cards WHERE id = :id", "UPDATE cards SET ${column} = :old + 1 WHERE id = :id"]
`;
    expect(await levelsOf(reading)).toMatchObject({ "lost-update:change:cards": level });
  });

  test("is serious where two requests both create what a check allows once", async () => {
    const reading = `entities:
  rentals: {lines: 9, fields: {id: serial primary key, renter: int not null}}
operations:
  rent:
    lines: 9
    steps: ["SELECT id FROM rentals WHERE renter = :renter", "require rows = 0", "INSERT INTO rentals (renter) VALUES (:renter)"]
`;
    expect(await levelsOf(reading)).toEqual({ "duplicate-creation:rent:rentals": "high" });
  });

  test("is med where a request fails only because its tries run out", async () => {
    const reading = `database: mongodb
entities:
  sites: {lines: 7, fields: {id: int primary key, free: int not null}}
operations:
  rent:
    lines: 9
    steps: |
      retry 1:
        BEGIN
        UPDATE sites SET free = free - 1 WHERE id = :id
        COMMIT
scenarios:
  both get a locker: {lines: 9, given: {sites: [{id: 1, free: 2}]}, requests: [{rent: {id: 1}}, {rent: {id: 1}}], expect: [ok, ok]}
`;
    expect(await doubtsOf(reading, "unmet-expectation")).toEqual(["med: it holds only if the tries on line 9 run out"]);
  });

  test("is med where it needs two scheduled runs to overlap", async () => {
    const jobs = READING.replace("    client_retries: false", "    trigger: cron")
      .replace("WHERE id = :id   -- L7", "WHERE id = 1")
      .replace("WHERE id = :id   -- L9", "WHERE id = 1")
      .replace(/skipped:[\s\S]*/, "");
    expect(await doubtsOf(jobs, "double-spend")).toEqual(["med: it holds only if two runs of scheduled jobs overlap"]);
  });

  test("is med where it needs a read to be eventually consistent", async () => {
    const reading = `database: dynamodb
entities:
  cards: {lines: 7, fields: {id: int primary key, blocked: boolean not null}}
externals: {bank.charge: {lines: 9, effect: payment}}
operations:
  block: {lines: 13, steps: "UPDATE cards SET blocked = true WHERE id = :id"}
  pay:
    lines: 7
    steps: ["SELECT blocked FROM cards WHERE id = :id", require not blocked, "call bank.charge(:id)"]
`;
    expect(await doubtsOf(reading, "stale-read")).toEqual([
      "med: it holds only if the read on line 7 is not strongly consistent",
    ]);
  });

  test("is med where it is a supposed safeguard that brings it about", async () => {
    const guarded = `entities:
  rentals: {lines: 9, fields: {id: int primary key, billed: boolean not null default false}}
externals: {bank.charge: {lines: 9, effect: payment}}
unstated:
  once: {lines: 9, ask: Is a repeated message dropped?}
operations:
  bill:
    lines: 9
    trigger: {queue: rented}
    steps: |
      if once:
        UPDATE rentals SET billed = true WHERE id = :id AND NOT billed
        require rows = 1
      call bank.charge(:id) key :id
`;
    const { findings } = await reportOf(DOCUMENT, guarded + SKIPPED);
    const lost = findings.find(({ rule }) => rule === "dual-write");
    expect([lost.severity, lost.readings.at(-1)]).toEqual([
      "med",
      expect.stringContaining("only if the answer to this is yes: Is a repeated message dropped?"),
    ]);
  });
});

test("a flaw in a step that several flows share is one finding, unless one of them is accepted", async () => {
  const flow = (name) => `  ${name}:
    lines: 9
    client_retries: false
    steps: |
      INSERT INTO rentals (site) VALUES (:site) RETURNING id   -- L8
      INSERT INTO receipts (rental) VALUES (:id)   -- L9
`;
  const both = TWO_WRITES.slice(0, TWO_WRITES.indexOf("  Renting")) + flow("Renting") + flow("Lending") + SKIPPED;
  const [finding, ...others] = (await reportOf(DOCUMENT, both)).findings;
  expect([finding.message, others]).toEqual([expect.stringContaining("The same step has this flaw in Lending."), []]);
  const waived = `${both}accepted: [{rule: partial-write, subject: Renting, reason: rare, lines: 9}]\n`;
  expect((await reportOf(DOCUMENT, waived)).findings.map(({ id }) => id)).toEqual(["partial-write:lending"]);
});

describe("a broken promise that needs what the document leaves unsaid", () => {
  const doubtOf = async (reading) => {
    const { severity, readings } = (await reportOf(DOCUMENT, reading + SKIPPED)).findings.find(
      ({ rule }) => rule === "unmet-expectation",
    );
    return `${severity}: ${readings.at(-1)}`;
  };
  const closing = (policy) => `entities:
  yards: {lines: 9, fields: {id: int primary key}}
  sheds: {lines: 9, fields: {id: int primary key, yard: int references yards ${policy}}}
operations:
  close: {lines: 9, steps: "DELETE FROM yards WHERE id = :id"}
scenarios:
  a yard can be closed:
    {lines: 9, given: {yards: [{id: 1}], sheds: [{id: 1, yard: 1}]}, in_turn: true, requests: [{close: {id: 1}}], expect: [ok]}
`;

  test("is med where no delete policy is given, and serious where one is", async () => {
    expect(await doubtOf(closing(""))).toMatch(/^med: .*rows of sheds block the delete of their row of yards/);
    expect(await doubtOf(closing("on delete restrict"))).toMatch(/^high/);
  });

  const ticking = (limit) => `entities:
  bikes: {lines: 9, fields: {id: int primary key, sent: boolean not null default false}}
operations:
  tick: {lines: 9, trigger: poll, steps: "UPDATE bikes SET sent = true WHERE id IN (SELECT id FROM bikes WHERE NOT sent ORDER BY id LIMIT ${limit})"}
scenarios:
  a tick sends one bike:
    {lines: 9, given: {bikes: [{id: 1}, {id: 2}]}, in_turn: true, requests: [{tick: {}}], never: "SELECT id FROM bikes WHERE sent AND id = 2"}
`;

  test("is med where only a further run of its poll breaks it, and serious where its own run does", async () => {
    expect(await doubtOf(ticking(1))).toMatch(/^med: .*also meant for the runs of "tick" that follow/);
    expect(await doubtOf(ticking(2))).toMatch(/^high/);
  });

  const ringing = (more) => `resources:
  rung: {lines: 9, in: cache}
operations:
  ring: {lines: 9, steps: "get was = rung[:id]\\nrequire was IS NULL"}${more}
scenarios:
  a bell rings once: {lines: 9, in_turn: true, requests: [{ring: {id: 1}}, {ring: {id: 1}}], expect: [ok, rejected]}
`;

  test("is med where it reads state that no flow writes, and serious where another flow does", async () => {
    expect(await doubtOf(ringing(""))).toMatch(/^med: .*nothing that the document leaves out writes rung/);
    expect(await doubtOf(ringing('\n  test: {lines: 9, steps: "set rung[:id] = 1"}'))).toMatch(/^high/);
  });
});

test("a reading's transitions are added to those that the document draws", async () => {
  const document =
    "# Loans\n\n```mermaid\nstateDiagram-v2\n  [*] --> out\n  out --> back\n```\n\nA loan that is back can be archived.\n";
  const reading = `entities:
  loans:
    lines: 9
    fields: {id: int primary key, status: text not null}
    lifecycle: {field: status, states: [out, back, archived], transitions: [{from: back, to: archived, lines: 9}]}
operations:
  return: {lines: 6, steps: "UPDATE loans SET status = 'back' WHERE id = :id AND status = 'out'"}
skipped: [{lines: 1-8, why: the rest}]
`;
  const { findings, warnings } = await reportOf(document, reading);
  expect(findings.filter(({ rule }) => ["illegal-transition", "unreachable-state"].includes(rule))).toEqual([]);
  expect(warnings).toEqual([]);
});
