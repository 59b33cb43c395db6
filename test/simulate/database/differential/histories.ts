// Random migrations. The server is asked what a table has, and only the statements that it takes are kept.
import type { Client } from "../../../../src/integrations/databases/scratch/scratch.js";
import type { Dialect } from "../../../../src/model/sql.js";
import type { Dice } from "./programs.js";

/** A table as the server has it now. */
export interface Shape {
  name: string;
  numbers: string[];
  texts: string[];
  generated: string[];
}

const SCHEMA = { postgres: "current_schema()", mysql: "database()" };
const ACTIONS = ["", "CASCADE", "CASCADE", "SET NULL", "RESTRICT"];

export async function shapesOn(client: Client, dialect: Dialect): Promise<Shape[]> {
  const { rows } = await client.query(`SELECT table_name AS t, column_name AS c, data_type AS d,
    coalesce(generation_expression, '') <> '' AS g FROM information_schema.columns
    WHERE table_schema = ${SCHEMA[dialect]} AND table_name <> 'log' ORDER BY table_name DESC, ordinal_position`);
  return [...new Set(rows.map(({ t }) => t))].map((name) => {
    const own = (test) => rows.filter((row) => row.t === name && row.c !== "id" && test(row)).map(({ c }) => c);
    const isNumber = ({ d }) => String(d).includes("int");
    return {
      name,
      numbers: own((row) => !row.g && isNumber(row)),
      texts: own((row) => !row.g && !isNumber(row)),
      generated: own(({ g }) => g),
    };
  });
}

async function namesOn(client: Client, dialect: Dialect, table: string) {
  const list = async (sql: string) =>
    (await client.query(`${sql} ORDER BY 1`)).rows.map(({ n }) => String(n)).filter((n) => !/pkey|PRIMARY/.test(n));
  const where = `table_schema = ${SCHEMA[dialect]} AND table_name = '${table}'`;
  return dialect === "postgres"
    ? {
        constraints: await list(`SELECT conname AS n FROM pg_constraint WHERE conrelid = '${table}'::regclass`),
        indexes: await list(
          `SELECT indexrelid::regclass::text AS n FROM pg_index WHERE indrelid = '${table}'::regclass`,
        ),
      }
    : {
        constraints: await list(`SELECT constraint_name AS n FROM information_schema.table_constraints WHERE ${where}`),
        indexes: await list(`SELECT DISTINCT index_name AS n FROM information_schema.statistics WHERE ${where}`),
      };
}

class Migrator {
  readonly pg: boolean;
  private count = 0;

  constructor(
    readonly dice: Dice,
    dialect: Dialect,
  ) {
    this.pg = dialect === "postgres";
  }

  fresh(stem: string) {
    return `${stem}${++this.count}`;
  }

  numberType() {
    return this.dice.pick("int", "int", "int", this.pg ? "small" : "int unsigned");
  }

  textType() {
    return this.dice.pick("varchar(20)", "varchar(20)", this.pg ? "citext" : "varchar(20) COLLATE utf8mb4_bin");
  }

  table(name: string, parent?: string) {
    const { pick } = { pick: this.dice.pick.bind(this.dice) };
    const link = parent && pick(`, FOREIGN KEY (ref) REFERENCES ${parent} (id) ${this.actions()}`, "");
    const inline = parent && !link ? pick("", ` REFERENCES ${parent} (id) ON DELETE CASCADE`) : "";
    return `CREATE TABLE ${name} (id int PRIMARY KEY, ref int${inline}, code int${pick("", " UNIQUE")},
      qty ${this.numberType()} DEFAULT 1${pick("", " CHECK (qty < 3)")}, tag ${this.textType()}${pick("", " UNIQUE")}${link ?? ""})`;
  }

  actions() {
    const [onDelete, onUpdate] = [this.dice.pick(...ACTIONS), this.dice.pick(...ACTIONS)];
    return `${onDelete && `ON DELETE ${onDelete}`} ${onUpdate && `ON UPDATE ${onUpdate}`}`;
  }

