/** What is said of work that a fault breaks off, and what later runs make up for. */
import { describe, expect, test } from "vitest";
import { DOCUMENT, reportOf } from "../readings/samples.js";
import { flawsOn } from "./auditing.js";

const found = async (design) => (await flawsOn(design)).findings.filter(({ severity }) => severity !== "low");
const ids = async (design) => (await found(design)).map(({ id }) => id);

describe("a poll that looks again after a minute, and gives up after a week", () => {
  const design = (again) => ({
    schema: `CREATE TABLE parcels (id serial PRIMARY KEY, status text NOT NULL DEFAULT 'new',
        created_at timestamptz NOT NULL DEFAULT now(), looked_at timestamptz);
      CREATE TABLE labels (parcel int PRIMARY KEY);`,
    operations: {
      send: { client_retries: false, steps: "INSERT INTO parcels (status) VALUES ('new')" },
      label: {
        trigger: "poll",
        singleton: true,
        steps: `for SELECT id, created_at FROM parcels WHERE status = 'new' AND (looked_at IS NULL OR looked_at < now() - interval '${again}'):
  if created_at < now() - interval '7 days':
    UPDATE parcels SET status = 'lapsed' WHERE id = :id
  else:
    UPDATE parcels SET looked_at = now() WHERE id = :id
    INSERT INTO labels (parcel) VALUES (:id) ON CONFLICT DO NOTHING
    UPDATE parcels SET status = 'labelled' WHERE id = :id`,
      },
    },
  });

  test("finishes what a crash left", async () => {
    expect(await ids(design("1 minute"))).toEqual([]);
  });

  test("does not where it looks again too late", async () => {
    expect(await ids(design("8 days"))).toContain("partial-write:label");
  });
});

describe("a cron that works through rows", () => {
  const design = (...steps) => ({
    schema: `CREATE TABLE cards (id int PRIMARY KEY, status text NOT NULL DEFAULT 'due');
      CREATE TABLE stamps (card int PRIMARY KEY);`,
    externals: { "post.send": { effect: "notification" }, "office.tell": { effect: "notification" } },
    operations: {
      mail: {
        trigger: "cron",
        singleton: true,
        steps: ["for SELECT id FROM cards WHERE status = 'due' ORDER BY id:", ...steps].join("\n  "),
      },
    },
  });
  const SEND = ["try:", "  call post.send(:id)", "catch:", "  UPDATE cards SET status = 'failed' WHERE id = :id"];
  const MARK = "UPDATE cards SET status = 'sent' WHERE id = :id AND status = 'due'";

  test("may give up one row and do the others", async () => {
    const stamp = ["if rows = 1:", "  INSERT INTO stamps (card) VALUES (:id)", "COMMIT"];
    expect(await ids(design(...SEND, "BEGIN", MARK, ...stamp))).not.toContain("partial-write:mail");
  });

  test("is blamed for the call that is lost, and not for the rows that wait for its next run", async () => {
    const findings = await found(design("call post.send(:id)", MARK, "call office.tell(:id)"));
    expect(findings.map(({ id }) => id)).toEqual(["dual-write:mail:office.tell"]);
    expect(findings[0].message).not.toMatch(/post\.send|instead of 'sent'/);
  });
});

describe("a job in a reading that sends a notification and then notes it", () => {
  const repeats = async (tolerates) => {
    const reading = `entities:
  rentals: {lines: 9, fed_by: renting, fields: {id: int primary key, reminded: boolean not null default false}}
externals:
  sms.send: {lines: 13, effect: notification${tolerates}}
operations:
  Reminding:
    lines: 5-13
    trigger: cron
    singleton: true
    steps: |
      for SELECT id FROM rentals WHERE NOT reminded:
        call sms.send(:id)
        UPDATE rentals SET reminded = true WHERE id = :id
`;
    const { findings } = await reportOf(DOCUMENT, reading);
    return findings.filter(({ rule }) => rule === "duplicate-effect").map(({ severity, id }) => `${severity} ${id}`);
  };

  test("is said to send it again", async () => {
    expect(await repeats("")).toEqual(["low duplicate-effect:reminding:notification"]);
  });

  test("is not where a repeat is stated to be harmless", async () => {
    expect(await repeats(", tolerates: duplicate")).toEqual([]);
  });
});

describe("the message", () => {
  test("names a second branch that breaks off too", async () => {
    const [{ message }] = await found({
      schema: `CREATE TABLE clubs (id serial PRIMARY KEY); CREATE TABLE chairs (club int PRIMARY KEY);
        CREATE TABLE teams (id serial PRIMARY KEY); CREATE TABLE captains (team int PRIMARY KEY);`,
      operations: {
        found: `if :kind = 'club':
  INSERT INTO clubs DEFAULT VALUES RETURNING id
  INSERT INTO chairs (club) VALUES (:id)
else:
  INSERT INTO teams DEFAULT VALUES RETURNING id
  INSERT INTO captains (team) VALUES (:id)`,
      },
    });
    expect(message).toMatch(/clubs has a new row.*Another branch has the same flaw.*teams has a new row/);
  });

  test("tells a change from the value that was there, and names the row that should be gone", async () => {
    const findings = await found({
      schema: `CREATE TABLE stalls (id serial PRIMARY KEY, status text NOT NULL); CREATE TABLE signs (stall int PRIMARY KEY);`,
      operations: {
        open: "BEGIN\nINSERT INTO stalls (status) VALUES ('new') RETURNING id\nINSERT INTO signs (stall) VALUES (:id)\nCOMMIT",
        approve: { trigger: "poll", steps: "UPDATE stalls SET status = 'approved' WHERE status = 'new'" },
        withdraw:
          "UPDATE stalls SET status = 'withdrawn' WHERE id = :id AND status = 'new'\nrequire rows = 1\nDELETE FROM signs WHERE stall = :id",
      },
    });
    expect(findings.find(({ id }) => id === "partial-write:withdraw").message).toContain(
      "stalls.status has gone from 'new' to 'withdrawn', but signs keeps a row that should be gone",
    );
  });
});

test("a row that a poll puts back into an earlier state is not stuck there", async () => {
  const design = {
    schema: `CREATE TABLE kites (id serial PRIMARY KEY, status text NOT NULL, is_up boolean NOT NULL DEFAULT false);
      CREATE TABLE lines (kite int PRIMARY KEY);`,
    operations: {
      build: { client_retries: false, steps: "INSERT INTO kites (status) VALUES ('new')" },
      fly: {
        trigger: "poll",
        singleton: true,
        steps: `for SELECT id, status FROM kites WHERE status IN ('new', 'flying'):
  if status = 'new':
    INSERT INTO lines (kite) VALUES (:id) ON CONFLICT DO NOTHING
    UPDATE kites SET status = 'flying', is_up = true WHERE id = :id
  else:
    UPDATE kites SET status = 'landed', is_up = false WHERE id = :id
    DELETE FROM lines WHERE kite = :id`,
      },
    },
  };
  expect(await ids(design)).toEqual(["partial-write:fly"]);
});
