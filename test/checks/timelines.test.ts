import { expect, test } from "vitest";
import { exhibitOf, findingsOf, flawsOn, reportOn, reportOnFixture } from "./auditing.js";

const cellsOf = ({ timeline }) =>
  timeline.map(({ actor, line, text, values, mark = "", note = "" }) => [actor, line, text, ...values, mark, note]);

test("two sales both read 5 and both write 4, where it should be 3", async () => {
  const { findings } = await reportOnFixture("concurrency/five-in-stock.flawed.yaml");
  expect(findings).toMatchObject([{ rule: "lost-update", start: ["products 1 has stock = 5"], watched: ["stock"] }]);
  expect(cellsOf(findings[0])).toEqual([
    ["A", 10, "read stock = 5, ok", "5", "check", ""],
    ["B", 10, "read stock = 5, ok", "5", "check", ""],
    ["A", 12, "set stock = 4", "4", "stale", ""],
    ["B", 12, "set stock = 4", "4", "use", "should be 3"],
  ]);
});

test("a double spend marks the write that falls between a check and its use", async () => {
  const { findings } = await reportOn(`schema: CREATE TABLE coupons (id int PRIMARY KEY, remaining int NOT NULL)
operations:
  use: |
    SELECT remaining FROM coupons WHERE id = :id
    require remaining > 0
    UPDATE coupons SET remaining = remaining - 1 WHERE id = :id
`);
  expect(findings).toMatchObject([
    { rule: "double-spend", severity: "critical", start: ["coupons 1 has remaining = 1"], watched: ["remaining"] },
  ]);
  expect(cellsOf(findings[0])).toEqual([
    ["A", 4, "read remaining = 1, ok", "1", "check", ""],
    ["B", 4, "read remaining = 1, ok", "1", "check", ""],
    ["A", 6, "take 1 from remaining", "0", "stale", ""],
    ["B", 6, "take 1 from remaining", "-1", "use", "should be 0"],
  ]);
});

test("a fault's timeline shows where it struck, the recovery, and what is left wrong", async () => {
  const [finding] = findingsOf(await reportOnFixture("state-machine/export-left-running.flawed.yaml"), "stuck-state");
  expect(finding.watched).toEqual(["status"]);
  expect(cellsOf(finding)).toEqual([
    ["A", 21, "set status = 'running'", "'running'", "", ""],
    ["A", 24, "crash", "'running'", "fault", ""],
    ["system", 24, "restart", "'running'", "recovery", "should be 'queued'"],
  ]);
});

test("revenue in memory is lost by a clean restart and by a crash", async () => {
  const report = await reportOnFixture("ghost-state/revenue-in-memory.flawed.yaml");
  expect(exhibitOf(report, "After a restart")).toMatchObject({
    columns: ["State", "Restart", "Before", "After", "Expected"],
    rows: [
      ["revenue", "clean", "1", "0", "1"],
      ["revenue", "crash", "1", "0", "1"],
      ["revenue", "just after a reset", "-", "-", "never reset"],
    ],
  });
});

const NOISY = `schema: |
  CREATE TABLE shows (id int PRIMARY KEY, title text, venue text, city text, poster text, seats int NOT NULL, note text);
  CREATE TABLE settings (id int PRIMARY KEY, theme text);
  CREATE TABLE visits (id serial PRIMARY KEY, agent text);
operations:
  book a seat: |
    SELECT theme FROM settings WHERE id = :site
    SELECT title, venue, city, poster, seats FROM shows WHERE id = :id
    require seats > 0
    UPDATE shows SET note = :note, seats = seats - 1 WHERE id = :id
  log a visit: INSERT INTO visits (agent) VALUES (:agent)
`;

test("a witness has only the steps, parameters and columns that its flaw needs", async () => {
  const [finding] = findingsOf(await reportOn(NOISY), "double-spend");
  expect(finding.start).toEqual(["shows 1 has seats = 1"]);
  expect(finding.actors.map(({ label }) => label)).toEqual(["book a seat (id = 1)", "book a seat (id = 1)"]);
  expect(finding.timeline.map(({ text }) => text)).toEqual([
    "read seats = 1, ok",
    "read seats = 1, ok",
    "take 1 from seats",
    "take 1 from seats",
  ]);
});

test("a fix is a change to the author's steps, with long lists cut", async () => {
  const [{ fixes }] = findingsOf(await reportOn(NOISY), "double-spend");
  expect(`\n${fixes[0].diff}\n`).toMatchInlineSnapshot(`
    "
      SELECT theme FROM settings WHERE id = :site
    - SELECT title, venue, ..., seats FROM shows WHERE id = :id
    - require seats > 0
    - UPDATE shows SET note = :note, seats = seats - 1 WHERE id = :id
    + UPDATE shows SET note = :note, seats = seats - 1
    +   WHERE id = :id AND seats > 0
    + require rows = 1
    "
  `);
});

test("a name that is a phrase is quoted in a sentence", async () => {
  const { questions } = await reportOn(NOISY);
  expect(questions.find(({ id }) => id === "client-retries").text).toContain(
    'If so, "book a seat" and "log a visit" would',
  );
});

