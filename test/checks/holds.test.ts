import { expect, test } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { designOf, flawsOn, idsOf, reportOnFixture } from "./auditing.js";

const idsIn = async (text) => (await flawsOn(text)).findings.map(({ id }) => id);

test("an entry that is only filled in where it is missing is no hold", async () => {
  const design = (more) => `
resources: {seen: {in: cache, ttl: 1h, ephemeral: true}}
operations:
  look: |
    atomic:
      get known = seen[:page]
      if known IS NULL:
        set seen[:page] = :visitor
    ${more}
  forget: remove seen[:page]`;
  expect(await idsIn(design(""))).toEqual([]);
  expect(await idsIn(design("require known IS NULL"))).toEqual(["unowned-release:forget:seen"]);
});

test("a race after a refusal shows the refusal", async () => {
  const [{ timeline }] = (await reportOnFixture("workflows/decline-compensated-twice.flawed.yaml")).findings;
  expect(JSON.stringify(timeline)).toContain("acquirer.capture refuses");
});

test("a timer that frees a later hold is one finding", async () => {
  const report = await reportOnFixture("systems/redis-timer-frees-the-next-hold.flawed.yaml");
  expect([idsOf(report, "check-then-act"), idsOf(report, "unowned-release")]).toEqual([
    ["check-then-act:expire:hold:timer"],
    [],
  ]);
});

const LEASED = `
schema: CREATE TABLE reports (id int PRIMARY KEY, head text); CREATE TABLE copies (id int PRIMARY KEY, head text);
resources: {gate: {in: cache, ttl: 30s}}
operations:
  publish:
    client_retries: true
    steps: |
      lock gate[:id]
      UPDATE reports SET head = :text WHERE id = :id
      UPDATE copies SET head = :text WHERE id = :id
      unlock gate[:id] if held
`;

test("a holder that writes after its lease was taken over acts on a stale check", async () => {
  expect(await idsIn(LEASED)).toEqual(["check-then-act:publish:gate:on-expiry"]);
});

test("that stays accepted under the id of a partial write", async () => {
  const accepted = "accepted: [{finding: 'partial-write:publish:on-expiry', reason: It takes a second.}]";
  const report = audit(await designOf(LEASED + accepted));
  expect([report.findings, report.accepted.length, report.warnings]).toEqual([[], 1, []]);
});

test("and stays dismissed by the answer that was stored for that", async () => {
  expect(await idsIn(`${LEASED}answers: {"outlasts:partial-write:publish": B}`)).toEqual([]);
});
