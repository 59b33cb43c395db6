import { expect, it } from "vitest";
import { runRace, startOfRace } from "../../../src/explore/recorded-race.js";
import { connect } from "../../../src/integrations/databases/connect.js";
import { accountOf } from "../../../src/integrations/databases/replay/race-record.js";
import { type ReplayedRace, replay } from "../../../src/integrations/databases/replay/replay.js";
import { Server } from "../../../src/integrations/databases/scratch/server.js";
import type { Design } from "../../../src/model/design.js";
import type { Finding } from "../../../src/model/report.js";
import type { Dialect } from "../../../src/model/sql.js";
import { readDesign } from "../../../src/read/index.js";
import type { World } from "../../../src/simulate/world.js";
import { describeLive } from "../../live-servers.js";
import { racesIn } from "./races.js";

const HOSTILE = "x'); DROP TABLE kept; -- \\' ? $1";

/** Uses each kind of value and most of what is rebuilt before it is sent. */
function shop(database: Dialect) {
  const pg = database === "postgres";
  const design = {
    database,
    schema: `
      CREATE TABLE shops (id uuid PRIMARY KEY, open boolean NOT NULL DEFAULT true, takings numeric(10, 2) NOT NULL,
        note varchar(80) CHECK (note <> '${HOSTILE.replaceAll("'", "''").replace("\\", "")}!'));
      CREATE TABLE orders (id ${pg ? "serial" : "int AUTO_INCREMENT"} PRIMARY KEY, token uuid DEFAULT (uuid()),
        shop uuid NOT NULL REFERENCES shops (id), status varchar(9) NOT NULL DEFAULT 'new' CHECK (status IN ('new', 'paid')),
        due timestamp NOT NULL DEFAULT now());`,
    resources: { served: { in: "cache", initial: 0 } },
    externals: { "tax.rate": { effect: "none", returns: [0.1, 0.25] } },
    operations: {
      order: [
        "BEGIN",
        ...(pg ? ["SELECT pg_try_advisory_xact_lock(hashtext(:note)) AS mine"] : []),
        "SELECT takings FROM shops WHERE id = :shop AND open",
        "call rate = tax.rate()",
        "INSERT INTO orders (shop) VALUES (:shop)",
        `WITH late AS (SELECT id FROM orders WHERE due < now() - INTERVAL ${pg ? "'1 day'" : "1 DAY"}) SELECT count(*) FROM late`,
        "UPDATE shops SET takings = :takings + 1.005 + :rate, note = :note WHERE id = :shop",
        "COMMIT",
        "add 1 to served",
        'show "late" = :count',
      ],
    },
    scenarios: {
      race: {
        given: { shops: [{ id: 1, takings: 0 }], orders: [{ id: 1, shop: 1, due: "2020-01-01" }] },
        requests: [{ order: { shop: 1, note: HOSTILE } }, { order: { shop: 1, note: HOSTILE } }],
      },
    },
  };
  return readDesign(JSON.stringify(design), "shop.json");
}

function counter(database: Dialect, table: string, lock = "") {
  const steps = [
    "BEGIN",
    `SELECT n FROM ${table} WHERE id = 1${lock}`,
    `UPDATE ${table} SET n = :n + 1 WHERE id = 1`,
    "COMMIT",
  ];
  const design = {
    database,
    entities: { [table]: { fields: { id: "int primary key", n: "int not null" } } },
    operations: { count: steps },
    scenarios: { race: { given: { [table]: [{ id: 1, n: 0 }] }, requests: [{ count: {} }, { count: {} }] } },
  };
  return readDesign(JSON.stringify(design), "counter.json");
}

function lostUpdate(design: Design, fixed?: Design) {
  const lost = racesIn(design).find(({ trail }) => accountOf(design, trail).facts[0].endsWith("n = 1"));
  const fixes = fixed ? [{ title: "Lock the row", verified: true, edit: { operations: fixed.operations } }] : [];
  return { id: "lost", rule: "lost-update", race: lost?.race, fixes } as unknown as Finding;
}

it("runs a race that was written down just as it was found", async () => {
  const design = await shop("postgres");
  const races = racesIn(design);
  expect(races.length).toBeGreaterThan(4);
  for (const { machine, trail, race } of races) {
    const again = runRace(machine, startOfRace(machine, race) as World, race);
    expect(accountOf(design, again)).toEqual(accountOf(design, trail));
  }
});

describeLive("replay", (dialect, url) => {
  const source = async () => new Server(url, dialect);

  it("reproduces a lost update, and sees the lock that mends it make the second request wait", async () => {
    const design = await counter(dialect, "counters");
    const { race, fix } = await replay(
      design,
      lostUpdate(design, await counter(dialect, "counters", " FOR UPDATE")),
      source,
    );
    expect(race).toMatchObject({ passed: true, observed: { facts: ["counters: id = 1, n = 1"] } });
    expect(fix?.trial).toMatchObject({ passed: true, observed: { facts: ["counters: id = 1, n = 2"] } });
    expect((fix?.trial as ReplayedRace | undefined)?.observed.entries).toContainEqual({
      actor: "B",
      step: "SELECT n FROM counters WHERE id = 1 FOR UPDATE",
      result: "waits",
    });
  });

  it("sends every kind of value, and text stays text", async () => {
    const design = await shop(dialect);
    for (const { trail, race } of racesIn(design).slice(-4)) {
      const finding = {
        rule: trail.world.deadlocked ? "deadlock" : "lost-update",
        race,
        fixes: [],
      } as unknown as Finding;
      const result = (await replay(design, finding, source)).race as ReplayedRace;
      expect(result, JSON.stringify(result, undefined, 1)).toMatchObject({ passed: true });
      expect(result.observed.facts.join()).toContain(`note = ${HOSTILE}`);
    }
  });

  it("leaves alone a table of the same name where the address points", async () => {
    const name = `kept_${process.pid}`;
    const admin = await connect(url, 10_000);
    const home = dialect === "mysql" ? name : "public";
    if (dialect === "mysql") await admin.query(`CREATE DATABASE ${name}`);
    try {
      await admin.query(`CREATE TABLE ${home}.${name} AS SELECT 1 AS id, 50 AS n`);
      const design = await counter(dialect, name);
      const there = async () => new Server(dialect === "mysql" ? new URL(name, url).href : url, dialect);
      expect((await replay(design, lostUpdate(design), there)).race).toMatchObject({ passed: true });
      expect((await admin.query(`SELECT id, n FROM ${home}.${name}`)).rows).toEqual([{ id: 1, n: 50 }]);
      const tables = await admin.query(`SELECT 1 FROM information_schema.tables WHERE table_name = '${name}'`);
      expect(tables.count).toBe(1);
    } finally {
      await admin.query(dialect === "mysql" ? `DROP DATABASE ${name}` : `DROP TABLE ${name}`).finally(admin.close);
    }
  });

  it("makes its own table even where the server has one of that name", async () => {
    const design = await counter(dialect, "pg_class");
    expect((await replay(design, lostUpdate(design), source)).race).toMatchObject({ passed: true });
  });

  it("says so when the server does not do what was predicted", async () => {
    const design = await counter(dialect, "counters");
    const finding = { ...lostUpdate(design), rule: "deadlock" } as Finding;
    expect((await replay(design, finding, source)).race).toMatchObject({ passed: false });
  });
});