  trigger({ name, numbers }: Shape, other: Shape) {
    const { dice, pg } = this;
    const [timing, event] = [dice.pick("BEFORE", "AFTER"), dice.pick("INSERT", "INSERT", "UPDATE", "UPDATE", "DELETE")];
    const row = event === "DELETE" ? "OLD" : "NEW";
    const [own, theirs] = [dice.pick(...numbers), other.numbers.at(-1)];
    const raise = pg ? "RAISE EXCEPTION 'no: %', 1" : "SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'no'";
    const sets = timing === "BEFORE" && event !== "DELETE";
    const body = dice.pick(
      `IF ${row}.${own} > 2 THEN ${raise}; END IF;`,
      `INSERT INTO log (n) VALUES (${row}.id);`,
      `SELECT count(*) INTO total FROM ${other.name} WHERE id = ${row}.id; IF total = 0 THEN ${raise}; ${pg ? "ELSIF" : "ELSEIF"} total > 5 THEN ${raise}; END IF;`,
      name.startsWith("b")
        ? `UPDATE ${other.name} SET ${theirs} = ${theirs} + 1 WHERE id = ${row}.id;`
        : `INSERT INTO log (n) VALUES (0);`,
      sets
        ? `${pg ? "" : "SET "}NEW.${own} = coalesce(NEW.${own}, 0) + 1;`
        : `INSERT INTO log (n) VALUES (${row}.${own});`,
      pg ? `IF ${row}.${own} = 1 THEN RETURN NULL; END IF;` : `IF ${row}.${own} = 1 THEN ${raise}; END IF;`,
    );
    const id = this.fresh("t");
    if (!pg)
      return [`CREATE TRIGGER ${id} ${timing} ${event} ON ${name} FOR EACH ROW BEGIN DECLARE total int; ${body} END`];
    const when = dice.pick("", "", ` WHEN (${row}.id < 3)`);
    return [
      `CREATE FUNCTION ${id}() RETURNS trigger AS $$ DECLARE total int; BEGIN ${body} RETURN ${row}; END $$ LANGUAGE plpgsql`,
      `CREATE TRIGGER ${id} ${timing} ${event}${event === "UPDATE" ? dice.pick("", ` OF ${own}`) : ""} ON ${name} FOR EACH ROW${when} EXECUTE FUNCTION ${id}()`,
    ];
  }

