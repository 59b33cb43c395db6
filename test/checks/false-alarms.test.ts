/** Sound designs that look like flawed ones, each beside the flaw that it must not hide. */
import { describe, expect, test } from "vitest";
import { findingsOf, flawsOn, isSerious, reportOn } from "./auditing.js";

const found = async (design) => (await flawsOn(design)).findings.map(({ severity, rule }) => `${severity} ${rule}`);

describe("an update that filters on what kind of row it is", () => {
  const visit = (...steps) => ({
    schema: `CREATE TABLE members (id int PRIMARY KEY, tier text NOT NULL, status text NOT NULL, points int NOT NULL);
      CREATE TABLE visits (id serial PRIMARY KEY, member int NOT NULL);`,
    operations: {
      visit: {
        client_retries: false,
        steps: ["BEGIN", ...steps, "INSERT INTO visits (member) VALUES (:id)", "COMMIT"].join("\n"),
      },
      upgrade: "UPDATE members SET tier = 'gold' WHERE id = :id",
      downgrade: "UPDATE members SET tier = 'basic' WHERE id = :id",
      close: "UPDATE members SET status = 'closed' WHERE id = :id",
    },
  });
  const give = (points, where) => `UPDATE members SET points = points ${points} WHERE id = :id AND ${where}`;
  const BONUS = give("+ 5", "tier = 'gold'");

  test.each([
    ["is only asked about", [BONUS], ["low unchecked-write"]],
    ["is a flaw where it takes the price", [give("- 5", "tier = 'gold'")], ["high unchecked-write"]],
    ["is a flaw where it asks for a status", [give("+ 5", "status = 'open'")], ["high unchecked-write"]],
    [
      "is a flaw where the request has checked for that kind",
      ["SELECT tier FROM members WHERE id = :id", "require tier = 'gold'", BONUS],
      ["high unchecked-write"],
    ],
    [
      "is none beside an update for the other kinds",
      ["SELECT id FROM members WHERE id = :id FOR UPDATE", BONUS, give("+ 1", "tier <> 'gold'")],
      [],
    ],
  ])("%s", async (_, steps, expected) => {
    expect((await found(visit(...steps))).filter((each) => each.endsWith("unchecked-write"))).toEqual(expected);
  });

  test.each([
    ["A", []],
    ["B", ["high unchecked-write"]],
  ])("is settled by the answer %s", async (key, expected) => {
    expect(await found({ ...visit(BONUS), answers: { "only-some-rows:visit:members": key } })).toEqual(expected);
  });
});

describe("a request that comes between two rows of a poll's loop", () => {
  const notices = (steps) => ({
    schema: `CREATE TABLE people (id int PRIMARY KEY, quiet boolean NOT NULL DEFAULT false);
      CREATE TABLE notices (code text PRIMARY KEY, person int NOT NULL REFERENCES people ON DELETE CASCADE, sent_quiet boolean);`,
    operations: {
      mute: "UPDATE people SET quiet = true WHERE id = :id",
      note: "INSERT INTO notices (code, person) VALUES (:code, :person) ON CONFLICT DO NOTHING",
      withdraw: "DELETE FROM notices WHERE code = :code AND sent_quiet IS NULL\nrequire rows = 1",
      send: { trigger: "poll", singleton: true, steps },
    },
    externals: { sms: { effect: "write", tolerates: ["duplicate", "loss"] } },
    scenarios: {
      muted: {
        given: { people: [{ id: 1 }], notices: ["a", "b"].map((code) => ({ code, person: 1 })) },
        requests: [{ mute: { id: 1 } }, { send: {} }],
      },
    },
  });
  const LOOP = `for SELECT code, person FROM notices WHERE sent_quiet IS NULL ORDER BY code:
  SELECT quiet FROM people WHERE id = :person
  UPDATE notices SET sent_quiet = :quiet WHERE code = :code`;

  test("may change a setting that each row reads anew", async () => {
    expect(await found(notices(LOOP))).toEqual([]);
  });

  test("must not withdraw a row that the loop goes on to use", async () => {
    expect(await found(notices(`${LOOP}\n  call sms(:code)`))).toEqual([expect.stringMatching(/^high/)]);
  });
});

