import { describe, expect, test } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { readDesign } from "../../src/read/index.js";
import { printDesign } from "../../src/write/yaml.js";

const EITHER = `entities:
  sites: {fields: {id: int primary key, free: int not null}}
unstated:
  idle: Does a visit run in a transaction?
  locked: Is the site locked?
  checked:
    ask: Is a negative count refused?
    yes: {entities: {sites: {constraints: [check (free >= 0)]}}}
operations:
  visit:
    client_retries: false
    steps: |
      if idle:
        BEGIN
      SELECT free FROM sites WHERE id = :id
      if idle:
        COMMIT
  rent:
    client_retries: false
    steps: |
      BEGIN
      if not locked:
        SELECT free FROM sites WHERE id = :id
      else:
        SELECT free FROM sites WHERE id = :id FOR UPDATE
      require free > 0
      UPDATE sites SET free = free - 1 WHERE id = :id
      COMMIT
`;
const SPEND = "double-spend:rent:sites";

const reportOf = async (text, options) => audit(await readDesign(text, "design.yaml"), options);
const stakesOf = ({ questions }) =>
  questions.flatMap(({ id, atStake }) => (atStake ? [[id, ...atStake.map((each) => each.id)]] : []));

describe("what is left open", () => {
  test("is one question for the smallest set of silences, and none for a harmless one", async () => {
    const report = await reportOf(EITHER);
    expect([report.findings, stakesOf(report)]).toEqual([[], [["unstated:locked+checked", SPEND]]]);
    const [{ options, atStake }] = report.questions;
    expect(options.map(({ key }) => key)).toEqual(["A", "B", "C"]);
    expect(atStake[0].timeline.length).toBeGreaterThan(3);
    expect(atStake[0].fixes.map(({ code }) => code)).toEqual([
      expect.stringContaining("FOR UPDATE"),
      expect.stringContaining("CHECK"),
    ]);
  });

  test("is never listed as a safeguard", async () => {
    expect((await reportOf(EITHER)).safeguards).toEqual([]);
  });

  test.each([
    ["unstated:locked+checked: A", [], []],
    ["unstated:locked+checked: C", [SPEND], []],
    ["unstated:checked: B", [], [["unstated:locked", SPEND]]],
  ])("follows the stored answer %s", async (answer, findings, stakes) => {
    const report = await reportOf(`${EITHER}answers:\n  ${answer}\n`);
    expect([report.findings.map(({ id }) => id), stakesOf(report)]).toEqual([findings, stakes]);
  });

  test("is not asked about where its risk is accepted", async () => {
    const report = await reportOf(`${EITHER}accepted: [{finding: "${SPEND}", reason: Rare.}]\n`);
    expect([stakesOf(report), report.warnings]).toEqual([[], []]);
  });

  test("survives an export", async () => {
    const exported = printDesign(await readDesign(EITHER, "design.yaml"));
    expect(stakesOf(await reportOf(exported))).toEqual([["unstated:locked+checked", SPEND]]);
  });

  test("is an error where one answer leaves a transaction open", async () => {
    await expect(readDesign(EITHER.replace("if idle:\n        BEGIN", "BEGIN"), "d.yaml")).rejects.toThrow(
      /still open, with `idle` at no/,
    );
  });

  test("gets a warning where nothing hangs on it", async () => {
    const { warnings } = await reportOf(EITHER.replace("unstated:", "unstated:\n  spare: Is it?"));
    expect(warnings).toMatchObject([{ line: 4, message: expect.stringContaining("Nothing hangs on `spare`") }]);
  });
});

describe("an implied rule", () => {
  const LIFT = `entities:
  lifts: {fields: {id: int primary key, riders: int not null default 0}}
invariants:
  no overload: {never: SELECT id FROM lifts WHERE riders > 2, implied: true}
operations:
  board:
    client_retries: false
    steps: |
      SELECT riders FROM lifts WHERE id = :id
      UPDATE lifts SET riders = :riders + 1 WHERE id = :id
`;

  test.each([
    ["", ["lost-update"], 1],
    ["answers: {implied:no-overload: B}", ["lost-update"], 0],
    ["answers: {implied:no-overload: A}", ["invariant-violation", "lost-update"], 0],
  ])("with %j hides no finding, and is asked about until it is answered", async (answer, rules, asked) => {
    const report = await reportOf(LIFT + answer);
    expect([report.findings.map(({ rule }) => rule).sort(), stakesOf(report).length]).toEqual([rules, asked]);
  });
});

