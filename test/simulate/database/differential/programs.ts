// Random small programs. They stay clear of what a server's planner decides by cost: the order in which PostgreSQL
// meets the rows that it locks, and which index or join order MySQL takes where several would do.
import type { Dialect, Isolation } from "../../../../src/model/sql.js";

export class Dice {
  constructor(private state: number) {}

  below(count: number) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 15), 2246822519);
    return ((mixed ^ (mixed >>> 13)) >>> 0) % count;
  }

  pick<T>(...options: T[]) {
    return options[this.below(options.length)];
  }

  one(...makers: (() => string)[]) {
    return this.pick(...makers)();
  }
}

export interface Program {
  isolation: Isolation;
  /** Each runs in a transaction of its own. */
  single: boolean;
  statements: string[];
  ending: "COMMIT" | "ROLLBACK";
}

function schemaOf(dice: Dice, dialect: Dialect) {
  const action = dice.pick("", "ON DELETE CASCADE", "ON DELETE CASCADE", "ON DELETE SET NULL", "ON DELETE RESTRICT");
  const key = dice.pick(true, true, true, false) ? `, FOREIGN KEY (shelf) REFERENCES shelves (id) ${action}` : "";
  const partial = dialect === "postgres" ? dice.pick("", "", " WHERE qty > 1") : "";
  return `CREATE TABLE shelves (id int PRIMARY KEY, code int, qty int NOT NULL${dice.pick("", ", CHECK (qty >= 0)")});
    CREATE UNIQUE INDEX by_code ON shelves (code)${partial};
    CREATE TABLE boxes (id int PRIMARY KEY, shelf int, qty int NOT NULL${key});
    ${key || dice.pick(true, false) ? `CREATE INDEX by_shelf ON boxes (shelf${dialect === "postgres" ? ", id" : ""});` : ""}`;
}

