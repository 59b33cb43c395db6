import fc from "fast-check";
import { expect, test } from "vitest";
import { eventsOf } from "../../../src/explore/observed/trail.js";
import { runRace, startOfRace } from "../../../src/explore/recorded-race.js";
import { extend } from "../../../src/explore/search/search.js";
import { shadow } from "../../../src/integrations/redis/replay-commands.js";
import { RedisServer } from "../../../src/integrations/redis/server.js";
import { predictedText } from "../../../src/integrations/redis/wire.js";
import { COMMANDS } from "../../../src/model/redis/commands.js";
import { Machine } from "../../../src/simulate/machine.js";
import { passTime } from "../../../src/simulate/outside-events.js";
import { printRedisStep } from "../../../src/write/redis/command.js";
import { designOf } from "../../checks/auditing.js";
import { describeWith } from "../../tiers.js";
import { programs } from "./programs.js";

const url = process.env.LOGIC_AUDIT_TEST_REDIS;
const RUNS = Number(process.env.LOGIC_AUDIT_REDIS_RUNS ?? 100);

/** Three connections take turns. In half of the runs every lifetime then ends. */
async function runOf({ connections, schedule, picks }) {
  const operations = Object.fromEntries(connections.map((steps, at) => [`c${at}`, steps.join("\n")]));
  const machine = new Machine(await designOf({ operations }));
  const requests = Object.keys(operations).map((operation) => ({ operation, params: {} }));
  const race = { given: { tables: {}, resources: {} }, requests, schedule, choices: picks.map((pick) => [pick, pick]) };
  const trail = runRace(machine, startOfRace(machine, race), race);
  return { design: machine.design, trail: schedule.length % 2 ? trail : extend(trail, passTime(machine, trail.world)) };
}

describeWith(url, "a real Redis", () => {
  test("answers every command as the model does", { timeout: 3_600_000 }, async () => {
    const server = new RedisServer(url);
    const seen = { commands: 0, aborted: 0, committed: 0, errors: 0, expired: 0 };
    const unsent = new Set(COMMANDS.keys());
    const agrees = async (program) => {
      const { design, trail } = await runOf(program);
      const { answers, strays } = await server.inKeyspace((keyspace) => shadow(design, trail, keyspace));
      const lines = (textOf) =>
        [...answers].map(([one, text]) => `${printRedisStep(one.command)} -> ${textOf(one, text)}`);
      expect(lines((_, text) => text)).toEqual(lines(predictedText));
      expect(strays).toEqual([]);
      for (const [{ command, error, answer }] of answers) {
        unsent.delete(command.name);
        seen.commands++;
        if (error) seen.errors++;
        if (command.name === "EXEC") seen[answer === null ? "aborted" : "committed"]++;
      }
      seen.expired += eventsOf(trail).filter(({ kind }) => kind === "expired").length;
    };
    await fc.assert(fc.asyncProperty(programs, agrees), { seed: 1, numRuns: RUNS, endOnFailure: true });

    expect([...unsent]).toEqual([]);
    expect(Math.min(...Object.values(seen))).toBeGreaterThan(0);
    if (process.env.LOGIC_AUDIT_REDIS_RUNS) console.info(seen);
  });
});