test("a quantity that is taken twice is said to end where its timeline does", async () => {
  const report = await reportOn(`schema: CREATE TABLE parts (id int PRIMARY KEY, stock int NOT NULL)
operations:
  pick: |
    UPDATE parts SET stock = stock - 1 WHERE id = :id
    UPDATE parts SET stock = stock - 1 WHERE id = :id
`);
  const [{ message, timeline }] = findingsOf(report, "negative-quantity");
  expect(message).toContain(`to ${timeline.at(-1).values[0]}.`);
});

test("a broken rule's start has the rows that it compares", async () => {
  const report =
    await reportOn(`schema: CREATE TABLE slots (id int PRIMARY KEY, room int NOT NULL, taken boolean NOT NULL)
operations:
  take: UPDATE slots SET taken = true WHERE id = :id
invariants:
  one to a room:
    never: SELECT a.id FROM slots a JOIN slots b ON a.room = b.room AND a.id < b.id WHERE a.taken AND b.taken
`);
  const [{ start }] = findingsOf(report, "invariant-violation");
  expect(start.toSorted()).toEqual([1, 2].map((id) => expect.stringMatching(new RegExp(`^slots ${id} has .*room = `))));
});

test("a timeline says where a rule breaks", async () => {
  const report = await reportOnFixture("consistency/completed-without-shipment.flawed.yaml");
  const [{ timeline }] = findingsOf(report, "invariant-violation");
  expect(timeline.at(-1).note).toBe("the rule is broken");
});

test("an entry that holds 0 is not told apart from a missing one by its value", async () => {
  const { findings } = await flawsOn({
    resources: { following: { in: "storage" } },
    queues: { changed: {} },
    operations: {
      "POST /mute/:id": "publish changed(id = :id, is_muted = true)",
      "POST /forget/:id": "publish changed(id = :id, is_muted = false)",
      apply: {
        trigger: { queue: "changed" },
        steps: "if :is_muted:\n  set following[:id] = 0\nelse:\n  remove following[:id]",
      },
    },
  });
  const { message } = findings.find(({ rule }) => rule === "event-reordering");
  expect(message).toContain("following");
  expect(message).not.toContain("0 instead of 0");
});

test("a look that found nothing is not blamed for what its loop does after looking again", async () => {
  const steps = [
    "let looks = 0",
    "while looks < 2:",
    "  let looks = looks + 1",
    "  SELECT id FROM drivers WHERE status = 'free' ORDER BY id LIMIT 1",
    "  if rows = 1:",
    "    UPDATE drivers SET status = 'busy', looks = :looks WHERE id = :id",
    "    return",
  ];
  const { findings } = await flawsOn({
    entities: { drivers: { fields: { id: "int primary key", status: "text not null default 'off'", looks: "int" } } },
    operations: {
      "POST /drivers/:id/start": "UPDATE drivers SET status = 'free' WHERE id = :id AND status = 'off'",
      assign: { trigger: "poll", singleton: true, steps: steps.join("\n") },
    },
  });
  const messages = findings.map(({ message }) => message).join("\n");
  expect(messages).toContain("ends as 2 instead of 1");
  expect(messages).not.toContain("as 'off'");
});

test("a lease is taken over in its own row, and not by whoever writes next", async () => {
  const { findings } = await flawsOn({
    schema: `CREATE TABLE teams (id int PRIMARY KEY, room int NOT NULL, busy int NOT NULL DEFAULT 0);
      CREATE TABLE jobs (id uuid PRIMARY KEY, team_id int NOT NULL REFERENCES teams, status text NOT NULL, until timestamp);`,
    invariants: { "no crowd": "SELECT id FROM teams WHERE busy > room" },
    operations: {
      submit: [
        "BEGIN",
        "UPDATE teams SET busy = busy + 1 WHERE id = :team AND busy < room",
        "require rows = 1",
        "INSERT INTO jobs (id, team_id, status) VALUES (uuid(), :team, 'waiting') RETURNING id AS job",
        "COMMIT",
        "publish due(job = :job)",
      ],
      worker: {
        trigger: { queue: "due" },
        steps: [
          "UPDATE jobs SET status = 'running', until = now() + interval '1 minute' WHERE id = :job AND status = 'waiting' RETURNING team_id",
          "require rows = 1",
          "BEGIN",
          "UPDATE jobs SET status = 'done' WHERE id = :job",
          "UPDATE teams SET busy = busy - 1 WHERE id = :team_id",
          "COMMIT",
        ],
      },
      reaper: {
        trigger: "poll",
        steps: `for SELECT id FROM jobs WHERE status = 'running' AND until < now():
  UPDATE jobs SET status = 'waiting' WHERE id = :id
  publish due(job = :id)`,
      },
    },
  });
  expect(findings.map(({ id }) => id)).toContain("conflicting-transition:reaper:jobs");
  expect(findings.map(({ message }) => message).join()).not.toContain("submit has taken over");
});
