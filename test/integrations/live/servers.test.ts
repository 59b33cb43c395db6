import { createClient } from "@redis/client";
import { expect, it, onTestFinished, vi } from "vitest";
import { connect } from "../../../src/integrations/databases/connect.js";
import { fetchLive } from "../../../src/integrations/live/fetch.js";
import { evidenceOf } from "../../investigate/evidence.js";
import { folderWith, logicAudit } from "../../logic-audit.js";
import { describeWith } from "../../tiers.js";

const { LOGIC_AUDIT_TEST_PRIMARY: PRIMARY, LOGIC_AUDIT_TEST_STANDBY: STANDBY } = process.env;
const { LOGIC_AUDIT_TEST_REDIS: REDIS, LOGIC_AUDIT_TEST_MYSQL: MYSQL } = process.env;
const NAME = `live_${process.pid}_${Date.now()}`;
const TABLE = `${NAME}.customers`;
const QUERY = `SELECT phone, version, written_at FROM ${TABLE} WHERE id = 7`;

async function connected(url) {
  const connection = await connect(url, 30_000);
  onTestFinished(connection.close);
  return connection;
}

async function withCustomer(url) {
  const database = await connected(url);
  await database.query(`CREATE SCHEMA ${NAME}`);
  await database.query(
    `CREATE TABLE ${TABLE} (id int, phone text, version bigint, written_at timestamp(3), due numeric(9, 2))`,
  );
  onTestFinished(() => database.query(`DROP SCHEMA ${NAME}${database.dialect === "postgres" ? " CASCADE" : ""}`));
  await database.query(`INSERT INTO ${TABLE} VALUES (7, '555-0101', 5, '2020-03-01 10:00:00', 10.50)`);
  return database;
}

async function redisClient() {
  const redis = await createClient({ url: REDIS }).connect();
  onTestFinished(() => redis.destroy());
  return redis;
}

function investigateLive(role, url, query) {
  const evidence = {
    sources: { db: { role: "primary", url_env: "DB_URL" }, copy: { role, url_env: "COPY_URL" } },
    observations: [
      { entity: "customer:7", source: "db", query: QUERY },
      { entity: "customer:7", source: "copy", query },
    ],
  };
  const cwd = folderWith({ "evidence.json": JSON.stringify(evidence) });
  const env = { DB_URL: PRIMARY, COPY_URL: url };
  const { status, stdout, stderr } = logicAudit(
    ["investigate", "evidence.json", "--live", "--timeout", "30", "--format", "json"],
    { cwd, env },
  );
  expect(stdout + stderr).not.toContain("127.0.0.1");
  return { status, ...JSON.parse(stdout) };
}

async function fetched(url, queries, timeLimit = 30_000) {
  const observations = queries.map((query) => ({ entity: "a", source: "s", query }));
  const evidence = await evidenceOf({ sources: { s: { role: "replica", url_env: "URL" } }, observations });
  return (await fetchLive(evidence, { environment: { URL: url }, timeLimit })).observations;
}

const DIVERGED = {
  status: 1,
  findings: [{ rule: "source-divergence", confidence: "confirmed" }],
  inconsistencies: [{ valueA: "555-0102", valueB: "555-0101" }],
};

