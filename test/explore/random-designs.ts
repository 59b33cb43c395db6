import fc from "fast-check";

const SCHEMA = `
  CREATE TABLE shelves (id int PRIMARY KEY, stock int NOT NULL CHECK (stock >= 0), label int NOT NULL);
  CREATE TABLE boxes (id int PRIMARY KEY, shelf_id int NOT NULL, FOREIGN KEY (shelf_id) REFERENCES shelves (id));
  CREATE TABLE notes (id serial PRIMARY KEY, seen int);`;

const GIVEN = {
  shelves: [
    { id: 1, stock: 1, label: 0 },
    { id: 2, stock: 2, label: 0 },
  ],
  boxes: [{ id: 1, shelf_id: 1 }],
};

// Each phrase may use the parameters :a and :b, and the variable `seen`.
const onTables = (key, other) => [
  `SELECT stock AS seen FROM shelves WHERE id = ${key}`,
  `SELECT stock AS seen FROM shelves WHERE id = ${key} FOR UPDATE`,
  `SELECT label AS seen FROM shelves WHERE id = ${key} FOR SHARE`,
  "SELECT id AS seen FROM shelves WHERE stock > 0 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED",
  "SELECT sum(stock) AS seen FROM shelves",
  `SELECT count(*) AS seen FROM boxes WHERE shelf_id = ${key}`,
  `UPDATE shelves SET stock = stock - 1 WHERE id = ${key}`,
  `UPDATE shelves SET stock = COALESCE(:seen, 0) + 1 WHERE id = ${key}`,
  `UPDATE shelves SET label = ${other} WHERE id = ${key} AND label = 0\nrequire rows = 1`,
  "UPDATE shelves SET label = label + 1 WHERE stock > 1",
  `INSERT INTO boxes (id, shelf_id) VALUES (${key} + 1, ${other})`,
  "INSERT INTO notes (seen) VALUES (:seen)",
  `DELETE FROM boxes WHERE shelf_id = ${key}`,
  `DELETE FROM shelves WHERE id = ${key}`,
];

const onResources = (key, other) => [
  `get seen = counts[${key}]`,
  `set counts[${key}] = COALESCE(seen, 0) + 1`,
  `set counts[${key}] = ${other} if absent\nrequire rows = 1`,
  `add 1 to counts[${key}]`,
  `remove counts[${key}]`,
  "clear counts",
  "atomic:\n  get seen = total\n  set total = 0",
  "add 1 to total",
];

const LOCAL = ["require seen > 0", "require seen < 2"];
const PUBLISH = ["publish moved(a = :a, b = :b)", "publish moved(a = :b, b = :a)"];
const withEitherKey = (phrases) => [...phrases(":a", ":b"), ...phrases(":b", ":a")];
const TABLES = withEitherKey(onTables);
const RESOURCES = withEitherKey(onResources);

const WRAPPERS = [
  (body) => body,
  (body) => `BEGIN\n${body}\nCOMMIT`,
  (body) => `BEGIN\n${body}\nCOMMIT`,
  (body) => `lock gate[:a]\n${body}`,
  (body) => `try:\n${body.replace(/^/gm, "  ")}\ncatch:\n  let seen = -1`,
];

const stepsFrom = (phrases, maxLength, wrappers = WRAPPERS) =>
  fc
    .tuple(fc.array(fc.constantFrom(...phrases), { minLength: 1, maxLength }), fc.constantFrom(...wrappers))
    .map(([body, wrap]) => `let seen = :a + :b - 2\n${wrap(body.join("\n"))}`);

const request = fc
  .tuple(fc.constantFrom("first", "second"), fc.constantFrom([1, 2], [2, 1], [1, 1]))
  .map(([name, [a, b]]) => ({ [name]: { a, b } }));

const requestsOf = (count) =>
  fc.oneof(
    { weight: 3, arbitrary: fc.array(request, { minLength: count, maxLength: count }) },
    { weight: 1, arbitrary: request.map((same) => Array(count).fill(same)) },
  );

export const KINDS = {
  tables: [...TABLES, ...LOCAL],
  resources: [...RESOURCES, ...LOCAL],
  everything: [...TABLES, ...RESOURCES, ...LOCAL, ...PUBLISH, ...PUBLISH, ...PUBLISH, ...PUBLISH],
};

/** A design of two operations and a consumer, with one scenario of `requests` requests. */
export function randomDesign(phrases, requests) {
  const operation = fc
    .tuple(stepsFrom(phrases, requests === 2 ? 3 : 2), fc.boolean())
    .map(([steps, shows]) => (shows ? `${steps}\nshow "seen" = seen` : steps));
  const place = fc.constantFrom("memory", "cache");
  return fc.record({
    database: fc.constantFrom("postgres", "mysql"),
    isolation: fc.constantFrom("read committed", "repeatable read", "serializable"),
    instances: fc.constantFrom(1, 2),
    schema: fc.constant(SCHEMA),
    resources: fc.record({
      counts: fc.record({ in: place }),
      total: fc.record({ in: place, initial: fc.constant(0) }),
      gate: fc.record({ in: place }),
    }),
    queues: fc.record({ moved: fc.constantFrom({}, { ordered: true }, { ordered_by: "a" }) }),
    operations: fc.record({
      first: operation,
      second: operation,
      ...(phrases.includes(PUBLISH[0]) && {
        consumer: fc.record({
          trigger: fc.constant({ queue: "moved" }),
          steps: stepsFrom([...TABLES, ...RESOURCES], 1, WRAPPERS.slice(0, 1)),
        }),
      }),
    }),
    scenarios: fc.record({ race: fc.record({ given: fc.constant(GIVEN), requests: requestsOf(requests) }) }),
  });
}
