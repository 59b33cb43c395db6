import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { examine } from "../../src/audit/examine.js";
import { observe } from "../../src/explore/behaviour.js";
import { Budget } from "../../src/explore/search/budget.js";
import { onItsEngine } from "../../src/fixes/dialect/index.js";
import { candidatesOf } from "../../src/fixes/review/candidates.js";
import { keptRefusal } from "../../src/fixes/review/engine.js";
import { allSteps, statementOf } from "../../src/model/steps.js";
import { loadDesign } from "../../src/read/index.js";
import { printLiteral, printStatement } from "../../src/sql/print/index.js";
import { createTable } from "../../src/write/ddl.js";
import { describeEdit } from "../../src/write/describe.js";
import { designOf } from "../checks/auditing.js";
import { describeLive } from "../live-servers.js";
import { commandsIn, scratchOn } from "./real-engines.js";

const ENGINES = ["postgres", "mysql", "sqlite", "mongodb"];
const FOLDER = "test/fixtures/designs";
const FILES = readdirSync(FOLDER, { recursive: true })
  .filter((file) => file.endsWith(".flawed.yaml"))
  .sort();
const PORTABLE_TYPES = { uuid: "char(36)", time: "timestamp", integer: "bigint", decimal: "decimal(20, 2)" };

const deleting = (parentKey, childKey) => `
schema: |
  CREATE TABLE teams (id ${parentKey} PRIMARY KEY);
  CREATE TABLE players (id int PRIMARY KEY, team_id ${childKey} NOT NULL);
operations:
  disband: DELETE FROM teams WHERE id = :id
  join: INSERT INTO players (id, team_id) VALUES (:id, :team)`;

const creating = (table, columns, condition = "") => `
entities:
  ${table}:
    fields: {id: varchar(36) primary key, state: varchar(20), ${columns.map((name) => `${name}: text not null`).join(", ")}}
operations:
  create: |
    SELECT id FROM ${table} WHERE ${columns.map((name) => `${name} = :${name}`).join(" AND ")} ${condition}
    require rows = 0
    INSERT INTO ${table} (id, state, ${columns}) VALUES (uuid(), 'open', ${columns.map((name) => `:${name}`)})`;

const stranding = (type) => `
entities:
  orders:
    fields: {id: int primary key, status: "${type}"}
    lifecycle: {field: status, initial: open, terminal: [done], transitions: [open -> held, open -> done]}`;

/** What the stored designs lack: types that do not fit, long names, wide keys, negations and enums. */
const AWKWARD = [
  deleting("bigint", "int"),
  deleting("bigint", "varchar(20)"),
  deleting("varchar(20)", "text"),
  creating("rides", ["a", "b", "c", "d", "e"]),
  creating("reservations_of_meeting_rooms", ["identifier_of_the_room", "identifier_of_the_slot"], "AND state = 'open'"),
  ...["<> 'over'", "IN ('open', 'held')", "NOT IN ('over', 'lost')", "IS NOT NULL", "LIKE 'o%'"].map((test) =>
    creating("rides", ["scooter"], `AND state ${test}`),
  ),
  creating("rides", ["scooter"], "AND NOT (state = 'over' OR state = 'lost')"),
  stranding("enum('open', 'held', 'done')"),
  stranding("text check (status in ('open', 'held', 'done'))"),
];

/** The design as someone would have written it for another engine. */
function movedTo(database, design) {
  if (design.database === database) return design;
  const moved = (entity) => (column) => {
    const isKeyed = [...entity.keys, ...entity.references].some(({ columns }) => columns.includes(column.name));
    const text = isKeyed || column.default || column.allowed ? "varchar(100)" : "text";
    const type = column.serial && database === "sqlite" ? "integer" : PORTABLE_TYPES[column.kind];
    const kind = column.kind === "uuid" ? "text" : column.kind;
    return column.type && kind !== "boolean" ? { ...column, kind, type: type ?? text } : column;
  };
  const entities = design.entities.map((entity) => ({ ...entity, columns: entity.columns.map(moved(entity)) }));
  return { ...design, database, entities };
}