describeWith(PRIMARY && STANDBY && REDIS, "--live on real servers", () => {
  it("finds a stale key in Redis", async () => {
    const [primary, redis] = [await withCustomer(PRIMARY), await redisClient()];
    await redis.set(NAME, "555-0101");
    expect(investigateLive("cache", REDIS, NAME)).toMatchObject({ status: 0, verdict: "consistent" });
    await primary.query(`UPDATE ${TABLE} SET phone = '555-0102', version = 6`);
    expect(investigateLive("cache", REDIS, NAME)).toMatchObject(DIVERGED);
    await redis.del(NAME);
    expect(investigateLive("cache", REDIS, NAME).verdict).toBe("consistent");
  });

  it("finds a standby whose replay is paused", async () => {
    const [primary, standby] = [await withCustomer(PRIMARY), await connected(STANDBY)];
    const until = (sql, value) =>
      vi.waitFor(async () => expect(Object.values((await standby.query(sql)).rows[0])).toEqual([value]), 30_000);
    await until(`SELECT version FROM ${TABLE}`, 5);
    await standby.query("SELECT pg_wal_replay_pause()");
    onTestFinished(() => standby.query("SELECT pg_wal_replay_resume()"));
    await until("SELECT pg_get_wal_replay_pause_state()", "paused");
    await primary.query(`UPDATE ${TABLE} SET phone = '555-0102', version = 6`);
    expect(investigateLive("replica", STANDBY, QUERY)).toMatchObject(DIVERGED);
    await standby.query("SELECT pg_wal_replay_resume()");
    await until(`SELECT version FROM ${TABLE}`, 6);
    expect(investigateLive("replica", STANDBY, QUERY).verdict).toBe("consistent");
  });

  it("reads hashes and JSON from Redis, and takes a command for a key", async () => {
    const redis = await redisClient();
    await redis
      .multi()
      .hSet(`${NAME}:h`, { phone: "1", version: "5" })
      .set(`${NAME}:j`, '{"value":2,"version":6}')
      .rPush(`${NAME}:l`, "x")
      .exec();
    expect(await fetched(REDIS, [`DEL ${NAME}:h`, `${NAME}:h`, `${NAME}:j`, `${NAME}:l`])).toMatchObject([
      { value: null },
      { value: "1", version: 5 },
      { value: 2, version: 6 },
      { unfetched: "its key is a list, not a string or a hash" },
    ]);
  });

  it("does not compare with a primary that keeps changing", async () => {
    const evidence = await evidenceOf({
      sources: { db: { role: "primary", url_env: "URL" }, copy: { role: "replica", url_env: "URL" } },
      observations: ["db", "copy"].map((source) => ({ entity: "a", source, query: "SELECT random()" })),
    });
    const { observations } = await fetchLive(evidence, { environment: { URL: PRIMARY }, timeLimit: 30_000 });
    expect(observations[0].unfetched).toContain("it changed");
  });
});

for (const [engine, url, sleep] of [
  ["PostgreSQL", PRIMARY, "SELECT pg_sleep(20)"],
  ["MySQL", MYSQL, "SELECT 1 FROM (SELECT 1) one WHERE sleep(20) = 0"],
]) {
  describeWith(url, `a ${engine} source`, () => {
    it("gives values, versions and times", async () => {
      await withCustomer(url);
      const queries = [
        QUERY,
        `SELECT id, due FROM ${TABLE};`,
        `${QUERY} + 1`,
        "SELECT 1 UNION SELECT 2",
        "SELECT nonsense",
        "SELECT 1",
      ];
      expect(await fetched(url, queries)).toMatchObject([
        { value: "555-0101", version: 5, writtenAt: expect.any(Number) },
        { value: { id: 7, due: 10.5 } },
        { value: null },
        { unfetched: "its query returns more than one row" },
        { unfetched: expect.stringContaining("nonsense") },
        { value: 1 },
      ]);
    });

    it("changes nothing", async () => {
      const database = await withCustomer(url);
      const queries = [
        `DELETE FROM ${TABLE}`,
        `SELECT 1; COMMIT; DELETE FROM ${TABLE}`,
        `WITH one AS (SELECT 1) DELETE FROM ${TABLE}`,
        `${QUERY} FOR UPDATE`,
      ];
      expect((await fetched(url, queries)).map(({ unfetched }) => typeof unfetched)).toEqual(
        queries.map(() => "string"),
      );
      expect((await database.query(QUERY)).count).toBe(1);
    });

    it("sends no function that acts outside its transaction", async () => {
      const queries = [
        'SELECT "pg_cancel_backend"(pg_backend_pid())',
        "SELECT load_file /**/ ('none')",
        "SELECT pg_try_advisory_lock(1)",
        "SELECT GET_LOCK('a', 0)",
      ];
      expect(await fetched(url, queries)).toMatchObject(
        queries.map(() => ({ unfetched: expect.stringContaining("not sent") })),
      );
    });

    it("gives up on a slow query", async () => {
      expect((await fetched(url, [sleep], 1000))[0].unfetched).toMatch(/within 1s|time/);
    });
  });
}

describeWith(PRIMARY && MYSQL, "the built command", () => {
  it("reaches MySQL through its driver", async () => {
    await withCustomer(PRIMARY);
    await withCustomer(MYSQL);
    await (await connected(PRIMARY)).query(`UPDATE ${TABLE} SET phone = '555-0102', version = 6`);
    expect(investigateLive("replica", MYSQL, QUERY)).toMatchObject(DIVERGED);
  });
});
