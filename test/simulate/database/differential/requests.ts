// Random statements for the tables that a history has left.
import type { Dialect } from "../../../../src/model/sql.js";
import type { Shape } from "./histories.js";
import type { Dice } from "./programs.js";

const TIME = { postgres: "to_timestamp(1900000000 + id * 999999)", mysql: "from_unixtime(1900000000 + id * 999999)" };

function expressionsOf(dialect: Dialect, n: string, text: string) {
  const time = TIME[dialect];
  const both = [
    `left(${text}, 1)`,
    `right(${text}, 1)`,
    `substr(${text}, 2, 1)`,
    `replace(${text}, 'a', 'xy')`,
    `CASE WHEN ${text} LIKE 'a%' THEN 1 ELSE 0 END`,
    `concat_ws('-', ${text}, ${n})`,
    `sign(${n})`,
    `power(id, 2)`,
    `lpad(${text}, 3, '0')`,
    `extract(month FROM ${time})`,
    `extract(day FROM ${time})`,
    `md5(${text})`,
  ];
  return dialect === "postgres"
    ? [
        ...both,
        `extract(epoch FROM date_trunc('month', ${time}))`,
        `extract(dow FROM date_trunc('week', ${time}))`,
        `num_nulls(${n}, ${text})`,
        `split_part(${text}, 'b', 1)`,
        `upper(int4range(1, id + 1, '[]'))`,
        `CASE WHEN int4range(1, 3) @> id THEN 1 ELSE 0 END`,
      ]
    : [
        ...both,
        `id DIV 2`,
        `datediff(${time}, from_unixtime(1900000000))`,
        `timestampdiff(MONTH, from_unixtime(1900000000), ${time})`,
        `greatest(${n} - 2, 0)`,
        `truncate(id / 3, 1)`,
      ];
}

export class Requests {
  private readonly pg: boolean;

  constructor(
    private readonly dice: Dice,
    private readonly dialect: Dialect,
    private readonly shapes: Shape[],
  ) {
    this.pg = dialect === "postgres";
  }

  private id() {
    return 1 + this.dice.below(4);
  }

  private value({ numbers }: Shape, column: string) {
    return numbers.includes(column)
      ? this.dice.pick(1, 2, 3, 4, 1, 2, 0, -1, "NULL")
      : this.dice.pick("'a'", "'A'", "'b'", "'ab'", "'c'", "NULL");
  }

  insert(shape: Shape, id = this.id()) {
    const columns = [...shape.numbers, ...shape.texts].filter(() => this.dice.below(4) > 0);
    return `INSERT INTO ${shape.name} (${["id", ...columns].join(", ")}) VALUES (${[id, ...columns.map((each) => this.value(shape, each))].join(", ")})`;
  }

  /** They name their rows by key, so that no planner decides what is locked. */
  byKey() {
    const { dice, pg } = this;
    const shape = dice.pick(...this.shapes);
    const { name } = shape;
    const [n, any] = [dice.pick(...shape.numbers), dice.pick(...shape.numbers, ...shape.texts)];
    const set = `${n} = ${dice.pick(`coalesce(${name}.${n}, 0)`, `${name}.${n} + 1`, "2")}`;
    return dice.one(
      () => this.insert(shape),
      () => this.insert(shape, 3 + dice.below(3)),
      () => `UPDATE ${name} SET ${any} = ${this.value(shape, any)} WHERE id = ${this.id()}`,
      () => `UPDATE ${name} SET ${n} = ${n} ${dice.pick("+ 1", "- 2")} WHERE id = ${this.id()}`,
      () => `UPDATE ${name} SET id = ${this.id() + 1} WHERE id = ${this.id()}`,
      () => `DELETE FROM ${name} WHERE id = ${this.id()}`,
      () => `SELECT * FROM ${name} WHERE id = ${this.id()}${dice.pick("", " FOR UPDATE")}`,
      () => `${this.insert(shape)} ${pg ? "ON CONFLICT (id) DO UPDATE SET" : "ON DUPLICATE KEY UPDATE"} ${set}`,
      () =>
        pg ? `${this.insert(shape)} ON CONFLICT DO NOTHING` : this.insert(shape).replace("INSERT", "INSERT IGNORE"),
    );
  }