function statementOf(dice: Dice, dialect: Dialect, isolation: Isolation) {
  const pg = dialect === "postgres";
  // MySQL picks a join method by cost, also for EXISTS, and that shows where plain reads take locks.
  const planShows = !pg && isolation === "serializable";
  const id = () => dice.pick(10, 10, 20, 20, 15, 30, 40);
  const code = () => dice.pick(100, 200, 150, 400);
  const qty = () => dice.below(4);
  const table = dice.pick("shelves", "boxes");
  const second = table === "shelves" ? "code" : "shelf";
  const secondValue = table === "shelves" ? code : id;
  const inKeyOrder = pg ? "id > 0 AND " : "";
  const where = () =>
    dice.one(
      () => `id = ${id()}`,
      () => `id = ${id()}`,
      () => `id = ${id()} AND qty >= ${qty()}`,
      () => `${second} = ${secondValue()}${pg ? " AND id > 0" : ""}`,
      () => `${inKeyOrder}qty ${dice.pick("<", ">=")} ${qty()}`,
      () => `id ${dice.pick("<", "<=", ">", ">=")} ${id()}`,
      () => `id BETWEEN ${dice.pick(10, 12)} AND ${dice.pick(20, 25)}`,
      () => `id IN (${dice.pick(10, 15)}, ${dice.pick(20, 25)})`,
    );
  const lock = () =>
    dice.pick("FOR UPDATE", "FOR UPDATE", "FOR SHARE", ...(pg ? ["FOR NO KEY UPDATE", "FOR KEY SHARE"] : [])) +
    dice.pick("", "", "", " SKIP LOCKED", " NOWAIT");
  const row = () => `(${id()}, ${dice.below(8) ? secondValue() : "NULL"}, ${qty()})`;
  const into = `INTO ${table} (id, ${second}, qty)`;
  const add = () => `qty = qty ${dice.pick("+ 1", "- 2")}`;
  return dice.one(
    () => `SELECT id, ${second}, qty FROM ${table} WHERE ${where()} ORDER BY id`,
    () => `SELECT count(*) AS n, sum(qty) AS total FROM ${table}`,
    () => `SELECT s.id, count(b.id) AS n, max(b.qty + s.qty) AS most FROM shelves s LEFT JOIN boxes b ON ${planShows ? "b.id" : "b.shelf"} = s.id
      GROUP BY s.id HAVING count(*) > 0 ORDER BY s.id`,
    () => {
      const boxes = `FROM boxes b WHERE b.shelf = s.id AND b.qty >= ${qty()}`;
      const test = planShows ? `(SELECT count(*) ${boxes}) > 0` : `EXISTS (SELECT 1 ${boxes})`;
      return `SELECT id, qty FROM shelves s WHERE ${dice.pick("", "NOT ")}${test} ORDER BY id`;
    },
    () => `SELECT id, qty FROM ${table} WHERE ${where()} ORDER BY id ${lock()}`,
    () => `SELECT id, qty FROM ${table} WHERE ${where()} ORDER BY id ${lock()}`,
    () => `SELECT id, qty FROM ${table} WHERE qty >= ${qty()} ORDER BY id${dice.pick("", " DESC")} LIMIT 1 ${lock()}`,
    () => `SELECT b.qty, s.qty AS room FROM boxes b JOIN shelves s ON s.id = b.shelf WHERE b.id = ${id()}
      ${dice.pick("FOR UPDATE", "FOR SHARE", "FOR UPDATE OF s")}`,
    () => `UPDATE ${table} SET ${add()} WHERE ${where()}`,
    () => `UPDATE ${table} SET ${add()} WHERE ${where()}`,
    () => `UPDATE ${table} SET qty = ${qty()} WHERE ${where()}`,
    () => `UPDATE ${table} SET ${second} = ${secondValue()} WHERE ${where()}`,
    () => `UPDATE ${table} SET id = ${id()} WHERE id = ${id()}`,
    () => `UPDATE shelves SET qty = (SELECT coalesce(sum(qty), 0) FROM boxes WHERE shelf = ${id()}) WHERE id = ${id()}`,
    () =>
      pg
        ? `UPDATE shelves s SET qty = s.qty + b.qty FROM boxes b WHERE b.shelf = s.id AND b.id = ${id()} RETURNING s.qty`
        : `UPDATE shelves s JOIN boxes b ON b.shelf = s.id SET s.qty = s.qty + b.qty WHERE b.id = ${id()}`,
    () =>
      pg
        ? `UPDATE ${table} SET qty = 0 WHERE id = (SELECT id FROM ${table} WHERE qty > 0 ORDER BY id LIMIT 1
          FOR UPDATE${dice.pick("", " SKIP LOCKED")}) RETURNING id`
        : `UPDATE ${table} SET qty = 0 WHERE qty > 0 ORDER BY id LIMIT 1`,
    () => `DELETE FROM ${table} WHERE ${where()}`,
    () => `DELETE FROM ${table} WHERE id = ${id()}`,
    () => `INSERT ${into} VALUES ${row()}`,
    () =>
      `INSERT ${into} VALUES (${dice.pick(5, 15, 25, 40)}, ${table === "boxes" ? id() : dice.pick(50, 150, 400)}, 2)`,
    () =>
      pg ? `INSERT ${into} VALUES ${row()}, ${row()} ON CONFLICT DO NOTHING` : `INSERT IGNORE ${into} VALUES ${row()}`,
    () =>
      `INSERT ${into} VALUES ${row()} ${pg ? "ON CONFLICT (id) DO UPDATE SET" : "ON DUPLICATE KEY UPDATE"}
        qty = ${table}.qty + ${pg ? "excluded.qty" : "VALUES(qty)"}`,
    () => `INSERT INTO boxes (id, shelf, qty) SELECT ${dice.pick(15, 40)}, id, qty FROM shelves WHERE id = ${id()}`,
  );
}

export function trialOf(dice: Dice, dialect: Dialect) {
  const isolation = dice.pick<Isolation>("read committed", "repeatable read", "serializable");
  const programs = Array.from({ length: dice.pick(2, 2, 3) }, (): Program => {
    const statements = Array.from({ length: 2 + dice.below(3) }, () =>
      statementOf(dice, dialect, isolation).replace(/\s+/g, " "),
    );
    return { isolation, single: dice.below(6) === 0, statements, ending: dice.below(5) ? "COMMIT" : "ROLLBACK" };
  });
  const given = {
    shelves: [10, 20, 30].map((id) => ({ id, code: id * 10, qty: 1 + dice.below(3) })),
    boxes: [10, 20, 30].map((id) => ({ id, shelf: dice.pick(10, 20), qty: 1 + dice.below(3) })),
  };
  return { schema: schemaOf(dice, dialect), given, programs };
}
