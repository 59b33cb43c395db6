import { expect, it } from "vitest";
import { Layout } from "../../../../src/integrations/databases/scratch/layout.js";
import { renderStatement } from "../../../../src/integrations/databases/scratch/render.js";
import type { Scratch } from "../../../../src/integrations/databases/scratch/scratch.js";
import { Server } from "../../../../src/integrations/databases/scratch/server.js";
import { Sessions } from "../../../../src/integrations/databases/scratch/sessions.js";
import type { Dialect } from "../../../../src/model/sql.js";
import { createDatabase } from "../../../../src/simulate/database/index.js";
import { NO_REQUEST } from "../../../../src/simulate/database/table.js";
import type { DatabaseState } from "../../../../src/simulate/database/types.js";
import { parseStatement } from "../../../../src/sql/parse.js";
import { describeLive } from "../../../live-servers.js";
import { entitiesOf } from "../bench.js";
import { type Answers, Follower, NOT_SERIALIZABLE, wordsFor } from "./follower.js";
import { Dice, type Program, trialOf } from "./programs.js";

const FIRST_SEED = Number(process.env.LOGIC_AUDIT_TEST_SEED ?? 1);
const TRIALS = Number(process.env.LOGIC_AUDIT_TEST_TRIALS ?? 20);
/** Holds a snapshot throughout, so that InnoDB purges nothing at a moment of its own choosing. */
const BYSTANDER = 9;
/** So that PostgreSQL meets rows in key order, and not where its updates happened to leave them. */
const BY_INDEX = "?options=-c enable_seqscan=off -c enable_bitmapscan=off -c jit=off";

function stepsOf({ single, statements, ending }: Program) {
  return single ? statements.flatMap((text) => ["BEGIN", text, "COMMIT"]) : ["BEGIN", ...statements, ending];
}

/** Runs one random schedule on the server and the model in step, and compares every answer and every wait. */
async function runTrial(seed: number, dialect: Dialect, scratch: Scratch) {
  const dice = new Dice(seed);
  const { schema, given, programs } = trialOf(dice, dialect);
  const design = { database: dialect, entities: entitiesOf(schema) };
  const database = createDatabase(design);
  const heuristic = dialect === "postgres" && programs[0].isolation === "serializable";
  const model = new Follower(database, database.load(given) as DatabaseState, heuristic);
  const layout = new Layout(design, scratch.name, given);
  const server = await Sessions.start(scratch, layout, (table) => given[table]);
  const log = [`seed ${seed}, ${programs[0].isolation}`, schema, JSON.stringify(given)];
  const queues = programs.map(stepsOf);
  const waiting = new Set<number>();

  const take = async (session: number, text: string) => {
    const step = text === "COMMIT" || text === "ROLLBACK" ? text : parseStatement(text);
    await (typeof step === "string"
      ? server.end(session, step)
      : server.send(session, renderStatement(layout, step, NO_REQUEST)));
    const live: Answers = {};
    for (const other of waiting.add(session)) {
      const reply = server.take(other);
      if (!reply) continue;
      live[other] = wordsFor(reply);
      waiting.delete(other);
      if (reply.status === "refused") queues[other] = [];
    }
    log.push(`${session}${programs[session]?.single ? " alone" : ""}: ${text}  => ${JSON.stringify(live)}`);
    return model.follow(session, step, live);
  };

  model.begin(BYSTANDER, "repeatable read", false);
  await server.begin(BYSTANDER, "repeatable read", false);
  await take(BYSTANDER, "SELECT count(*) FROM boxes");
  for (;;) {
    const ready = [...queues.keys()].filter((session) => queues[session].length > 0 && !waiting.has(session));
    if (ready.length === 0) break;
    const session = dice.pick(...ready);
    const text = queues[session].shift() as string;
    if (text === "BEGIN") {
      model.begin(session, programs[session].isolation, programs[session].single);
      await server.begin(session, programs[session].isolation, programs[session].single);
      continue;
    }
    const expected = await take(session, text);
    // The model, for its part, may count a row as read that the server's plan never reached.
    if (heuristic && expected?.every((answers) => Object.values(answers).includes(NOT_SERIALIZABLE))) return "parted";
    if (expected) expect.fail([...log, `the model says ${JSON.stringify(expected)}`].join("\n"));
  }
  for (const table of Object.keys(given)) {
    const rows = (await server.rows(table)).sort((a, b) => Number(a.id) - Number(b.id));
    const modelled = model.states.map((state) => state.committed.rows(table).map(({ values }) => values));
    expect(modelled, log.join("\n")).toContainEqual(rows);
  }
  return "agreed";
}

describeLive("the model against random programs", (dialect, url) => {
  it.for(Array.from({ length: TRIALS }, (_, at) => FIRST_SEED + at))("agrees on seed %i", async (seed, { skip }) => {
    const server = new Server(dialect === "postgres" ? url + BY_INDEX : url, dialect);
    const result = await server.inScratch((scratch) => runTrial(seed, dialect, scratch));
    skip(result === "parted", "only the model failed a serializable transaction");
  });
});