/** Every edit that could be shown as verified. */
function editsFor(design) {
  const flaws = examine({ design, behaviour: observe(design, new Budget()) }).checks.flatMap(({ flaws }) => flaws);
  return flaws
    .flatMap((flaw) => flaw.rule.fixes.flatMap((technique) => onItsEngine(technique)(flaw, design)))
    .flatMap((proposal) => ("edit" in proposal ? candidatesOf(design, proposal) : []))
    .map(({ proposal }) => proposal.edit)
    .filter((edit) => !keptRefusal(design, edit));
}

function definitionsOf({ database, entities }) {
  if (database === "mongodb") return [];
  const enums = new Map();
  const declared = (column) => {
    if (!column.allowed || database === "mysql") return column;
    const isNamed = database === "postgres" && /^\w+$/.test(column.type) && !/^(text|varchar|enum)$/.test(column.type);
    if (isNamed) enums.set(column.type, column.allowed.map(printLiteral));
    return { ...column, allowed: undefined, type: isNamed ? column.type : "text", kind: isNamed ? "unknown" : "text" };
  };
  const tables = entities.flatMap((entity) =>
    createTable({ ...entity, references: [], columns: entity.columns.map(declared) }, database),
  );
  return [
    ...[...enums].map(([name, values]) => `CREATE TYPE ${name} AS ENUM (${values})`),
    ...commandsIn(tables.join("\n")),
  ];
}

function plansOf(operations, database) {
  if (database === "mongodb") return [];
  return operations
    .flatMap(({ steps }) => allSteps(steps).flatMap((step) => statementOf(step) ?? []))
    .map((statement) => `EXPLAIN ${printStatement(statement, database, { variable: () => "NULL" })}`);
}

async function firstRefused(scratch, texts) {
  for (const text of texts) {
    const reason = await scratch.send(text);
    if (reason) return `${text}\n${reason}`;
  }
  return undefined;
}

/** Undefined where the server does not take the design itself. */
async function refusedFixes(scratch, design) {
  const afresh = async () => {
    await scratch.empty();
    return firstRefused(scratch, definitionsOf(design));
  };
  const written = plansOf(design.operations, design.database);
  if ((await afresh()) ?? (await firstRefused(scratch, written))) return undefined;
  const refused = [];
  const codes = new Map(editsFor(design).map((edit) => [describeEdit(design, edit), edit]));
  for (const [code, { operations = [] }] of codes) {
    const commands = commandsIn(code);
    const plans = plansOf(operations, design.database).filter((plan) => !written.includes(plan));
    refused.push((await firstRefused(scratch, [...commands, ...plans])) ?? []);
    if (commands.length > 0) await afresh();
  }
  return { edits: codes.size, refused: refused.flat() };
}

describeLive(
  "the text of every fix",
  (dialect, url) => {
    const opened = async () => {
      const scratch = await scratchOn(dialect, url);
      onTestFinished(scratch.close);
      return scratch;
    };

    it("is taken, for awkward tables", async () => {
      const scratch = await opened();
      let mended = 0;
      for (const text of AWKWARD) {
        const { edits, refused } = await refusedFixes(scratch, await designOf(`database: ${dialect}${text}`));
        if (edits > 0) mended++;
        expect.soft(refused, text).toEqual([]);
      }
      expect(mended).toBeGreaterThan(AWKWARD.length - 3);
    });

    it("is taken, for the stored designs of this engine and a share of the others", { timeout: 600_000 }, async () => {
      const scratch = await opened();
      let count = 0;
      for (const [at, file] of FILES.entries()) {
        const design = await loadDesign(join(FOLDER, file));
        const isOwn = design.database === dialect && dialect !== "postgres";
        if (design.stores || !(isOwn || ENGINES[at % ENGINES.length] === dialect)) continue;
        const sent = await refusedFixes(scratch, movedTo(dialect, design));
        if (sent?.edits) count++;
        expect.soft(sent?.refused ?? [], file).toEqual([]);
      }
      expect(count).toBeGreaterThan(FILES.length / ENGINES.length / 2);
    });
  },
  ENGINES,
);
