import { expect, test } from "vitest";
import { allSteps } from "../../../src/model/steps.js";
import { fence, linesOf, read, stepsIn } from "./read.js";

const SCHEMA = fence(
  "sql",
  `CREATE TABLE rooms (id int PRIMARY KEY, floor int, guest text, beds_free int NOT NULL, stars_sum int, version int,
  status text CHECK (status IN ('clean', 'dirty')));
CREATE TABLE stays (id serial PRIMARY KEY, room_id int REFERENCES rooms, beds int, ref text UNIQUE, expires_at timestamptz);`,
);
const numbered = (steps) => steps.map((step, at) => `${at + 1}. ${step}`).join("\n");
const under = (title, ...steps) => `${SCHEMA}\n## ${title}\n${numbered(steps)}\n`;
const flow = (...steps) => under("POST /act", ...steps);
const textOf = async (...steps) => (await stepsIn(flow(...steps))).join("\n").replace(/\n +/g, " ");
const diagram = (...lines) => fence("mermaid", `sequenceDiagram\nClient->>API: POST /act\n${lines.join("\n")}`);

test.each([
  [["Insert a stay", "Subtract `beds` from `beds_free`"], "UPDATE rooms SET beds_free = beds_free - :beds"],
  [["Add the given stars to `stars_sum`"], "UPDATE rooms SET stars_sum = stars_sum + :stars"],
  [["Load the room", "Clear its `guest`"], "UPDATE rooms SET guest = NULL"],
  [["Load the room", "Store the name in `guest`"], "UPDATE rooms SET guest = :name"],
  [["Set `status` to `dirty` and `guest` to null"], "SET status = 'dirty', guest = NULL"],
  [["Increase `beds_free` by 2"], "SET beds_free = beds_free + 2"],
])("%j acts on what it names", async (steps, sql) => {
  expect(await textOf(...steps)).toContain(sql);
});

test.each([
  ["Find a room on the floor where `guest` is null", "WHERE floor = :floor AND guest IS NULL LIMIT 1"],
  ["Pick a clean room, using `FOR UPDATE SKIP LOCKED`", "WHERE status = 'clean' LIMIT 1 FOR UPDATE SKIP LOCKED"],
  ["Set the room's status to `dirty` where it is still `clean`", "WHERE id = :room_id AND status = 'clean'"],
  ["Decrement `beds_free`, but only if it is above zero", "WHERE id = :room_id AND beds_free > 0"],
  ["Delete all stays that have expired", "DELETE FROM stays WHERE expires_at < now()"],
  ["Insert the stay with `ON CONFLICT (ref) DO NOTHING`", "VALUES (:ref) ON CONFLICT (ref) DO NOTHING"],
  ["Insert the stay, ignoring duplicates", "ON CONFLICT DO NOTHING"],
])("%s keeps its qualifier", async (step, sql) => {
  expect(await textOf(step)).toContain(sql);
});

test.each([
  ["Find a room where the view is nice"],
  ["Find a vacant room"],
  ["Delete the stay whose guest has complained"],
  ["Update the room with `ON CONFLICT DO NOTHING`"],
  ["Insert the stay when the moon is full"],
  ["Load the room", "If it looks odd, return 409"],
  ["Throw the dice", "Insert a stay"],
  ["Load the room", "Add the towels"],
  ["Load the room", "Record the name in `guest`"],
  ["Raise `beds_free` by 2"],
  ["Open a stay"],
  ["Load the room", "Delete it after an hour"],
  ["Load the room", "Do not delete it"],
])("a reading that would lose a part of %s is unread", async (...steps) => {
  const [operation] = (await read(flow(...steps, "Insert a stay"))).operations;
  expect(allSteps(operation.steps).filter(({ kind }) => kind === "unread")).toHaveLength(1);
});

