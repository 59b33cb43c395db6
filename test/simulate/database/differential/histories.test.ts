import { spawnSync } from "node:child_process";
import { beforeAll, expect, it } from "vitest";
import { refusalsIn } from "../../../../src/analysis/refusals.js";
import { connect } from "../../../../src/integrations/databases/connect.js";
import { Layout } from "../../../../src/integrations/databases/scratch/layout.js";
import { renderControl, renderStatement } from "../../../../src/integrations/databases/scratch/render.js";
import type { Client, Scratch } from "../../../../src/integrations/databases/scratch/scratch.js";
import { Server } from "../../../../src/integrations/databases/scratch/server.js";
import { Sessions } from "../../../../src/integrations/databases/scratch/sessions.js";
import { VENDORS } from "../../../../src/integrations/databases/scratch/vendor.js";
import type { Dialect } from "../../../../src/model/sql.js";
import { readDesign } from "../../../../src/read/index.js";
import { createDatabase } from "../../../../src/simulate/database/index.js";
import { NO_REQUEST } from "../../../../src/simulate/database/table.js";
import { describeLive } from "../../../live-servers.js";
import { Follower } from "./follower.js";
import { migrate, shapesOn } from "./histories.js";
import { Dice } from "./programs.js";
import { Requests } from "./requests.js";
import { BY_INDEX, type Move, Schedule, SEEDS, type Sent } from "./schedule.js";

/** Where the extensions are, which belong to the whole database. */
const EXTENSIONS = "logic_audit_test_extensions";
const SETTINGS = { postgres: [`SET timezone = 'UTC'`], mysql: ["SET time_zone = '+00:00'"] };

/** The server's own dump of the schema; undefined where its program is not installed. */
function dumpOf(dialect: Dialect, url: string, schema: string) {
  const { hostname, port, username } = new URL(url);
  const home = process.env.MYSQL_HOME_DIR;
  const { status, stdout } =
    dialect === "postgres"
      ? spawnSync("pg_dump", ["--clean", "-n", schema, url], { encoding: "utf8" })
      : spawnSync(
          home ? `${home}/bin/mysqldump` : "mysqldump",
          ["--no-defaults", "-h", hostname, "-P", port, "-u", username, schema],
          { encoding: "utf8" },
        );
  return status === 0 ? stdout : undefined;
}

function designOf(database: Dialect, files: string[], operations: string[][]) {
  const include = files.map((_, at) => `${at}.sql`);
  const steps = Object.fromEntries(operations.map((lines, at) => [`op${at}`, lines]));
  const readFile = async (path: string) => files[Number.parseInt(path, 10)];
  return readDesign(JSON.stringify({ database, include, operations: steps }, null, 1), "design.json", { readFile });
}

/** Whether the server refuses it on empty tables, for a reason that has nothing to do with data. */
async function isRefused(client: Client, dialect: Dialect, lines: string[]) {
  await client.query("BEGIN");
  let code: string | undefined;
  for (const text of lines)
    code ??= await client.query(text).then(
      () => undefined,
      (error) => error.code,
    );
  await client.query("ROLLBACK");
  return code !== undefined && !VENDORS[dialect].reasons.has(code) && code;
}

/** Has every connection of the scratch schema find the extensions, and keep UTC. */
function prepared(scratch: Scratch, dialect: Dialect) {
  const open = scratch.open.bind(scratch);
  scratch.open = async () => {
    const client = await open();
    const path = dialect === "postgres" ? [`SET search_path = ${scratch.name}, ${EXTENSIONS}`] : [];
    for (const sql of [...SETTINGS[dialect], ...path]) await client.query(sql);
    return client;
  };
  return scratch;
}

/**
 * The model reads the history, or the server's dump of it. The server runs the design's own text on the tables that the
 * history made, or what `replay` sends on the tables that it builds.
 */
