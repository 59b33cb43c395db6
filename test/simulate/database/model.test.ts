import { describe, expect, it } from "vitest";
import { createDatabase, isRefusal } from "../../../src/simulate/database/index.js";
import { NO_REQUEST } from "../../../src/simulate/database/table.js";
import { serialValue } from "../../../src/simulate/generated.js";
import { Bench, entitiesOf } from "./bench.js";

const SCHEMA = `
  CREATE TABLE teams (id int PRIMARY KEY, name text UNIQUE, size int NOT NULL DEFAULT 0 CHECK (size >= 0));
  CREATE TABLE people (id serial PRIMARY KEY, team int REFERENCES teams ON DELETE CASCADE, age int, born timestamp);`;
const GIVEN = {
  people: [
    { id: 1, team: 1, age: 30 },
    { id: 2, team: 1, age: 40 },
    { id: 3, team: null, age: null },
  ],
  teams: [
    { id: 1, name: "red" },
    { id: 2, name: "blue" },
  ],
};

describe("queries", () => {
  it.each([
    [
      "SELECT t.id, count(p.id) FROM teams t LEFT JOIN people p ON p.team = t.id GROUP BY 1",
      [
        [1, 2],
        [2, 0],
      ],
    ],
    ["SELECT team, sum(age) AS total FROM people GROUP BY team HAVING total > 0", [[1, 70]]],
    ["SELECT count(*), max(age) FROM people WHERE age > 99", [[0, null]]],
    ["SELECT count(DISTINCT team), avg(age) FROM people", [[1, 35]]],
    ["SELECT DISTINCT team FROM people ORDER BY team", [[1], [null]]],
    ["SELECT id FROM people ORDER BY age DESC LIMIT 2 OFFSET 1", [[2], [1]]],
    ["SELECT -id AS id FROM teams ORDER BY id", [[-2], [-1]]],
    ["SELECT p.id FROM teams t JOIN people p ON p.team = t.id WHERE t.id = 1 ORDER BY p.age DESC", [[2], [1]]],
    ["SELECT id FROM teams WHERE id NOT IN (SELECT team FROM people)", []],
    ["SELECT (SELECT count(*) FROM people WHERE team = t.id) FROM teams t", [[2], [0]]],
    ["WITH old AS (SELECT * FROM people WHERE age > 35) SELECT name FROM old, teams WHERE team = teams.id", [["red"]]],
    ["SELECT n + 1 FROM (SELECT count(*) AS n FROM teams) AS counted", [[3]]],
  ])("%s", (text, expected) => {
    const rows = new Bench("postgres", SCHEMA, GIVEN).run(0, text) as object[];
    expect(rows.map(Object.values)).toEqual(expected);
  });

  it("leaves it open which row LIMIT takes without ORDER BY", () => {
    const bench = new Bench("postgres", SCHEMA, GIVEN);
    bench.environment = { ...NO_REQUEST, choose: (count) => count - 1 };
    expect(bench.run(0, "SELECT id FROM people LIMIT 1")).toEqual([{ id: 3 }]);
    expect(bench.run(0, "SELECT id FROM people ORDER BY id LIMIT 1")).toEqual([{ id: 1 }]);
  });

  it("takes names that objects have too", () => {
    const bench = new Bench("postgres", 'CREATE TABLE constructor ("__proto__" int, "toString" int)');
    bench.run(0, 'INSERT INTO constructor ("__proto__") VALUES (1), (1)');
    const rows = bench.run(0, 'UPDATE constructor SET "__proto__" = 2 RETURNING *');
    expect(JSON.stringify(rows)).toBe('[{"__proto__":2,"toString":null},{"__proto__":2,"toString":null}]');
  });
});

