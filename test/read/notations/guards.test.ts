import { expect, test } from "vitest";
import { readDesign } from "../../../src/read/index.js";
import { printColumn, printConstraint } from "../../../src/write/table-sql.js";

async function read(language, code) {
  const design = await readDesign(`# Data model\n\`\`\`${language}\n${code}\n\`\`\`\n`, "design.md");
  const { database, entities, unread } = design;
  const table = entities.at(-1);
  return {
    database,
    columns: Object.fromEntries(table.columns.map((column) => [column.name, printColumn(column, table, database)])),
    constraints: [...table.keys, ...table.checks, ...table.references.filter(({ inferred }) => !inferred)].map((each) =>
      printConstraint(each, database),
    ),
    unread: unread.map(({ guard }) => guard?.table),
    sketched: table.sketched,
  };
}

test("Drizzle", async () => {
  const code = `
const stamps = { deletedAt: timestamp("deleted_at") };
export const teams = mysqlTable("teams", { id: int().primaryKey(), code: varchar("team_code", { length: 9 }).unique() });
export const seats = mysqlTable("seats", {
  id: int("id").autoincrement().primaryKey(),
  team: varchar("team", { length: 9 }).references(() => teams.code, { onDelete: "cascade", onUpdate: "cascade" }),
  left: int("n", { unsigned: true }).notNull().default(0).$type<Count>(),
  kind: mysqlEnum("kind", ["a", "b"]),
  twice: int().generatedAlwaysAs((): SQL => sql\`\${seats.left} * 2\`),
  ...stamps,
}, (t) => ({
  most: check("most", sql\`\${t.left} <= 9\`),
  one: uniqueIndex("one").on(sql\`(lower(\${t.team}))\`, t.kind),
  owner: foreignKey({ columns: [t.left], foreignColumns: [teams.id] }).onDelete("restrict"),
}));`;
  expect(await read("ts", code)).toMatchObject({
    database: "mysql",
    sketched: undefined,
    columns: {
      n: "int unsigned not null default 0",
      kind: "enum('a', 'b')",
      twice: "int generated always as (n * 2) stored",
      deleted_at: "timestamp",
    },
    constraints: [
      "primary key (id)",
      "unique ((lower(team)), kind)",
      "check (n <= 9)",
      "foreign key (team) references teams (team_code) on delete cascade on update cascade",
      "foreign key (n) references teams (id) on delete restrict",
    ],
    unread: [],
  });
});

test("Drizzle's partial keys, and what is not understood", async () => {
  const code = `const t = pgTable("t", { id: serial().primaryKey(), a: text().strange(), gone: timestamp(), ...elsewhere },
    (t) => [uniqueIndex().on(t.a).where(isNull(t.gone)), check("c", sql\`\${t.a} ~ \${pattern}\`), pgPolicy("p")]);`;
  expect(await read("ts", code)).toMatchObject({
    constraints: ["primary key (id)", "unique (a) where gone IS NULL"],
    unread: ["t", "t", "t", "t"],
    sketched: true,
  });
});

test("Prisma", async () => {
  const code = `enum Status {
  OPEN @map("is_open")
}
model Order {
  id Int @id
  code String @db.Citext @unique(where: { status: OPEN, goneAt: null })
  total Decimal @db.Decimal(10, 2) @default(dbgenerated("0"))
  status Status @default(OPEN)
  goneAt DateTime? @map("gone_at")
  @@unique([total], where: raw("gone_at IS NULL"))
  @@unique([status], where: raw("code ~ 'a'"))
  @@validate(true)
}`;
  expect(await read("prisma", code)).toMatchObject({
    columns: {
      code: "Citext not null",
      total: "Decimal(10, 2) not null default 0",
      status: "enum('is_open') not null default 'is_open'",
    },
    constraints: [
      "primary key (id)",
      "unique (code) where status = 'is_open' AND gone_at IS NULL",
      "unique (total) where gone_at IS NULL",
    ],
    unread: ["Order", "Order"],
  });
});

test("DBML", async () => {
  const code = `Table t {
  id int [pk]
  n int [check: \`n >= 0\`]
  email text [sparkly]
  up int
  indexes {
    (\`lower(email)\`, n) [unique]
  }
  checks {
    \`n < id\` [name: 'c']
    \`email ~ '@'\`
  }
}
Ref: t.up > t.id [update: cascade]`;
  expect(await read("dbml", code)).toMatchObject({
    constraints: [
      "primary key (id)",
      "unique (lower(email), n)",
      "check (n >= 0)",
      "check (n < id)",
      "foreign key (up) references t (id) on update cascade",
    ],
    unread: ["t", "t"],
  });
});
