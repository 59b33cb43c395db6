import fc from "fast-check";

const SCHEMA = `
  CREATE TABLE orders (id int PRIMARY KEY, state int NOT NULL, code int UNIQUE);
  CREATE TABLE parcels (id serial PRIMARY KEY, weight int NOT NULL);
  CREATE TABLE marks (parcel_id int NOT NULL REFERENCES parcels ON DELETE CASCADE, kind int NOT NULL, PRIMARY KEY (parcel_id, kind));
  CREATE TABLE logs (id serial PRIMARY KEY, parcel_id int NOT NULL);`;

export const GIVEN = {
  orders: [1, 2].map((id) => ({ id, state: 0 })),
  parcels: [1, 2].map((id) => ({ id, weight: 0 })),
};

// Most keep to the rows of :id, so that two chains often have nothing to do with each other.
const OWN = [
  "SELECT weight AS seen FROM parcels WHERE id = :id\nUPDATE parcels SET weight = COALESCE(:seen, 0) + 1 WHERE id = :id",
  "UPDATE parcels SET weight = weight * 2 + 1 WHERE id = :id",
  "UPDATE parcels SET weight = 0 WHERE id = :id",
  "INSERT INTO marks (parcel_id, kind) VALUES (:id, 1) ON CONFLICT DO NOTHING\nrequire rows = 1",
  "INSERT INTO marks (parcel_id, kind) VALUES (:id, 2)",
  "DELETE FROM marks WHERE parcel_id = :id",
  "INSERT INTO logs (parcel_id) VALUES (:id)",
  "get seen = counts[:id]\nset counts[:id] = COALESCE(seen, 0) + 1",
  "call pay(:id) key :id",
  "call refund(:id)",
  "call mail(:id) key :message_id",
];
const SHARED = [
  "UPDATE parcels SET weight = weight + 3 WHERE id = 1",
  "UPDATE orders SET code = 7 WHERE id = :id",
  "SELECT count(*) AS seen FROM marks\nUPDATE orders SET state = :seen WHERE id = :id",
  "SELECT parcel_id AS seen FROM logs ORDER BY id LIMIT 1\nUPDATE orders SET state = COALESCE(:seen, 0) WHERE id = :id",
  "DELETE FROM parcels WHERE id = 3 - :id",
  "call pay(:id) key 1",
  "clear counts",
];

const MAKES = "INSERT INTO parcels (weight) VALUES (:id) RETURNING id AS made\npublish placed(id = :made)";

const phrase = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...OWN) },
  { weight: 1, arbitrary: fc.constantFrom(...SHARED) },
);
const work = fc
  .tuple(phrase, fc.boolean())
  .map(([body, isWrapped]) => (isWrapped && /^[A-Z]/.test(body) ? `BEGIN\n${body}\nCOMMIT` : body));
const passOn = (queue) =>
  fc.constantFrom(":id", ":id", ":id", "3 - :id", "1").map((id) => `publish ${queue}(id = ${id})`);
const inAnyOrder = (...parts) =>
  fc.tuple(...parts).chain((lines) => fc.constantFrom(lines.join("\n"), lines.toReversed().join("\n")));
const on = (queue, steps) => fc.record({ trigger: fc.constant({ queue }), steps });
const queue = fc.constantFrom({}, {}, { ordered: true }, { ordered_by: "id" });

export const sweep = fc
  .tuple(fc.constantFrom("weight = 1", "weight = 2", "weight = 3", "weight > 9"), fc.constantFrom(0, 5))
  .map(([wanted, weight]) => ({
    trigger: "poll",
    singleton: true,
    steps: `for SELECT id FROM parcels WHERE ${wanted}:\n  UPDATE parcels SET weight = ${weight} WHERE id = :id`,
  }));

/** A request whose message sets off a chain of two consumers. */
export const randomChain = fc.record({
  database: fc.constantFrom("postgres", "postgres", "postgres", "mysql"),
  isolation: fc.constantFrom("read committed", "repeatable read"),
  schema: fc.constant(SCHEMA),
  resources: fc.constant({ counts: { in: "cache" } }),
  externals: fc.constant({ pay: { effect: "payment", undo: "refund" }, refund: {}, mail: { effect: "notification" } }),
  queues: fc.record({ placed: queue, packed: queue }),
  invariants: fc.constantFrom(
    {},
    { level: { never: "SELECT a.id FROM parcels a JOIN parcels b ON a.weight > b.weight + 1" } },
  ),
  operations: fc.record({
    place: fc.oneof(passOn("placed"), fc.constantFrom(MAKES, `BEGIN\n${MAKES}\nCOMMIT`)),
    pack: on("placed", inAnyOrder(work, passOn("packed"))),
    ship: on("packed", work),
  }),
});