describe("expect", () => {
  const seats = (write, scenario) => `entities:
  shows: {fields: {id: int primary key, seats: int not null}}
operations:
  book: ["SELECT seats FROM shows WHERE id = :id", "require seats > 0", "UPDATE shows SET seats = seats - 1 WHERE id = :id${write}", "require rows = 1"]
scenarios:
  last seat: {given: {shows: [{id: 1, seats: 1}]}, requests: [{book: {id: 1}}, {book: {id: 1}}], ${scenario}}
`;

  test.each([
    ["", "in_turn: true, expect: [ok, rejected]", undefined],
    [
      "",
      "in_turn: true, expect: [ok, ok]",
      /request B \(book\) is rejected where it should succeed.*require seats > 0/,
    ],
    ["", "expect: [ok, rejected]", /when the requests overlap, request B \(book\) succeeds/],
    [" AND seats > 0", "expect: [rejected, ok]", undefined],
  ])("with the write%s and %s", async (write, scenario, message) => {
    const unmet = (await reportOf(seats(write, scenario))).findings.find(({ rule }) => rule === "unmet-expectation");
    expect(unmet?.message).toEqual(message && expect.stringMatching(message));
  });

  const codes = (scenario) => `entities:
  codes: {fields: {id: int primary key, until: timestamp not null}}
operations:
  issue: INSERT INTO codes (id, until) VALUES (:id, now() + interval '5 minutes')
  use: |
    DELETE FROM codes WHERE id = :id AND until > now()
    require rows = 1
scenarios:
  late: {${scenario}}
`;

  test.each([
    ["{issue: {id: 1}}, deadlines pass, {use: {id: 1}}", "[ok, rejected]"],
    ["deadlines pass, {issue: {id: 1}}, {use: {id: 1}}", "[ok, ok]"],
  ])("lets deadlines pass where it says so: %s", async (requests, endings) => {
    const { findings } = await reportOf(codes(`in_turn: true, requests: [${requests}], expect: ${endings}`));
    expect(findings.map(({ rule }) => rule)).not.toContain("unmet-expectation");
  });

  test("lets no deadline pass between requests that run at once", async () => {
    await expect(readDesign(codes("requests: [issue, deadlines pass, use]"), "d.yaml")).rejects.toThrow(/run at once/);
  });

  const likes = (scenario) => `entities:
  posts: {fields: {id: int primary key, title: text not null, likes: int not null, closes: timestamp not null}}
operations:
  like: |
    SELECT likes FROM posts WHERE id = :id AND closes > now()
    require rows = 1
    UPDATE posts SET likes = :likes + 1 WHERE id = :id
scenarios:
  both count: {requests: [{like: {id: 1}}, {like: {id: 1}}], never: SELECT likes FROM posts WHERE likes <> 7, ${scenario}}
`;

  test.each([
    ["now() + interval '1 day'", true, undefined],
    ["now() + 1d", false, /when the requests overlap, posts 1 has likes = 6 instead of 7/],
    ["now - 5m", true, /but in the end posts 1 has likes = 5 instead of 7/],
  ])("holds the end to `never`, from a time of %s", async (time, inTurn, message) => {
    const report = await reportOf(likes(`in_turn: ${inTurn}, given: {posts: [{id: 1, likes: 5, closes: "${time}"}]}`));
    const unmet = report.findings.find(({ rule }) => rule === "unmet-expectation");
    expect(unmet?.message).toEqual(message && expect.stringMatching(message));
    expect(report.checks.flatMap(({ gaps }) => gaps)).toEqual([]);
  });

  test("is not passed where it cannot start", async () => {
    const { checks } = await reportOf(likes("given: {posts: [{id: 1, closes: now}]}"));
    expect(checks.flatMap(({ gaps }) => gaps)[0]).toMatch(/"both count" on line 9 cannot start: .*likes/);
  });

  test("needs an ending for each request", async () => {
    await expect(readDesign(seats("", "expect: [ok]"), "d.yaml")).rejects.toThrow(
      /one ending for each of the 2 requests/,
    );
  });
});

test("a second booking by one member is not blamed on the places", async () => {
  const { findings } = await reportOf(`entities:
  shows: {fields: {id: int primary key, places: int not null}}
  bookings: {fields: {id: serial primary key, show: int not null, member: int not null}}
operations:
  book: |
    SELECT id FROM bookings WHERE show = :show AND member = :member
    require rows = 0
    SELECT places FROM shows WHERE id = :show
    require places > 0
    UPDATE shows SET places = places - 1 WHERE id = :show
    INSERT INTO bookings (show, member) VALUES (:show, :member)
`);
  expect(findings.filter(({ rule }) => rule === "double-spend").map(({ message }) => message)).toEqual([
    expect.stringMatching(/With places = 1,|one at a time the second is turned away/),
  ]);
});
