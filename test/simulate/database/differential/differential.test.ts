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
import { parseStatement } from "../../../../src/sql/parse/index.js";
import { describeLive } from "../../../live-servers.js";
import { entitiesOf } from "../bench.js";
import { Follower } from "./follower.js";
import { Dice, type Program, trialOf } from "./programs.js";
import { BY_INDEX, type Move, Schedule, SEEDS, type Sent } from "./schedule.js";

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
  const sent = (text: string): Sent => {
    const statement = parseStatement(text);
    return { text, statement, command: () => renderStatement(layout, statement, NO_REQUEST) };
  };
  const movesOf = ({ isolation, single, statements, ending }: Program): Move[] =>
    single
      ? statements.flatMap((text) => [{ isolation, single }, sent(text), "COMMIT"])
      : [{ isolation, single }, ...statements.map(sent), ending];
  const schedule = new Schedule(server, model, dialect, log);
  await schedule.holdSnapshot(sent("SELECT count(*) FROM boxes"));
  if (!(await schedule.run(dice, programs.map(movesOf), heuristic))) return "parted";
  for (const table of Object.keys(given)) {
    const rows = (await server.rows(table)).sort((a, b) => Number(a.id) - Number(b.id));
    const modelled = model.states.map((state) => state.committed.rows(table).map(({ values }) => values));
    expect(modelled, log.join("\n")).toContainEqual(rows);
  }
  return "agreed";
}

describeLive("the model against random programs", (dialect, url) => {
  it.for(SEEDS)("agrees on seed %i", async (seed, { skip }) => {
    const server = new Server(dialect === "postgres" ? url + BY_INDEX : url, dialect);
    const result = await server.inScratch((scratch) => runTrial(seed, dialect, scratch));
    skip(result === "parted", "only the model failed a serializable transaction");
  });
});
