// Random small programs for SQLite and MongoDB, of the statements that each takes.
import type { Dice } from "./programs.js";

export interface Program {
  begin: "single" | "deferred" | "immediate";
  statements: string[];
  ending: "COMMIT" | "ROLLBACK";
}

function partsOf(dice: Dice) {
  const id = () => dice.pick(10, 10, 20, 20, 15, 30, 40);
  const code = () => dice.pick(100, 200, 150, 400, "NULL");
  const qty = () => dice.below(4);
  const table = dice.pick("shelves", "boxes");
  const [second, secondValue] = table === "shelves" ? (["code", code] as const) : (["shelf", id] as const);
  const where = () =>
    dice.one(
      () => `id = ${id()}`,
      () => `id = ${id()}`,
      () => `id = ${id()} AND qty >= ${qty()}`,
      () => `${second} ${dice.pick("=", "=", "<>")} ${secondValue()}`,
      () => `qty ${dice.pick("<", ">=")} ${qty()}`,
      () => `id IN (${id()}, ${id()}) AND NOT qty * 10 > id`,
    );
  const row = () => `(${id()}, ${secondValue()}, ${qty()})`;
  const into = `INTO ${table} (id, ${second}, qty)`;
  const shared = [
    () => `SELECT id, qty FROM ${table} WHERE ${where()} ORDER BY id`,
    () => `SELECT id, qty FROM ${table} WHERE ${where()} ORDER BY id`,
    () => `SELECT count(*) AS n, sum(qty) AS total FROM ${table}`,
    () => `UPDATE ${table} SET qty = qty ${dice.pick("+ 1", "- 2")} WHERE ${where()}`,
    () => `UPDATE ${table} SET qty = qty ${dice.pick("+ 1", "- 2")} WHERE ${where()}`,
    () => `UPDATE ${table} SET qty = ${qty()} WHERE ${where()}`,
    () => `UPDATE ${table} SET qty = qty * 2 WHERE id = ${id()} RETURNING qty`,
    () => `UPDATE ${table} SET ${second} = ${secondValue()} WHERE id = ${id()}`,
    () =>
      `UPDATE ${table} SET qty = 0 WHERE id = (SELECT id FROM ${table} WHERE qty > 0 ORDER BY id LIMIT 1) RETURNING id`,
    () => `DELETE FROM ${table} WHERE ${where()}`,
    () => `INSERT ${into} VALUES ${row()}`,
    () => `INSERT ${into} VALUES ${row()}, ${row()}`,
    () => `INSERT ${into} VALUES ${row()} ON CONFLICT (id) DO NOTHING`,
    () => `INSERT ${into} VALUES ${row()} ON CONFLICT (id) DO UPDATE SET qty = ${table}.qty + excluded.qty`,
    () =>
      `INSERT ${into} VALUES ${row()} ON CONFLICT (id) DO UPDATE SET qty = excluded.qty WHERE ${table}.qty < excluded.qty`,
  ];
  return { id, qty, row, into, shared };
}

function onSqlite(dice: Dice) {
  const { id, row, into, shared } = partsOf(dice);
  return dice.one(
    ...shared,
    () =>
      "SELECT s.id, count(b.id) AS n FROM shelves s LEFT JOIN boxes b ON b.shelf = s.id GROUP BY s.id ORDER BY s.id",
    () => "SELECT code FROM shelves ORDER BY code, id",
    () => `INSERT OR REPLACE ${into} VALUES ${row()}`,
    () => `INSERT OR IGNORE ${into} VALUES ${row()}`,
    () => `UPDATE shelves SET qty = (SELECT coalesce(sum(qty), 0) FROM boxes WHERE shelf = ${id()}) WHERE id = ${id()}`,
    () => `INSERT INTO boxes (id, shelf, qty) SELECT ${dice.pick(15, 40)}, id, qty FROM shelves WHERE id = ${id()}`,
  );
}

function onMongo(dice: Dice, fresh: () => number) {
  const { qty, shared } = partsOf(dice);
  // Which of several documents it would change is the server's choice, so it changes none.
  const byFilter = () =>
    `INSERT INTO boxes (id, shelf, qty) VALUES (${fresh()}, ${dice.pick(20, 15, 15)}, ${qty()}) ON CONFLICT (shelf) DO NOTHING`;
  return dice.one(...shared, byFilter, byFilter);
}

/** Few documents and free index entries, and little that is refused for its data, so that transactions collide. */
function contended(dice: Dice) {
  const id = () => dice.pick(10, 10, 10, 20, 40);
  const code = () => dice.pick(100, 150, 150, "NULL");
  return dice.one(
    () => "SELECT id, code, qty FROM shelves ORDER BY id",
    () => `UPDATE shelves SET qty = qty + 1 WHERE id = ${id()}`,
    () => `UPDATE shelves SET qty = ${1 + dice.below(2)} WHERE id = ${id()}`,
    () => `UPDATE shelves SET qty = qty + 1 WHERE qty >= ${dice.below(3)}`,
    () => `UPDATE shelves SET code = ${code()} WHERE id = ${id()}`,
    () => `DELETE FROM shelves WHERE id = ${id()}`,
    () => `INSERT INTO shelves (id, code, qty) VALUES (${dice.pick(10, 40, 40, 50)}, ${code()}, 2)`,
    () =>
      `INSERT INTO shelves (id, code, qty) VALUES (${id()}, ${code()}, 2) ON CONFLICT (id) DO UPDATE SET qty = shelves.qty + 2`,
  );
}

export function trialOn(dice: Dice, engine: "sqlite" | "mongodb") {
  const isSqlite = engine === "sqlite";
  const action = dice.pick(
    "",
    "ON DELETE CASCADE",
    "ON DELETE SET NULL",
    "ON DELETE RESTRICT",
    "DEFERRABLE INITIALLY DEFERRED",
  );
  const schema = `CREATE TABLE shelves (id int PRIMARY KEY, code int, qty int NOT NULL${dice.pick("", ", CHECK (qty >= 0)")});
    CREATE UNIQUE INDEX by_code ON shelves (code)${dice.pick("", "", " WHERE qty > 1")};
    CREATE TABLE boxes (id int PRIMARY KEY, shelf int${isSqlite ? ` REFERENCES shelves (id) ${action}` : ""}, qty int NOT NULL);`;
  let last = 100;
  const isContended = dice.below(2) === 0;
  const usual = () => (isSqlite ? onSqlite(dice) : onMongo(dice, () => ++last));
  const programs = Array.from({ length: dice.pick(2, 3, 3) }, (): Program => {
    const begin = dice.pick<Program["begin"]>("single", "deferred", "deferred", isSqlite ? "immediate" : "single");
    const statements = Array.from({ length: 2 + dice.below(3) }, () => (isContended ? contended(dice) : usual()));
    if (isSqlite && begin === "deferred" && dice.below(2)) statements.unshift("SELECT count(*) AS n FROM boxes");
    return { begin, statements, ending: dice.below(5) ? "COMMIT" : "ROLLBACK" };
  });
  const given = {
    shelves: [10, 20, 30].map((id) => ({ id, code: id * 10, qty: 1 + dice.below(3) })),
    boxes: [10, 20, 30].map((id) => ({ id, shelf: dice.pick(10, 20), qty: 1 + dice.below(3) })),
  };
  return { schema, given, programs };
}