  /** For one request at a time. The server refuses some of them outright. */
  alone(): string[] {
    const { dice, pg } = this;
    const [parent, child] = this.shapes;
    const shape = dice.pick(...this.shapes);
    const { name } = shape;
    const [n, text] = [dice.pick(...shape.numbers), shape.texts[0] ? dice.pick(...shape.texts) : "'a'"];
    const options = [
      () => `SELECT id, ${dice.pick(...expressionsOf(this.dialect, n, text))} AS v FROM ${name} ORDER BY id`,
      () =>
        `SELECT ${dice.pick(...expressionsOf(pg ? "mysql" : "postgres", n, text).slice(-5, -2))} AS v FROM ${name} WHERE id = 0`,
      () =>
        `SELECT count(*) AS n, count(DISTINCT ${text}) AS kinds FROM ${name} WHERE ${text} ${dice.pick("= 'A'", "IN ('a', 'B')", "<> 'a'")}`,
      () => `SELECT count(*) AS n FROM ${name} FOR UPDATE`,
      () =>
        `SELECT a.id FROM ${parent.name} a LEFT JOIN ${child.name} b ON b.id = a.id WHERE a.id = 1 FOR ${dice.pick("UPDATE", "UPDATE OF a", "NO KEY UPDATE")}`,
      () => `UPDATE ${name} SET ${n} = 3 WHERE id > 1 ORDER BY id LIMIT 1`,
      () =>
        `UPDATE ${name} SET ${n} = 3 WHERE id = (SELECT max(id) FROM ${dice.pick(name, `(SELECT id FROM ${name} ORDER BY id LIMIT 9) d`)})`,
      () => `DELETE FROM ${child.name} WHERE id IN (SELECT id FROM ${parent.name} ORDER BY id DESC LIMIT 1)`,
      () => `DELETE FROM ${name} WHERE id = ${this.id()} RETURNING id`,
      () =>
        `${this.insert(shape)} ON CONFLICT (${dice.pick(n, text === "'a'" ? n : text, "id")}) DO ${dice.pick("NOTHING", `UPDATE SET ${n} = ${dice.pick(n, `excluded.${n}`)}`)}`,
      () => `UPDATE ${name} SET ${shape.generated[0] ?? n} = 1 WHERE id = 1`,
      () =>
        `UPDATE ${parent.name} a JOIN ${child.name} b ON b.id = a.id SET ${dice.pick("", `a.${parent.numbers.at(-1)} = 2, `)}b.${child.numbers.at(-1)} = 2 WHERE a.id = ${this.id()}`,
    ];
    if (dice.below(12) === 0)
      return [
        "INSERT INTO log (n) VALUES (7)",
        `SELECT n FROM log WHERE id = ${pg ? "lastval()" : "LAST_INSERT_ID()"}`,
      ];
    return [dice.below(2) ? this.byKey() : dice.one(...options)];
  }

  private lock() {
    const { dice } = this;
    const key = dice.pick(1, 1, 2);
    if (!this.pg)
      return `SELECT ${dice.pick(`GET_LOCK('@${key}', 0)`, `GET_LOCK('@${key}', 20)`, `RELEASE_LOCK('@${key}')`, `IS_FREE_LOCK('@${key}')`)} AS v`;
    const mode = dice.pick("ACCESS EXCLUSIVE", "EXCLUSIVE", "SHARE ROW EXCLUSIVE", "SHARE", "ROW EXCLUSIVE");
    const name = dice.pick(
      "try_advisory_xact_lock",
      "try_advisory_lock",
      "advisory_lock",
      "advisory_unlock",
      "advisory_xact_lock_shared",
    );
    return dice.pick(
      `LOCK TABLE ${dice.pick(...this.shapes).name} IN ${mode} MODE${dice.pick("", "", " NOWAIT")}`,
      `SELECT pg_${name}(hashtext('@${key}')) AS v`,
    );
  }

  /** The lines of one request that runs beside another. */
  concurrent(level: string): string[] {
    const { dice, pg } = this;
    const some = (count: number) => Array.from({ length: count }, () => (dice.below(4) ? this.byKey() : this.lock()));
    const setting = `SET TRANSACTION ISOLATION LEVEL ${level}`;
    const undone = dice.below(2) ? ["SAVEPOINT a", ...some(1 + dice.below(2)), "ROLLBACK TO SAVEPOINT a"] : [];
    return [
      ...(pg ? ["BEGIN", setting] : [setting, "BEGIN"]),
      ...some(dice.below(3)),
      ...undone,
      ...some(1),
      dice.below(5) ? "COMMIT" : "ROLLBACK",
    ];
  }
}
