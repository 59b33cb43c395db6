import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readDesign } from "../../src/read/index.js";
import { commandsIn } from "../../src/read/redis/quoted.js";
import { printRedisStep } from "../../src/write/redis/command.js";
import { printSteps } from "../../src/write/steps.js";
import { printDesign } from "../../src/write/yaml.js";
import { designOf } from "../checks/auditing.js";
import { programs } from "../simulate/redis/programs.js";
import { testRuns } from "../tiers.js";

const withSteps = (steps, rest = {}) => designOf({ operations: { run: steps }, ...rest });
const textOf = ({ operations }) => operations.map(({ steps }) => printSteps(steps, "postgres")).join("\n--\n");
const namesOf = ({ resources }) => resources.map(({ name }) => name).sort();

async function complaintAbout(steps, rest) {
  const { problems } = await withSteps(steps, rest).catch((error) => error);
  return problems?.map(({ message, mend }) => `${message} ${mend}`).join("\n");
}

describe("a command", () => {
  test.each([
    ["redis n = incr hits:{ip}", "redis n = INCR hits:{ip}"],
    ["redis SET a:{:id} :who EX 5 -- a remark", "redis SET a:{id} {who} EX 5"],
    ["redis SET a:{order} 'two words';", 'redis SET a:{order} "two words"'],
    ["redis SET a:{id} '{\"n\": 1}'", 'redis SET a:{id} "{\\"n\\": 1}"'],
    ["redis ZADD due {now() + interval '5 minutes'} {job}", "redis ZADD due {now() + INTERVAL '5 minutes'} {job}"],
    ["redis GET page:http://{host}#top", "redis GET page:http://{host}#top"],
    ["redis HSET job:{id}\n  state new\n  tries 0", "redis HSET job:{id} state new tries 0"],
  ])("%s is written back, and read again the same", async (written, printed) => {
    expect(textOf(await withSteps(written))).toBe(printed);
    expect(textOf(await withSteps(printed))).toBe(printed);
  });

  testRuns("of any generated program survives an export", { quick: 3, all: 12 }, async (runs) => {
    const survives = async ({ connections }) => {
      const design = await withSteps(connections[0].join("\n"));
      const again = await designOf(printDesign(design));
      expect([textOf(again), namesOf(again)]).toEqual([textOf(design), namesOf(design)]);
    };
    await fc.assert(fc.asyncProperty(programs, survives), { seed: 1, ...runs });
  });

  test.each([
    ["redis", /command is missing/],
    ["redis INRC hits", /no Redis command.*Did you mean `INCR`/],
    ["INCR hits", /Write `redis INCR/],
    ["redis SET a", /SET lacks its value.*SET key value/],
    ["redis SET a NX", /SET lacks its value/],
    ["redis SET a 1 NX XX", /XX cannot stand beside NX/],
    ["redis SET a 1 EX 0", /not above zero/],
    ["redis SET a 1 EX 10m", /not a whole number/],
    ["redis INCRBY a amount", /Write `{amount}`/],
    ["redis HSET a f", /HSET lacks its value/],
    ["redis GET {key}", /no name of its own/],
    ["redis GET a:{id", /brace has no partner/],
    ["redis a, b = HMGET h f g", /one answer/],
    ["redis GET a:{id}\nredis SADD a:{id} 1", /SADD needs a set.*WRONGTYPE/],
    ["redis MULTI\nredis INCR a", /no EXEC/],
    ["redis EXEC", /No MULTI is open/],
    ["redis MULTI\nredis WATCH a\nredis EXEC", /WATCH before MULTI/],
    ["atomic:\n  redis WATCH a", /script cannot hold/],
    ["redis all_ids = SMEMBERS a\nrequire all_ids IS NULL", /answers with a list.*cardinality/],
  ])("%j is refused with its mend", async (steps, complaint) => {
    expect(await complaintAbout(steps)).toMatch(complaint);
  });

  test("that is not simulated is listed, with what to write instead", async () => {
    const [{ steps }] = (await withSteps("redis EVAL 'return 1' 0")).operations;
    expect(steps).toMatchObject([{ kind: "unread", reason: expect.stringMatching(/under `atomic:`/) }]);
  });
});

describe("keys", () => {
  test.each([
    ["redis GET hold:{seat}\nredis DEL hold:7", ["hold"]],
    ["redis DECR sale:{id}:stock\nredis SADD sale:{id}:buyers {who}", ["sale:buyers", "sale:stock"]],
    ["redis HSET job:{id} state new tries 0", ["job.state", "job.tries"]],
    ["redis HSET cart:{id} {sku} 1 total 0", ["cart"]],
    ["redis HSET job:{id} state new\nredis LPUSH job:waiting {id}", ["job", "job:waiting"]],
    ["redis GET {tenant}:plan\nredis GET seat_{n}", ["plan", "seat"]],
  ])("%j are the resources %j", async (steps, names) => {
    expect(namesOf(await withSteps(steps))).toEqual(names);
  });

  test("get what is declared for their first word, and a field only the query that selects it", async () => {
    const { resources } = await withSteps("redis HSET user:{id} name {name} visits 0", {
      schema: "CREATE TABLE users (id int PRIMARY KEY, name text)",
      resources: { user: { ephemeral: true, mirrors: "SELECT name FROM users WHERE id = :key" } },
    });
    expect(resources.map((one) => [one.name, one.in, one.ephemeral, !!one.mirrors])).toEqual([
      ["user.name", "cache", true, true],
      ["user.visits", "cache", true, false],
    ]);
  });

  test("cannot be in one instance's memory", async () => {
    expect(await complaintAbout("redis GET a", { resources: { a: { in: "memory" } } })).toMatch(/all instances share/);
  });

  test("are given by a scenario in their own shapes, which an export keeps", async () => {
    const steps = "redis LPOP waiting\nredis SCARD seen:{who}\nredis HSET job:{who} state a tries 1";
    const scenario = (given) => ({ scenarios: { one: { given, requests: [{ run: { who: "a" } }] } } });
    const design = await withSteps(steps, scenario({ waiting: [5, 5], seen: { a: [7] }, job: { a: { tries: 2 } } }));
    const expected = {
      waiting: [0, 1].map((at) => ({ key: [at], value: 5 })),
      seen: [{ key: ["a", 7], value: true }],
      "job.tries": [{ key: ["a"], value: 2 }],
    };
    expect(design.scenarios[0].given.resources).toEqual(expected);
    expect((await designOf(printDesign(design))).scenarios[0].given.resources).toEqual(expected);
    expect(await complaintAbout(steps, scenario({ seen: [7] }))).toMatch(/is a set in Redis.*{KEY: \[MEMBER\]}/);
  });

  test("leave a table of the same name its given rows", async () => {
    const given = { seen: [{ id: 1 }], "seen:a": [7] };
    const { scenarios } = await withSteps("redis SCARD seen:{who}", {
      entities: { seen: { fields: { id: "int primary key" } } },
      scenarios: { one: { given, requests: [{ run: { who: "a" } }] } },
    });
    expect(scenarios[0].given).toEqual({
      tables: { seen: [{ id: 1 }] },
      resources: { seen: [{ key: ["a", 7], value: true }] },
    });
  });
});

describe("a document", () => {
  const quoted = (text, isToRedis = false) =>
    commandsIn(text, isToRedis).commands.map(({ command }) => printRedisStep(command, "postgres").slice(6));

  test.each([
    ["Take it with `SET lock:<order id> token NX PX 5s`", ["SET lock:{order_id} {token} NX PX 5000"]],
    ["SET lock:room:42 NX EX 5 (a short lock)", ["SET lock:room:{key_2} 1 NX EX 5"]],
    ["SETEX page:$slug 60s {...} → OK", ["SETEX page:{slug} 60 {value}"]],
    ["`INCR hits:userId` and `EXPIRE hits:userId window`", ["INCR hits:{userId}", "EXPIRE hits:{userId} {window}"]],
    ["HSET job:{id} state running", ["HSET job:{id} state running"]],
  ])("quotes a command in %j", (text, commands) => {
    expect(quoted(text)).toEqual(commands);
  });

  test.each(["GET /orders/:id", "`SET status = 1`", "DECR confirmed", "INCR the counter", "Watch out"])(
    "quotes none in %j",
    (text) => {
      expect(quoted(text, true)).toEqual([]);
    },
  );

  const read = async (...lines) => textOf(await readDesign(["## POST /go", "", ...lines].join("\n"), "design.md"));

  test("tests the answers of its commands in words", async () => {
    const steps = await read(
      "1. `SET lock:{id} {token} NX EX 30`",
      "2. If the lock is not acquired, return 409",
      "3. `DECR stock:{id}`",
      "4. If the result is less than 0, return 410",
      "5. Release the lock",
    );
    expect(steps.split("\n")).toEqual([
      "redis reply = SET lock:{id} {token} NX EX 30",
      "require reply IS NOT NULL",
      "redis stock = DECR stock:{id}",
      "require stock >= 0",
      "redis DEL lock:{id}",
    ]);
  });

  test("runs as one what it calls a script", async () => {
    const steps = await read(
      "1. In a Lua script:",
      "   1. `INCR hits:{ip}`",
      "   2. `EXPIRE hits:{ip} 60`",
      "2. `SADD seen:all {ip}`",
    );
    expect(steps).toBe("atomic:\n  redis INCR hits:{ip}\n  redis EXPIRE hits:{ip} 60\nredis SADD seen:all {ip}");
  });

  test("keeps a command in its script, whatever the words beside it deny", async () => {
    const steps = await read(
      "1. In a Lua script:",
      "   1. `INCR hits:{ip}`",
      "   2. `EXPIRE hits:{ip} 60` (no jitter)",
    );
    expect(steps).toBe("atomic:\n  redis INCR hits:{ip}\n  redis EXPIRE hits:{ip} 60");
  });

  test("never sends a command without the proviso that follows it", async () => {
    const steps = await read(
      "1. `INCR hits:{ip}`",
      "2. `SADD seen:all {ip}`",
      "3. Decrement with `DECR stock:{id}` only if the sale is open",
    );
    expect(steps).toContain("redis INCR");
    expect(steps).not.toContain("redis DECR");
  });

  test("sends commands in a sequence diagram", async () => {
    const steps = await read(
      ...["```mermaid", "sequenceDiagram", "Client->>API: POST /join", "API->>Redis: SCARD room:{room}"],
      ...["alt result >= 4", "API-->>Client: 409", "else", "API->>Redis: SADD room:{room} userId", "end", "```"],
    );
    expect(steps).toContain("redis reply = SCARD room:{room}\nrequire reply < 4\nredis SADD room:{room} {userId}");
  });
});
