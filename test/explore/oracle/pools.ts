import fc from "fast-check";

/**
 * Small designs about one pool with two numbers, `a` and `b`, and its entries. Each is plain data, from which come
 * both the text that is audited and the model that is searched by brute force.
 */

const constant = fc.integer({ min: 1, max: 8 });

/** So many times a name, plus a constant. */
const side = (names) =>
  fc.record({
    name: fc.constantFrom(...names),
    times: fc.constantFrom(1, 1, 1, 2, 3),
    plus: fc.constantFrom(0, 0, 1, 2, 5),
  });

const fixed = constant.map((plus) => ({ name: "", times: 0, plus }));

const guard = (names) =>
  fc.record({
    left: side(names),
    addsAmount: fc.boolean(),
    op: fc.constantFrom("<", "<=", ">", ">="),
    right: fc.oneof(fixed, fixed, side(["amount", ...names])),
  });

const change = (column) =>
  fc.option(
    fc.record({
      column: fc.constant(column),
      sign: fc.constantFrom(1, -1),
      by: fc.constantFrom("amount", "amount", 1, 2),
      fromRead: fc.constantFrom(false, false, false, true),
    }),
    { freq: 2 },
  );

const operation = fc.record({
  locks: fc.constantFrom(true, true, false),
  most: fc.option(fc.integer({ min: 1, max: 4 }), { freq: 2 }),
  check: fc.option(guard(["a", "b", "n", "total"]), { freq: 5 }),
  condition: fc.option(guard(["a", "b"]), { freq: 2 }),
  changes: fc.tuple(change("a"), change("b")).map((both) => both.filter(Boolean)),
  entry: fc.constantFrom("none", "add", "add", "release"),
});

export const pools = fc
  .record({
    made: fc.option(fc.record({ a: constant, b: fc.integer({ min: 1, max: 3 }) }), { freq: 2 }),
    never: fc.option(
      fc.oneof(
        fc.record({ name: fc.constantFrom("a", "b"), op: fc.constant("<"), limit: fc.constant(0) }),
        fc.record({
          name: fc.constantFrom("a", "b", "n", "total"),
          op: fc.constant(">"),
          limit: fc.integer({ min: 8, max: 12 }),
        }),
      ),
      { freq: 3 },
    ),
    operations: fc.array(operation, { minLength: 1, maxLength: 2 }),
  })
  .filter(({ operations }) => operations.every(({ changes, entry }) => changes.length > 0 || entry !== "none"))
  .filter(
    ({ operations }) =>
      operations.some(({ entry }) => entry === "add") || operations.every(({ entry }) => entry === "none"),
  );

function guardText({ left, addsAmount, op, right }) {
  const text = ({ name, times, plus }) =>
    [name && `${times > 1 ? `${times} * ` : ""}${name === "amount" ? ":amount" : name}`, plus || ""]
      .filter(Boolean)
      .join(" + ");
  return `${text(left)}${addsAmount ? " + :amount" : ""} ${op} ${text(right)}`;
}

function stepsOf({ locks, most, check, condition, changes, entry }) {
  const set = changes.map(
    ({ column, sign, by, fromRead }) =>
      `${column} = ${fromRead ? ":" : ""}${column} ${sign > 0 ? "+" : "-"} ${by === "amount" ? ":amount" : by}`,
  );
  return [
    entry !== "release" && `require :amount > 0${most ? ` AND :amount <= ${most}` : ""}`,
    "BEGIN",
    `SELECT a, b FROM pools WHERE id = :id${locks || entry === "release" ? " FOR UPDATE" : ""}`,
    "require rows = 1",
    entry === "release" && "DELETE FROM entries WHERE id = :entry AND pool = :id RETURNING amount\nrequire rows = 1",
    check && "SELECT count(*) AS n, coalesce(sum(amount), 0) AS total FROM entries WHERE pool = :id",
    check && `require ${guardText(check)}`,
    set.length > 0 &&
      `UPDATE pools SET ${set.join(", ")} WHERE id = :id${condition ? ` AND ${guardText(condition)}` : ""}\nrequire rows = 1`,
    entry === "add" && "INSERT INTO entries (pool, amount) VALUES (:id, :amount)",
    "COMMIT",
  ]
    .filter(Boolean)
    .join("\n");
}

function neverText({ name, op, limit }) {
  const total = { n: "count(*)", total: "sum(amount)" }[name];
  return total
    ? `SELECT pool FROM entries GROUP BY pool HAVING ${total} ${op} ${limit}`
    : `SELECT id FROM pools WHERE ${name} ${op} ${limit}`;
}

export function designOfPool({ made, never, operations }) {
  const adds = operations.some(({ entry }) => entry === "add");
  // With nothing to add entries there are none, and they would otherwise count as given.
  const none = adds ? "" : ", CHECK (amount IS NULL)";
  return {
    schema: `CREATE TABLE pools (id serial PRIMARY KEY, a int NOT NULL, b int NOT NULL);
      CREATE TABLE entries (id serial PRIMARY KEY, pool int NOT NULL, amount int NOT NULL${none});`,
    invariants: never ? { rule: neverText(never) } : {},
    operations: {
      ...(made && { make: `INSERT INTO pools (a, b) VALUES (${made.a}, ${made.b})` }),
      ...Object.fromEntries(operations.map((each, index) => [`request ${index + 1}`, stepsOf(each)])),
    },
  };
}