describe("sagas that name what they compete for before their own row", () => {
  const booking = (write) => ({
    schema: `CREATE TABLE seats (id int PRIMARY KEY, holder int);
      CREATE TABLE orders (id int PRIMARY KEY, status text NOT NULL DEFAULT 'new');`,
    operations: {
      place: "INSERT INTO orders (id) VALUES (:id)\npublish placed(order_id = :id, seat = :seat)",
      reserve: {
        trigger: { queue: "placed" },
        steps: `BEGIN
UPDATE seats SET holder = :order_id WHERE id = :seat${write}
if rows = 1:
  UPDATE orders SET status = 'reserved' WHERE id = :order_id AND status = 'new'
else:
  UPDATE orders SET status = 'refused' WHERE id = :order_id AND status = 'new'
COMMIT`,
      },
    },
  });

  test("have no right order where the first wins", async () => {
    expect(await found(booking(" AND (holder IS NULL OR holder = :order_id)"))).not.toContain("high event-reordering");
  });

  test("have one where the last wins", async () => {
    expect(await found(booking(""))).toContain("high event-reordering");
  });
});

describe("a worker that notes a refused job in a table of its own", () => {
  const refunds = (change) => ({
    schema: `CREATE TABLE tickets (id int PRIMARY KEY, cancelled boolean NOT NULL DEFAULT false, credit int NOT NULL);
      CREATE TABLE jobs (id serial PRIMARY KEY, ticket int NOT NULL);
      CREATE TABLE by_hand (job int PRIMARY KEY);`,
    externals: { pay: { effect: "payment" } },
    operations: {
      cancel: `BEGIN
UPDATE tickets SET ${change} WHERE id = :id AND NOT cancelled
require rows = 1
INSERT INTO jobs (ticket) VALUES (:id)
COMMIT`,
      relay: {
        trigger: "poll",
        singleton: true,
        steps: "for SELECT id, ticket FROM jobs:\n  publish due(job = :id)\n  DELETE FROM jobs WHERE id = :id",
      },
      refund: {
        trigger: { queue: "due" },
        steps: `try:
  call pay(1) key :job
catch refused:
  INSERT INTO by_hand (job) VALUES (:job) ON CONFLICT DO NOTHING`,
      },
    },
  });

  test("is asked who goes on from there", async () => {
    const { findings, questions } = await reportOn(refunds("cancelled = true"));
    expect(findings.filter(isSerious)).toEqual([]);
    expect(questions.map(({ id }) => id)).toContain("set-aside:by_hand");
  });

  test("still leaves an amount wrong", async () => {
    const { findings } = await flawsOn(refunds("cancelled = true, credit = credit + 5"));
    expect(findings.filter(isSerious).map(({ rule }) => rule)).toEqual(["partial-write"]);
  });
});

test("a deadline that requests put off is no limit to reach by repeating them", async () => {
  const later = "UPDATE tickets SET until = until + interval '1 hour' WHERE id = :id AND NOT late RETURNING until";
  const { checks } = await reportOn({
    schema:
      "CREATE TABLE tickets (id serial PRIMARY KEY, late boolean NOT NULL DEFAULT false, until timestamp NOT NULL);",
    invariants: { "never late early": "SELECT id FROM tickets WHERE late AND until > now()" },
    operations: {
      park: "INSERT INTO tickets (until) VALUES (now() + interval '1 hour') RETURNING id, until\npublish due(id = :id) at :until",
      extend: `${later}\nrequire rows = 1\npublish due(id = :id) at :until`,
      flag: { trigger: { queue: "due" }, steps: "UPDATE tickets SET late = true WHERE id = :id AND until <= now()" },
    },
  });
  expect(checks.flatMap(({ gaps }) => gaps)).toEqual([]);
});

describe("one wrong order of locks", () => {
  const both = (...tables) => [
    "BEGIN",
    ...tables.map((table) => `UPDATE ${table} SET n = n + 1 WHERE id = :id`),
    "COMMIT",
  ];
  const design = {
    schema: ["pilots", "planes"].map((name) => `CREATE TABLE ${name} (id int PRIMARY KEY, n int NOT NULL);`).join(""),
    operations: {
      ...Object.fromEntries(["assign", "board", "taxi"].map((name) => [name, both("pilots", "planes").join("\n")])),
      ground: both("planes", "pilots").join("\n"),
    },
  };
  const IDS = ["deadlock:assign:ground", "deadlock:board:ground", "deadlock:ground:taxi"];
  const accepting = (ids) => reportOn({ ...design, accepted: ids.map((finding) => ({ finding, reason: "retried" })) });

  test("is one finding, which names every rival and mends them all", async () => {
    const [{ id, message, fixes }, ...others] = findingsOf(await reportOn(design), "deadlock");
    expect([id, others]).toEqual([IDS[0], []]);
    expect(message).toContain("In the same way, ground deadlocks with board and taxi.");
    expect([fixes[0].verified, fixes[0].edit.operations.map(({ name }) => name)]).toEqual([true, ["ground"]]);
  });

  test("keeps the id of each pair", async () => {
    const [all, first] = [await accepting(IDS), await accepting(IDS.slice(0, 1))];
    expect([all.findings, all.warnings]).toEqual([[], []]);
    expect(first.findings.map(({ id }) => id)).toEqual([IDS[1]]);
  });
});