async function runTrial(seed: number, dialect: Dialect, url: string, original: Scratch, spare: Scratch) {
  const dice = new Dice(seed);
  const client = await prepared(original, dialect).open();
  const history = await migrate(dice, dialect, client);
  const dump = seed % 3 === 1 ? dumpOf(dialect, url, original.name) : undefined;
  const files = dump ? [dump] : history.map((text) => `${text};`);
  const isRebuilt = seed % 3 === 2;
  const log = [`seed ${seed}${dump ? ", from a dump" : ""}${isRebuilt ? ", rebuilt" : ""}`, ...history];

  const shapes = await shapesOn(client, dialect);
  const requests = new Requests(dice, dialect, shapes);
  const own = (lines: string[]) => lines.map((text) => text.replace("'@", `'${original.name}`));
  const rows = shapes.flatMap((shape) => [1, 2, 3, 1, 2].map((id) => [requests.insert(shape, id)]));
  const proposed = [...rows, ...Array.from({ length: 14 }, () => requests.alone())];
  const level = dice.pick("READ COMMITTED", "REPEATABLE READ");
  const pair = [own(requests.concurrent(level)), own(requests.concurrent(level))];

  const whole = await designOf(dialect, files, [...proposed, ...pair]);
  expect(whole.unread, log.join("\n")).toEqual([]);
  const refused = new Set(refusalsIn(whole).map(({ subject }) => subject));
  expect(
    [...refused].filter((subject) => !subject.startsWith("op")),
    log.join("\n"),
  ).toEqual([]);
  for (const [at, lines] of proposed.entries()) {
    const code = await isRefused(client, dialect, lines);
    expect(refused.has(`op${at}`), [...log, ...lines, `the server says ${code}`].join("\n")).toBe(!!code);
  }
  const isKept = (at: number) => !refused.has(`op${at}`);
  const tail = [
    ...shapes.map(({ name }) => `SELECT * FROM ${name} ORDER BY id`),
    "SELECT n FROM log WHERE n IS NOT NULL ORDER BY n",
  ];
  const alone = proposed.filter((_, at) => isKept(at)).flat();
  const texts = [alone, ...pair.filter((_, at) => isKept(proposed.length + at)), tail];
  const design = await designOf(dialect, files, texts);

  const database = createDatabase(design);
  const model = new Follower(database, database.load({}), false);
  const samples = Object.fromEntries(design.entities.map(({ name }) => [name, []]));
  const layout = new Layout(design, (isRebuilt ? spare : original).name, samples);
  const server = await (isRebuilt ? Sessions.start(spare, layout, () => []) : Sessions.open(original, layout));
  const movesOf = (at: number): Move[] => {
    const lines = texts[at];
    const begins = lines.includes("BEGIN");
    const level = design.operations[at].steps[0]?.isolation;
    const steps = design.operations[at].steps.filter(({ kind }) => kind !== "begin");
    const written = lines.filter((text) => !/^(BEGIN|SET TRANS)/.test(text));
    const sent = steps.map((step, index): Move => {
      const [text, statement] = [written[index], step.statement ?? step.control];
      if (!statement) return text;
      const rendered = () =>
        step.control ? renderControl(layout, statement) : renderStatement(layout, statement, NO_REQUEST);
      const savepoints = Number(text.startsWith("SAVEPOINT"));
      const isRendered = isRebuilt && !/lastval|LAST_INSERT/.test(text);
      return { text, statement, command: () => (isRendered ? rendered() : { sql: text, parameters: [], savepoints }) };
    });
    if (begins) return [{ isolation: level, single: false }, ...sent, "DISCONNECT"];
    return sent.flatMap((move) => [{ isolation: "repeatable read", single: true }, move, "COMMIT"]);
  };
  const schedule = new Schedule(server, model, dialect, log);
  await schedule.run(dice, [movesOf(0)]);
  const last = texts.length - 1;
  if (dialect === "mysql") await schedule.holdSnapshot(movesOf(last).at(-2) as Sent);
  await schedule.run(
    dice,
    texts.slice(1, last).map((_, at) => movesOf(at + 1)),
  );
  await schedule.run(dice, [movesOf(last)]);
}

describeLive("the model against random migrations", (dialect, url) => {
  beforeAll(async () => {
    if (dialect !== "postgres") return;
    const connection = await connect(url, 30_000);
    await connection.query(`CREATE SCHEMA IF NOT EXISTS ${EXTENSIONS}`);
    for (const name of ["citext", "btree_gist"])
      await connection.query(`CREATE EXTENSION IF NOT EXISTS ${name} SCHEMA ${EXTENSIONS}`);
    connection.close();
  });

  it.for(SEEDS)("agrees on seed %i", async (seed) => {
    const [first, second] = [0, 1].map(() => new Server(dialect === "postgres" ? url + BY_INDEX : url, dialect));
    await first.inScratch((original) => second.inScratch((spare) => runTrial(seed, dialect, url, original, spare)));
  });
});
