import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { afterChoosing, reportOn } from "../checks/auditing.js";
import { sampledEach } from "../tiers.js";
import { DOUBLE_SPEND, idsIn, TICKETS } from "./designs.js";

const reason = "We overbook on purpose.";
const warningsOf = ({ warnings }) => warnings.map(({ message }) => message);

describe("an accepted finding", () => {
  test("still counts under the id that an overtaken message's wrong copy once had", async () => {
    const design = readFileSync("test/fixtures/designs/queues/waiting-message-is-overtaken.flawed.yaml", "utf8");
    const entry = { finding: "state-desync:put-flights-id-gate:board_lines.gate", reason };
    const { accepted, findings } = await reportOn(design + stringify({ accepted: [entry] }));
    expect([accepted.map(({ id }) => id), findings]).toEqual([["stale-cache:board_lines:gate"], []]);
  });

  test.each([{ finding: DOUBLE_SPEND }, { rule: "double-spend", subject: "book" }, { rule: "double-spend" }])(
    "stays in the report and does not count: %j",
    async (entry) => {
      expect(
        await reportOn({ ...TICKETS, answers: { "client-retries": "B" }, accepted: [{ ...entry, reason }] }),
      ).toMatchObject({
        verdict: "pass",
        findings: [],
        accepted: [{ id: DOUBLE_SPEND, reason }],
        warnings: [],
      });
    },
  );

  test.each([{ finding: "double-spend:book" }, { rule: "double-spend", subject: "shows" }, { rule: "deadlock" }])(
    "that matches nothing is a warning: %j",
    async (entry) => {
      const report = await reportOn({ ...TICKETS, accepted: [{ ...entry, reason }] });
      expect(report).toMatchObject({ verdict: "unsafe", findings: [{ id: DOUBLE_SPEND }], accepted: [] });
      expect(warningsOf(report)).toEqual([expect.stringContaining("matches no finding")]);
    },
  );

  const spend = (price) => [
    "SELECT coins FROM purses WHERE id = :id",
    `UPDATE purses SET coins = :coins - ${price} WHERE id = :id`,
  ];
  const locked = (lock, price) => [`lock ${lock}[:id]`, ...spend(price)];
  const racers = [
    ["buy", locked("buying", 1)],
    ["tip", locked("tipping", 2)],
  ];

  sampledEach(
    test,
    [
      ["buy", racers],
      ["tip", racers.toReversed()],
    ],
    2,
  )("may blame either of two racers, whichever is declared first: %s", async (blamed, operations) => {
    const report = await reportOn({
      entities: { purses: { fields: { id: "int primary key", coins: "int not null" } } },
      resources: { buying: { in: "cache", ttl: "1m" }, tipping: { in: "cache", ttl: "1m" } },
      operations: Object.fromEntries(operations),
      accepted: [{ finding: `lost-update:${blamed}:purses`, reason }],
    });
    expect([idsIn(report.accepted), report.warnings]).toEqual([["lost-update:tip:purses"], []]);
  });

  test("hides no other finding of its rule", async () => {
    const report = await reportOn({
      entities: { ...TICKETS.entities, buses: TICKETS.entities.shows },
      operations: { ...TICKETS.operations, ride: TICKETS.operations.book.map((s) => s.replace("shows", "buses")) },
      accepted: [{ finding: DOUBLE_SPEND, reason }],
    });
    expect([report.verdict, idsIn(report.findings)]).toEqual(["unsafe", ["double-spend:ride:buses"]]);
  });
});

describe("an answer", () => {
  const LIKES = {
    entities: TICKETS.entities,
    operations: { grow: "UPDATE shows SET seats = seats + 1 WHERE id = :id" },
  };
  const optionsOf = async () => (await reportOn(LIKES)).questions[0].options;

  test("closes its question, in either letter case", async () => {
    expect(await reportOn(LIKES)).toMatchObject({
      verdict: "needs-confirmation",
      questions: [{ id: "client-retries" }],
    });
    const { key } = (await optionsOf()).find(({ edit }) => !edit);
    for (const letter of [key, key.toLowerCase()]) {
      const report = await reportOn({ ...LIKES, answers: { "client-retries": letter } });
      expect(report).toMatchObject({ verdict: "pass", questions: [], warnings: [] });
    }
  });

  test("that is no option, or that needs an edit, leaves the question open and says so", async () => {
    const { key } = (await optionsOf()).find(({ edit }) => edit);
    for (const letter of [key, "Z"]) {
      const report = await reportOn({ ...LIKES, answers: { "client-retries": letter } });
      expect(idsIn(report.questions)).toEqual(["client-retries"]);
      expect(warningsOf(report)).toEqual([expect.stringContaining(`${letter} does not settle client-retries`)]);
    }
  });

  test("that changes the design can bring a finding", async () => {
    const { key } = (await optionsOf()).find(({ edit }) => edit);
    const report = await afterChoosing(LIKES, "client-retries", key);
    expect([idsIn(report.findings), report.questions]).toEqual([["duplicate-effect:grow"], []]);
  });
});

test("ids stay the same when lines move and other parts change", async () => {
  const lifecycle = { initial: "open", terminal: ["done"], transitions: ["open -> done", "open -> lost"] };
  const entities = { ...TICKETS.entities, claims: { lifecycle } };
  const before = await reportOn(stringify({ ...TICKETS, entities }));
  const after = await reportOn(
    stringify({
      title: "Moved",
      operations: { look: "SELECT id FROM halls", book: ["let unused = 1", ...TICKETS.operations.book] },
      entities: { halls: { fields: { id: "int primary key" } }, ...entities },
    }),
  );
  const lineOf = (report) => report.findings.find(({ id }) => id === DOUBLE_SPEND).line;
  expect(lineOf(after)).not.toBe(lineOf(before));
  expect(idsIn(before.findings)).toEqual([DOUBLE_SPEND, "zombie-state:claims:status:lost"]);
  expect(idsIn(after.findings)).toEqual(idsIn(before.findings));
  expect(idsIn(before.questions)).toContain("dead-end:claims.status:lost");
  expect(idsIn(after.questions)).toEqual(expect.arrayContaining(idsIn(before.questions)));
});