describe("a resource that is named like a table", () => {
  const told = async (name, retention, steps) => {
    const { findings } = await flawsOn({
      entities: { tickets: { fields: { id: "serial primary key", seat: "int" }, ...(retention && { retention }) } },
      resources: { [name]: { in: "storage" } },
      operations: { issue: steps.replaceAll("NAME", name) },
    });
    return findings;
  };
  const BESIDE_ROW = "INSERT INTO tickets (seat) VALUES (:seat)\nredis INCR NAME";

  test.each([
    ["beside a row", undefined, BESIDE_ROW],
    ["in a race", "keep", "redis n = GET NAME\nredis SET NAME {coalesce(n, 0) + 1}"],
  ])("gives the findings that it does under another name, %s", async (_, ...design) => {
    const gist = ({ severity, message }) => `${severity} ${message.replaceAll("tally", "tickets")}`;
    const [alike, apart] = [await told("tickets", ...design), await told("tally", ...design)];
    expect(alike.map(gist)).toEqual(apart.map(gist));
    expect(alike).not.toEqual([]);
  });

  test("is told from it in a timeline", async () => {
    const [{ watched }] = await told("tickets", undefined, BESIDE_ROW);
    expect(watched).toEqual(["tickets key"]);
  });
});

describe("a sum that must not fall below zero", () => {
  const ledger = (...guard) => ({
    schema: "CREATE TABLE postings (id serial PRIMARY KEY, member text NOT NULL, delta int NOT NULL);",
    operations: {
      deposit: "INSERT INTO postings (member, delta) VALUES (:member, :amount)",
      withdraw: [
        "BEGIN ISOLATION LEVEL SERIALIZABLE",
        "SELECT coalesce(sum(delta), 0) AS funds FROM postings WHERE member = :member",
        ...guard,
        "INSERT INTO postings (member, delta) VALUES (:member, 0 - :amount)",
        "COMMIT",
      ],
    },
    invariants: { "no debt": { never: "SELECT member FROM postings GROUP BY member HAVING sum(delta) < 0" } },
  });

  test("is not broken by a negative deposit that no step expects", async () => {
    expect(await found(ledger("require funds >= :amount"))).toEqual([]);
  });

  test("is broken by a withdrawal that nothing limits", async () => {
    expect(await found(ledger())).toContain("high invariant-violation");
  });
});

test("two messages may reach for the last free row in either order, also where each then refers to it", async () => {
  const design = {
    schema: `CREATE TABLE berths (id int PRIMARY KEY, taken boolean NOT NULL DEFAULT false);
      CREATE TABLE boats (id serial PRIMARY KEY, berth int REFERENCES berths ON DELETE RESTRICT);`,
    operations: {
      build: "INSERT INTO berths (id) VALUES (:id) ON CONFLICT DO NOTHING",
      arrive: "INSERT INTO boats (berth) VALUES (NULL) RETURNING id\npublish arrived(boat = :id)",
      remind: {
        trigger: "poll",
        steps: `for SELECT id FROM boats WHERE berth IS NULL AND EXISTS (SELECT 1 FROM berths WHERE NOT taken) ORDER BY id:
  publish arrived(boat = :id)`,
      },
      moor: {
        trigger: { queue: "arrived" },
        steps: [
          "BEGIN",
          "SELECT id FROM boats WHERE id = :boat AND berth IS NULL FOR UPDATE",
          "require rows = 1",
          "UPDATE berths SET taken = true WHERE NOT taken AND id = (SELECT id FROM berths WHERE NOT taken ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id AS free",
          "require rows = 1",
          "UPDATE boats SET berth = :free WHERE id = :boat",
          "COMMIT",
        ],
      },
    },
  };
  expect(await found(design)).not.toContain("high event-reordering");
});
