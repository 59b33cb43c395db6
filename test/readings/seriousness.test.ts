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
