import { afterAll, beforeAll, expect, test } from "vitest";
import { audit } from "../../../src/audit/audit.js";
import { runRace, startOfRace } from "../../../src/explore/recorded-race.js";
import { folderWith } from "../../../src/integrations/databases/programs.js";
import { replay } from "../../../src/integrations/databases/replay/replay.js";
import { connectRedis } from "../../../src/integrations/live/redis.js";
import { shadow } from "../../../src/integrations/redis/replay-commands.js";
import { RedisServer } from "../../../src/integrations/redis/server.js";
import { REDIS_PROGRAM, ThrowawayRedis } from "../../../src/integrations/redis/throwaway.js";
import { loadDesign } from "../../../src/read/index.js";
import { Machine } from "../../../src/simulate/machine.js";
import { describeWith } from "../../tiers.js";

const programs = folderWith([REDIS_PROGRAM]);

describeWith(programs, "replay on a Redis of its own", () => {
  let [own, user, server] = [];
  beforeAll(async () => {
    own = new ThrowawayRedis(programs);
    const url = await own.start();
    [user, server] = [await connectRedis(url, 10_000), new RedisServer(url)];
  });
  afterAll(async () => {
    user.close();
    await own.stop();
  });

  const raceIn = async (name) => {
    const design = await loadDesign(`test/fixtures/designs/systems/${name}.flawed.yaml`);
    return { design, finding: audit(design).findings.find(({ race }) => race) };
  };

  test.each(["redis-get-then-set", "redis-window-counted-apart", "redis-room-over-its-limit"])(
    "reproduces %s, holds its fix, and leaves other keys as they were",
    async (name) => {
      await user.send(["MSET", "tickets:a", "mine", "hits:a", "mine"]);
      const { design, finding } = await raceIn(name);
      const { race, fix } = await replay(design, finding, undefined, async () => server);

      expect([race.passed, fix.trial.passed]).toEqual([true, true]);
      expect(race.observed.entries).toEqual(race.predicted.entries);
      expect((await user.send(["KEYS", "*"])).sort()).toEqual(["hits:a", "tickets:a"]);
      expect(await user.send(["MGET", "tickets:a", "hits:a"])).toEqual(["mine", "mine"]);
    },
  );

  test("notices a server that answers otherwise, and cleans up after an error", async () => {
    const { design, finding } = await raceIn("redis-get-then-set");
    const machine = new Machine(design);
    const trail = runRace(machine, startOfRace(machine, finding.race), finding.race);
    const deafToWrites = (keyspace) => ({
      key: (name) => keyspace.key(name),
      send: (owner, words) => keyspace.send(owner, words[0] === "SET" ? words.with(2, "99") : words),
    });
    const { agrees, strays } = await server.inKeyspace((keyspace) => shadow(design, trail, deafToWrites(keyspace)));
    expect([agrees, strays]).toEqual([false, ["tickets:a: 99"]]);

    const failing = server.inKeyspace(async (keyspace) => {
      await keyspace.send(1, ["SET", keyspace.key("left"), "1"]);
      throw new Error("stop");
    });
    await expect(failing).rejects.toThrow("stop");
    expect(await user.send(["KEYS", "logic-audit:*"])).toEqual([]);
  });
});
