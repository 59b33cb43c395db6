import { describe, expect, test } from "vitest";
import { withRepeatsLowered } from "../../src/audit/repeats.js";
import { perhapsSketched, worthASecondLook } from "../../src/translate/second-look.js";
import { DOCUMENT, designOf, READING, reportOf, SPEND } from "./samples.js";

const scenario = (name, rest) => `scenarios:
  ${name}:
    lines: [7-8, 3]
    given: {sites: [{id: 1, free: 1}]}
    requests: [{Renting: {id: 1}}, {Renting: {id: 1}}]
    ${rest.join("\n    ")}
`;
const RACE = scenario("one of two gets it", ["expect: [ok, rejected]", "says: if it has NONE, we answer `409`"]);
const UNMET = "unmet-expectation:one-of-two-gets-it";
const findingsOf = async (reading, document = DOCUMENT) => (await reportOf(document, reading)).findings;
const citedBy = ({ evidence }) => evidence.map(({ line, text, code }) => `${line} ${text}: ${code}`);

describe("a finding in a document", () => {
  test("quotes each line that takes part", async () => {
    const [spend, unmet] = await findingsOf(READING + RACE);
    expect(citedBy(spend)).toEqual([
      "7 the check: We look whether the site has a locker free.",
      "9 the write that outdates the check: Otherwise we take one, and file the rental.",
    ]);
    expect(citedBy(unmet)).toContain("8 the promise: if it has NONE, we answer `409`");
  });

  test("also quotes a step's second account", async () => {
    const [spend] = await findingsOf(READING.replace("-- L7", "-- L7, L3"));
    expect(citedBy(spend)[0]).toBe("3 the same step as line 7: They stand in every station.");
  });

  test("quotes none of the reading's steps", async () => {
    const [, unmet] = await findingsOf(READING + scenario("both get one", ["in_turn: true", "expect: [ok, ok]"]));
    expect([unmet.message, unmet.fixes[0].code]).toEqual([expect.stringMatching(/It stops at line 8\.$/), ""]);
  });

  test("points to the test that passed the work by, where the last request did nothing", async () => {
    const idle = READING.replace("require free > 0   -- L8", "if free = 0:\n        return");
    const promise = scenario("both are counted", ["in_turn: true", "never: SELECT id FROM sites WHERE free <> -1"]);
    const unmet = (await findingsOf(idle + promise)).find(({ rule }) => rule === "unmet-expectation");
    expect(unmet.line).toBe(7);
  });

  test("does not deny a redelivery that its start may hold", async () => {
    const reading = `entities:
  rentals: {lines: 9, fields: {id: serial primary key, locker: int not null}}
operations:
  file: {lines: 9, trigger: {queue: rented}, steps: "INSERT INTO rentals (locker) VALUES (:locker)"}
invariants:
  one each: {lines: 9, never: "SELECT a.id FROM rentals a JOIN rentals b ON a.locker = b.locker AND a.id < b.id"}
`;
    const { message } = (await findingsOf(reading)).find(({ rule }) => rule === "invariant-violation");
    expect(message).toMatch(/^When an event comes on rented, or comes again, /);
  });

  test("points to the repeated request, not to what follows from it", async () => {
    const reading = `entities:
  rentals: {lines: 9, fields: {id: serial primary key, billed: boolean not null default false}}
operations:
  rent:
    lines: 9
    client_retries: true
    steps: ["INSERT INTO rentals DEFAULT VALUES RETURNING id", "publish rented(id = :id)"]
  bill: {lines: 13, trigger: {queue: rented}, steps: "UPDATE rentals SET billed = true WHERE id = :id"}
`;
    const lines = (await findingsOf(reading)).flatMap(({ rule, line }) => (rule === "duplicate-effect" ? line : []));
    expect(new Set(lines)).toEqual(new Set([9]));
  });

  test("says so where a repeated request writes again by another path", async () => {
    const reading = `entities:
  members: {lines: 7, fields: {id: int primary key, known: boolean not null default false, points: int not null default 0}}
operations:
  top up:
    lines: 9
    client_retries: true
    steps: |
      UPDATE members SET known = true, points = 5 WHERE id = :id AND NOT known
      if rows = 0:
        UPDATE members SET points = points + 5 WHERE id = :id
`;
    const { message } = (await findingsOf(reading)).find(({ rule }) => rule === "partial-write");
    expect(message).toContain("the second run takes another path and writes again");
  });
});