  /** `mayLoseColumns` is false once a trigger names some. */
  change(shapes: Shape[], shape: Shape, { constraints, indexes }, mayLoseNames: boolean): string[] {
    const { dice, pg } = this;
    const [parent, child] = shapes;
    const { name, numbers, texts, generated } = shape;
    const [n, m, text] = [dice.pick(...numbers), dice.pick(...numbers), dice.pick(...texts, "none")];
    const alter = (action: string) => [`ALTER TABLE ${name} ${action}`];
    const named = () => dice.pick("", `CONSTRAINT ${this.fresh("c")} `);
    const index = (body: string) => [
      `CREATE UNIQUE INDEX ${dice.pick(this.fresh("i"), pg ? "" : this.fresh("i"))} ON ${name} ${body}`,
    ];
    const additions = [
      () =>
        alter(
          `ADD ${named()}UNIQUE (${dice.pick(n, `${n}, ${m}`, `${text}, ${n}`, text, generated[0] ?? n)})${pg ? dice.pick("", "", " DEFERRABLE") : ""}`,
        ),
      () =>
        alter(
          `ADD ${named()}CHECK (${dice.pick(`${n} <> 2`, `${n} <= ${m}`, `${text} IN ('a', 'A', 'b')`, `length(${text}) < 2`)})${pg ? "" : dice.pick("", " NOT ENFORCED")}`,
        ),
      () =>
        index(
          dice.pick(
            `((lower(${text})))`,
            `((${n} % 2), ${m})`,
            `((coalesce(${n}, 0)))`,
            pg ? `(${n}) WHERE ${m} > 1` : `(${text}(1))`,
          ),
        ),
      () => [
        `ALTER TABLE ${child.name} ADD ${named()}FOREIGN KEY (${child.numbers[0]}) REFERENCES ${parent.name} (id) ${this.actions()}`,
      ],
      () => alter(`ADD COLUMN ${this.fresh("x")} ${dice.pick(this.numberType(), this.textType())}`),
      () =>
        alter(
          `ADD COLUMN ${this.fresh("g")} int GENERATED ALWAYS AS (CASE WHEN ${numbers.at(-1)} > 1 THEN 1 END) STORED${dice.pick("", " UNIQUE")}`,
        ),
      () => alter(pg ? `ALTER COLUMN ${n} SET DEFAULT 2` : `MODIFY ${numbers.at(-1)} ${this.numberType()} DEFAULT 2`),
      () =>
        alter(
          pg
            ? `ADD EXCLUDE USING gist (${n} WITH =, int4range(${m}, ${m} + 2) WITH &&)`
            : `ADD UNIQUE KEY (${n}, ${m})`,
        ),
      () => alter(pg ? `ALTER COLUMN ${text} TYPE ${this.textType()}` : `MODIFY ${text} ${this.textType()}`),
    ];
    const removals = [
      () => alter(`DROP CONSTRAINT ${dice.pick(...constraints, "none")}`),
      () => alter(`DROP CONSTRAINT ${dice.pick(...constraints, "none")}`),
      () => [`DROP INDEX ${dice.pick(...indexes, "none")}${pg ? "" : ` ON ${name}`}`],
      () =>
        alter(
          pg
            ? `RENAME CONSTRAINT ${dice.pick(...constraints, "none")} TO ${this.fresh("r")}`
            : `RENAME INDEX ${dice.pick(...indexes, "none")} TO ${this.fresh("r")}`,
        ),
    ];
    const renames = [
      () =>
        alter(`DROP COLUMN ${numbers.length > 2 ? dice.pick(...numbers.slice(1), text) : text}${pg ? " CASCADE" : ""}`),
      () => alter(`RENAME COLUMN ${dice.pick(n, text)} TO ${this.fresh("y")}`),
      () => alter(`RENAME TO ${this.fresh(name.slice(0, 5))}`),
      () => [`DROP TABLE ${name}${pg ? " CASCADE" : ""}`, this.table(name, shape === child ? parent.name : undefined)],
      () => [this.table(name).replace("TABLE", "TABLE IF NOT EXISTS")],
    ];
    return mayLoseNames
      ? dice.pick(...additions, ...removals, ...renames)()
      : dice.pick(() => this.trigger(shape, shapes.find((each) => each !== shape) ?? shape), ...removals.slice(1, 2))();
  }
}

/** Runs a history on the server, and gives the statements that it took. */
export async function migrate(dice: Dice, dialect: Dialect, client: Client): Promise<string[]> {
  const migrator = new Migrator(dice, dialect);
  const history: string[] = [];
  const run = async (statements: string[]) => {
    for (const text of statements.map((each) => each.replace(/\s+/g, " "))) {
      if (
        !(await client.query(text).then(
          () => true,
          () => false,
        ))
      )
        return;
      history.push(text);
    }
  };
  if (migrator.pg) await run(["CREATE DOMAIN small AS int CHECK (VALUE BETWEEN 0 AND 3)"]);
  await run([`CREATE TABLE log (id ${migrator.pg ? "serial" : "int AUTO_INCREMENT"} PRIMARY KEY, n int)`]);
  await run([migrator.table("shelf"), migrator.table("boxes", "shelf")]);
  const [changes, triggers] = [2 + dice.below(7), dice.below(4)];
  for (let step = 0; step < changes + triggers; step++) {
    const shapes = await shapesOn(client, dialect);
    const shape = dice.pick(...shapes);
    await run(migrator.change(shapes, shape, await namesOn(client, dialect, shape.name), step < changes));
  }
  return history;
}
