import { describe, expect, it } from "vitest";
import { createTable } from "../../src/write/ddl.js";
import { printDesign } from "../../src/write/yaml.js";
import { designOf, findingsOf, isSerious, reportOn } from "./auditing.js";

const table = (items, after = "") => `CREATE TABLE desks (id serial PRIMARY KEY, ${items});\n${after}`;

describe("a unique key over NULLs", () => {
  const operations = {
    add: `SELECT id FROM desks WHERE floor IS NULL
require rows = 0
INSERT INTO desks (floor) VALUES (NULL) ON CONFLICT DO NOTHING
require rows = 1`,
  };
  const STRICT = [
    table("floor int UNIQUE NULLS NOT DISTINCT"),
    table("floor int, UNIQUE NULLS NOT DISTINCT (floor)"),
    table("floor int", "CREATE UNIQUE INDEX one ON desks (floor) NULLS NOT DISTINCT WHERE id > 0;"),
    table("floor int UNIQUE", "ALTER TABLE desks ADD CONSTRAINT one UNIQUE NULLS NOT DISTINCT (floor);"),
  ];
  const seriousIn = async (design) => (await reportOn(design)).findings.filter(isSerious).map(({ rule }) => rule);

  it.each([table("floor int UNIQUE"), table("floor int, UNIQUE NULLS DISTINCT (floor)")])(
    "lets two in: %s",
    async (schema) => {
      expect(await seriousIn({ schema, operations })).toEqual(["duplicate-creation"]);
    },
  );

  it.each(STRICT)("keeps the second out, also once it is written again as YAML or DDL: %s", async (schema) => {
    const design = await designOf({ schema, operations });
    const ddl = createTable(design.entities[0], "postgres").join("\n");
    expect(await seriousIn({ schema, operations })).toEqual([]);
    expect(await seriousIn(printDesign(design))).toEqual([]);
    expect(await seriousIn({ schema: ddl, operations })).toEqual([]);
  });
});

describe("a key that was not read", () => {
  const COLUMNS = "room int NOT NULL, s int NOT NULL, e int NOT NULL, uses int NOT NULL";
  const EXCLUSION = "EXCLUDE USING gist (room WITH =, slot_of(s, e) WITH &&)";
  const operations = {
    book: `require NOT EXISTS (SELECT 1 FROM desks WHERE room = :room AND s < :e AND e > :s)
INSERT INTO desks (room, s, e, uses) VALUES (:room, :s, :e, 0)`,
    use: "SELECT uses FROM desks WHERE id = :id\nUPDATE desks SET uses = :uses + 1 WHERE id = :id",
  };

  it.each([
    table(`${COLUMNS}, ${EXCLUSION}`),
    table(COLUMNS, `ALTER TABLE desks ADD CONSTRAINT apart ${EXCLUSION};`),
    table(COLUMNS, "CREATE UNIQUE INDEX one ON public.desks (slot_of(room, s));"),
  ])("makes only the findings that it could prevent suspected: %s", async (schema) => {
    const report = await reportOn({ schema, operations });
    expect(findingsOf(report, "check-then-act")).toMatchObject([
      { confidence: "suspected", readings: [expect.stringContaining("may prevent this")] },
    ]);
    expect(findingsOf(report, "lost-update")).toMatchObject([{ confidence: "confirmed" }]);
  });
});