test("the row that a search found is changed by its key", async () => {
  expect((await stepsIn(flow("Find a room with no `guest`", "Set `guest` to the caller"))).at(-1)).toBe(
    "UPDATE rooms SET guest = :caller WHERE id = :room_id",
  );
});

test("a version is compared with the one that was read, and the count decides", async () => {
  const steps = ["Load the room", "Increment `version`, using `WHERE version = :version`", "If nothing matched, 409"];
  expect(await stepsIn(flow(...steps))).toEqual([
    "SELECT version FROM rooms WHERE id = :room_id",
    "require rows > 0",
    "UPDATE rooms SET version = version + 1 WHERE id = :room_id AND version = :version",
    "require rows > 0",
  ]);
});

test.each([
  [["Add 3 to `stars_sum` and bump `version`", "Save the room"], ":stars_sum + 3, version = :version + 1"],
  [["Compute the new value as `stars_sum` plus 3", "Store the new value in `stars_sum`"], ":stars_sum + 3 WHERE"],
])("%j writes back what was read", async (steps, sql) => {
  expect(await textOf("Load the room", ...steps)).toContain(`UPDATE rooms SET stars_sum = ${sql}`);
});

test("a lookup is by the columns that it names", async () => {
  expect(
    await textOf("Check whether a stay exists for this `room_id` and `beds`", "If so, 409", "Save the stay"),
  ).toMatch(/FROM stays WHERE room_id = :room_id AND beds = :beds\nrequire rows = 0\nINSERT/);
});

test("a count is tested, and the new row is among those counted", async () => {
  expect(await stepsIn(flow("Count the room's stays", "Refuse when there are 2 or more", "Create a stay"))).toEqual([
    "SELECT count(*) AS count FROM stays WHERE room_id = :room_id",
    "require count < 2",
    "INSERT INTO stays (room_id) VALUES (:room_id)",
  ]);
});

test.each([[["Insert a stay", "Commit"]], [["Begin", "Insert a stay", "Commit"]]])(
  "after %j one commit has one BEGIN",
  async (steps) => {
    const lines = await stepsIn(flow(...steps, "Emit `stay.created`"));
    expect(lines.map((line) => line.split(" ")[0])).toEqual(["BEGIN", "INSERT", "COMMIT", "publish"]);
  },
);

test.each([
  ["Webhook handler: `charge.settled`", { kind: "queue", queue: "charge.settled" }],
  ["POST /webhooks/stripe", { kind: "queue", queue: "webhooks_stripe" }],
  ["Consumer\nFor every `stay.ended` message:\n", { kind: "queue", queue: "stay.ended" }],
  ["POST /webhooks", { kind: "request" }],
  ["Webhook delivery flow", { kind: "request" }],
])("%j is started by %j", async (title, trigger) => {
  expect((await read(under(title, "Increment `beds_free`"))).operations[0].trigger).toEqual(trigger);
});

test("of steps and their diagram, the first is read and the other listed", async () => {
  const drawn = diagram("API->>DB: insert stay", "API->>Kafka: stay.created");
  expect((await stepsIn(SCHEMA + drawn)).at(-1)).toBe("publish stay.created(stay_id = stay_id)");
  const { operations, unread } = await read(flow("Insert a stay") + drawn);
  expect(operations.map(linesOf)).toEqual([["INSERT INTO stays DEFAULT VALUES"]]);
  expect(unread.map(({ reason }) => reason)).toEqual([expect.stringContaining("these steps may differ")]);
});

test("the sentence after a table of fields may name it", async () => {
  const text =
    "## Storage\n\n| Column | Type |\n|---|---|\n| id | int |\n| size | int |\n\nThe table above is `crates`.";
  expect((await read(text)).entities.map(({ name }) => name)).toEqual(["crates"]);
});

test("an entry with no expiry has no ttl", async () => {
  const { resources } = await read(flow("Load the room", "Store it in Redis (no expiry)"));
  expect(resources.map(({ ttl }) => ttl)).toEqual([undefined]);
});
