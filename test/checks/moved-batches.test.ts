/** A job that puts a batch aside and dies, with a request before its next run. */
import { describe, expect, test } from "vitest";
import { afterFixing, flawsOn, isSerious } from "./auditing.js";

const SAVE = "INSERT INTO batches (id, views) VALUES (:batch, :views) ON CONFLICT DO NOTHING";
const PLAIN = {
  view: "add 1 to pending",
  flush: (guard) => `let fresh = uuid()
atomic:
  get waiting = pending
  get left = staged
  if waiting > 0${guard ? " AND left IS NULL" : ""}:
    set staged = waiting
    set label = fresh
    set pending = 0
get views = staged
get batch = label
require views IS NOT NULL
${SAVE}
remove staged`,
};
const HASH = {
  view: "redis HINCRBY pending {page} 1",
  flush: (guard) => `let fresh = uuid()
atomic:
  redis waiting = EXISTS pending
  redis left = EXISTS staged
  if waiting = 1${guard ? " AND left = 0" : ""}:
    redis RENAME pending staged
    redis SET label {fresh}
redis pages = HGETALL staged
redis name = GET label
for page in pages:
  let batch = concat(name, page.field)
  let views = page.value
  ${SAVE}
redis DEL staged`,
};

describe.each([
  ["plain resources", "poll", PLAIN, "left_over IS NULL"],
  ["plain resources", "cron", PLAIN, "left_over IS NULL"],
  ["a hash of Redis", "poll", HASH, "left_over = EXISTS staged"],
])("in %s, by a %s", (_, trigger, { view, flush }, mend) => {
  const design = (guard) => ({
    schema: "CREATE TABLE batches (id text PRIMARY KEY, views int NOT NULL);",
    resources: { pending: { in: "storage" }, staged: { in: "storage" }, label: { in: "storage" } },
    operations: { view, flush: { trigger, singleton: true, steps: flush(guard) } },
  });
  const serious = async (guard) => (await flawsOn(design(guard))).findings.filter(isSerious);

  test("the next batch overwrites it", async () => {
    expect((await serious(false)).map(({ message }) => message)).toEqual([
      expect.stringContaining("and view comes before the next run, that run overwrites staged before it is saved"),
    ]);
    expect(await afterFixing(design(false), "partial-write")).toContain(mend);
  });

  test("it is saved first where the job looks for it", async () => {
    expect(await serious(true)).toEqual([]);
  });
});

test("a job that is refused and set aside is not mixed up with the next one", async () => {
  const work = `redis job = LMOVE waiting working RIGHT LEFT
require job IS NOT NULL
try:
  call print(:job) key :job
catch refused:
  redis SADD refused {job}
redis LREM working 1 {job}`;
  const { findings } = await flawsOn({
    resources: { waiting: { in: "storage" }, working: { in: "storage" }, refused: { in: "storage" } },
    externals: { print: { effect: "write" } },
    operations: {
      send: "redis LPUSH waiting {card}",
      work: { trigger: "poll", steps: work },
      "give back": { trigger: "poll", singleton: true, steps: "redis LMOVE working waiting RIGHT LEFT" },
    },
  });
  expect(findings.filter(isSerious)).toEqual([]);
});
