import { appendFileSync } from "node:fs";
import { expect, it } from "vitest";
import type { Live } from "../../../../src/integrations/databases/live.js";
import { connectMongo } from "../../../../src/integrations/databases/mongodb/host.js";
import { Layout } from "../../../../src/integrations/databases/scratch/layout.js";
import { createDatabase } from "../../../../src/simulate/database/index.js";
import { NO_REQUEST } from "../../../../src/simulate/database/table.js";
import { parseStatement } from "../../../../src/sql/parse/index.js";
import { describeLive, hostAt } from "../../../live-servers.js";
import { entitiesOf } from "../bench.js";
import { autocommitting } from "./autocommit.js";
import { type Program, trialOn } from "./engine-programs.js";
import { Follower } from "./follower.js";
import { Dice } from "./programs.js";
import { type Move, Schedule, SEEDS, type Sent } from "./schedule.js";

function movesOf(server: Live, { begin, statements, ending }: Program): Move[] {
  const sent = (text: string, statement = parseStatement(text)): Sent => ({
    text,
    statement,
    command: () => server.render(statement, NO_REQUEST),
  });
  const opening = { isolation: "repeatable read", single: begin === "single" } as const;
  if (opening.single) return statements.flatMap((text) => [opening, sent(text), "COMMIT"]);
  const reserving = begin === "immediate" ? [sent("IMMEDIATE", { kind: "reserve" })] : [];
  return [opening, ...reserving, ...statements.map((text) => sent(text)), ending];
}

describeLive(
  "the model against random programs",
  (engine, url) => {
    it.for(SEEDS)("agrees on seed %i", async (seed) => {
      const dice = new Dice(seed);
      const { schema, given, programs } = trialOn(dice, engine);
      const design = { database: engine, entities: entitiesOf(schema) };
      const database = autocommitting(createDatabase(design));
      const model = new Follower(database, database.load(given), false);
      const log = [`seed ${seed}`, schema, JSON.stringify(given)];
      const tables = { layoutIn: (name) => new Layout(design, name, given), rowsOf: (table) => given[table] };
      await hostAt(engine, url).withTables(tables, async (server) => {
        await new Schedule(server, model, engine, log).run(
          dice,
          programs.map((program) => movesOf(server, program)),
        );
        for (const table of Object.keys(given)) {
          const rows = (await server.rows(table)).sort((a, b) => Number(a.id) - Number(b.id));
          const modelled = model.states.map((state) => state.committed.rows(table).map(({ values }) => values));
          expect(modelled, log.join("\n")).toContainEqual(rows);
        }
      });
      if (process.env.LOGIC_AUDIT_TEST_LOG) appendFileSync(process.env.LOGIC_AUDIT_TEST_LOG, `${log.join("\n")}\n`);
    });
  },
  ["sqlite", "mongodb"],
);

describeLive(
  "upserts that are sent at once, in no transaction",
  (_, url) => {
    const MOST_ROUNDS = 5000;

    it("insert twice without a unique index, and with one neither do that nor fail", { timeout: 300_000 }, async () => {
      const client = await connectMongo(url);
      const db = client.db(`logic_audit_upserts_${process.pid}`);
      const race = async (name: string, key: number) => {
        const collection = db.collection(name);
        await Promise.all([1, 2, 3, 4].map(() => collection.updateOne({ key }, { $inc: { n: 1 } }, { upsert: true })));
        return (await collection.find({ key }).toArray()).map(({ n }) => n);
      };
      try {
        await db.collection("plain").createIndex({ key: 1 });
        await db.collection("unique").createIndex({ key: 1 }, { unique: true });
        let doubled = 0;
        for (let key = 0; key < MOST_ROUNDS && doubled < 3; key++) {
          doubled += Number((await race("plain", key)).length > 1);
          expect(await race("unique", key)).toEqual([4]);
        }
        expect(doubled).toBe(3);
      } finally {
        await db.dropDatabase();
        await client.close();
      }
    });
  },
  ["mongodb"],
);