describe.each(["postgres", "mysql"] as const)("%s", (dialect) => {
  it.each([
    ["INSERT INTO teams (id, name) VALUES (3, 'red')", "unique"],
    ["INSERT INTO teams (name) VALUES ('green')", "not null"],
    ["UPDATE teams SET size = size - 1", "check"],
    ["UPDATE people SET team = 9", "foreign key"],
    ["UPDATE teams SET id = 9 WHERE id = 1", "foreign key"],
    ["UPDATE teams SET size = 1 / size", "data"],
    ["SELECT (SELECT id FROM teams)", "data"],
  ])("refuses %s, which on MySQL undoes only itself", (text, reason) => {
    const bench = new Bench(dialect, SCHEMA, GIVEN);
    bench.run(0, "DELETE FROM people WHERE id = 3");
    expect(bench.run(0, text)).toBe(reason);
    expect(bench.run(0, "SELECT count(*) FROM people")).toEqual([{ count: dialect === "mysql" ? 2 : 3 }]);
  });

  it("loads rows with their defaults, or says what they break", () => {
    const rows = new Bench(dialect, SCHEMA, { people: [{ born: "1970-01-02" }] }).rows("people");
    expect(rows).toEqual([{ id: serialValue(1, 1), team: null, age: null, born: 86_400_000 }]);
    const loaded = createDatabase({ database: dialect, entities: entitiesOf(SCHEMA) }).load({ people: GIVEN.people });
    expect(isRefusal(loaded) && loaded.detail).toBe("people.team refers to no row of teams");
  });

  it("goes on from the middle of a statement without doing anything twice", () => {
    const bench = new Bench(dialect, SCHEMA, GIVEN);
    const insert = "INSERT INTO people (team) VALUES (1), (2)";
    bench.run(0, "SELECT id FROM teams WHERE id = 2 FOR UPDATE");
    expect(bench.run(1, insert)).toBe("waiting");
    expect([bench.database.waitsFor(bench.state, 1), bench.database.woken(bench.state)]).toEqual([[0], []]);
    bench.commit(0);
    expect(bench.database.woken(bench.state)).toEqual([1]);
    expect(bench.run(1, insert)).toBe(2);
    bench.commit(1);
    expect(bench.rows("people").map(({ id }) => id)).toEqual([1, 2, 3, serialValue(1, 1), serialValue(1, 2)]);
  });

  it("waits in the middle of a cascade", () => {
    const bench = new Bench(dialect, SCHEMA, GIVEN);
    bench.run(0, "UPDATE people SET age = 41 WHERE id = 2");
    expect(bench.run(1, "DELETE FROM teams WHERE id = 1")).toBe("waiting");
    expect(bench.run(2, "UPDATE people SET age = 31 WHERE id = 1")).toBe("waiting");
    bench.rollback(0);
    expect(bench.run(1, "DELETE FROM teams WHERE id = 1")).toBe(1);
    bench.commit(1);
    expect(bench.run(2, "UPDATE people SET age = 31 WHERE id = 1")).toBe(0);
  });

  it("gives equal keys to equal situations, whoever got there and in what order", () => {
    const bench = new Bench(dialect, SCHEMA, GIVEN);
    const start = bench.state;
    const keysAfter = (session: number, ids: number[]) => {
      bench.state = start;
      for (const id of ids) bench.run(session, `UPDATE teams SET size = 1 WHERE id = ${id}`);
      const open = bench.database.sessionKey(bench.state, session);
      bench.commit(session);
      return [open, bench.database.sharedKey(bench.state)];
    };
    expect(keysAfter(0, [1, 2])).toEqual(keysAfter(5, [2, 1]));
    expect(new Set([...keysAfter(0, [1, 2]), ...keysAfter(0, [1])]).size).toBe(4);
  });
});

describe("PostgreSQL alone", () => {
  it("runs a WITH that writes once, read or not, on the statement's one snapshot", () => {
    const bench = new Bench("postgres", SCHEMA, GIVEN);
    const text = "WITH grown AS (UPDATE teams SET size = size + 1 RETURNING size) SELECT sum(size) FROM teams";
    expect(bench.run(0, text)).toEqual([{ sum: 0 }]);
    expect(bench.run(0, "SELECT sum(size) FROM teams")).toEqual([{ sum: 2 }]);
  });

  it("checks a deferred key at commit", () => {
    const schema = SCHEMA.replace("ON DELETE CASCADE", "DEFERRABLE INITIALLY DEFERRED");
    const bench = new Bench("postgres", schema, GIVEN);
    expect(bench.run(0, "INSERT INTO people (team) VALUES (7)")).toBe(1);
    bench.run(0, "INSERT INTO teams (id) VALUES (7)");
    expect(bench.commit(0)).toBeUndefined();
    expect(bench.run(0, "DELETE FROM teams WHERE id = 7")).toBe(1);
    expect(bench.commit(0)).toBe("foreign key");
  });

  it("locks the parent when a transaction updates a child for the second time", () => {
    const bench = new Bench("postgres", SCHEMA, GIVEN);
    bench.run(0, "SELECT id FROM teams FOR UPDATE");
    expect(bench.run(1, "UPDATE people SET age = 1 WHERE id = 1")).toBe(1);
    expect(bench.run(1, "UPDATE people SET age = 2 WHERE id = 1")).toBe("waiting");
  });

  it("carries FOR UPDATE into a subquery in FROM", () => {
    const bench = new Bench("postgres", SCHEMA, GIVEN);
    bench.run(0, "SELECT * FROM (SELECT id FROM teams WHERE id = 1) AS first FOR UPDATE");
    expect(bench.run(1, "DELETE FROM teams WHERE id = 1")).toBe("waiting");
  });
});

it("lets each of MySQL's assignments see the one before", () => {
  const copiedAge = (dialect) => {
    const bench = new Bench(dialect, SCHEMA, GIVEN);
    bench.run(0, "UPDATE people SET age = age + 1, born = age WHERE id = 1");
    return bench.run(0, "SELECT born FROM people WHERE id = 1");
  };
  expect([copiedAge("postgres"), copiedAge("mysql")]).toEqual([[{ born: 30 }], [{ born: 31 }]]);
});