describe("a finding with the cause of another", () => {
  const levelsOf = async (reading) =>
    (await findingsOf(reading)).map(({ id, severity, sameAs }) => [id, severity, sameAs]);

  test("keeps its level once it can fail a run, so that a known finding hides no new one", async () => {
    const [spend, unmet] = await findingsOf(READING + RACE);
    const confirmed = [spend, { ...unmet, severity: "high" }].map((each) => ({ ...each, confidence: "confirmed" }));
    expect(withRepeatsLowered(confirmed)[1]).toMatchObject({ severity: "high", sameAs: SPEND });
  });

  test("points to it, at a lower level", async () => {
    expect(await levelsOf(READING + RACE)).toEqual([
      [SPEND, "critical", undefined],
      [UNMET, "med", SPEND],
    ]);
  });

  test("is not one that only goes wrong at the same step", async () => {
    const reading = `${READING}invariants:
  at most five: {lines: 13, never: SELECT id FROM sites WHERE free > 5}
scenarios:
  a closed site takes no return:
    {lines: 13, given: {sites: [{id: 1, free: 0}]}, in_turn: true, requests: [{Returning: {id: 1}}], expect: [rejected]}
`;
    const atTheReturn = (await findingsOf(reading)).filter(({ line }) => line === 13);
    expect(atTheReturn.map(({ sameAs }) => sameAs)).toEqual([undefined, undefined]);
  });

  test("stands by itself once the other is accepted", async () => {
    const accepted = `accepted: [{finding: "${SPEND}", reason: rare, lines: 9}]\n`;
    expect(await levelsOf(READING + RACE + accepted)).toEqual([[UNMET, "high", undefined]]);
  });
});

describe("what a promise says", () => {
  const slipsOf = async (says) =>
    (await designOf(DOCUMENT, READING + scenario("s", [`says: "${says}"`]))).reading.slips.length;

  test.each([
    ["a locker free. If it has none", 0],
    ["We look ... answer 409", 0],
    ["A return puts the locker back", 1],
    ["we never overbook", 1],
  ])("%j is looked for in the cited lines", async (says, slips) => {
    expect(await slipsOf(says)).toBe(slips);
  });

  const notesOn = async (more) => worthASecondLook(await designOf(DOCUMENT, more)).map(({ text }) => text);
  const rule = (keys) => `${READING}invariants: {r: {lines: 8, never: SELECT id FROM sites WHERE free < 0, ${keys}}}`;

  test.each([
    ["when: always", [expect.stringContaining("Quote the words")]],
    ["implied: true", []],
    ["says: we answer 409", []],
    ["says: we answer 409, when: settled", [expect.stringContaining("after a crash")]],
  ])("with %j gets its note", async (keys, notes) => {
    expect(await notesOn(rule(keys))).toEqual(notes);
  });

  test.each([
    ["", "L9", 1],
    ["sketched: true, ", "L9", 0],
    ["sketched: false, ", "L9", 0],
    ["", "L13", 0],
  ])("a flow with %j whose second step cites %s gets %i notes", async (mark, line, count) => {
    const steps = JSON.stringify(`redis SET seen 1   -- L9\nredis SET done 1   -- ${line}`);
    const design = await designOf(DOCUMENT, `operations: {keep: {lines: 9, ${mark}steps: ${steps}}}`);
    expect(perhapsSketched(design, design)).toHaveLength(count);
  });

  test.each([
    ["SET k:{id} 1 EX {left}", 1],
    ["EXPIRE k:{id} {left}", 1],
    ["SET k:{id} 1 PX {left}", 0],
    ["SET k:{id} 1 EX {left / 1000}", 0],
  ])("the time that is left in %j gets %i notes", async (command, count) => {
    const steps = ["let left = :ends - now()", `redis ${command}`];
    expect(await notesOn(`operations: {keep: {lines: 9, steps: ${JSON.stringify(steps)}}}`)).toHaveLength(count);
  });
});

test("what a reading adds to a column that was read exactly holds, and is listed as assumed", async () => {
  const document = `${DOCUMENT}\n\`\`\`sql\nCREATE TABLE sites (id int PRIMARY KEY, free int NOT NULL);\n\`\`\`\n`;
  const design = await designOf(document, READING.replace("free: int not null", "free: int default 4"));
  expect(design.entities[0].columns[1]).toMatchObject({ notNull: true, default: { value: 4 }, span: { line: 16 } });
  expect(design.assumptions.map(({ text }) => text)).toContainEqual(expect.stringContaining("sites.free is as the"));
  expect((await designOf(document, READING)).assumptions.map(({ text }) => text).join()).not.toContain("sites.free");
});
