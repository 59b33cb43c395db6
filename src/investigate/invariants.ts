import { type Design, type Invariant, named } from "../model/design.js";
import { type Column, type Entity, primaryKeyOf } from "../model/entity.js";
import type { Evidence, RecordSet } from "../model/evidence/observations.js";
import type { InvariantEntry } from "../model/evidence/report.js";
import type { Expr, Row, Select } from "../model/sql.js";
import { counted } from "../model/wording.js";
import { createDatabase, isRefusal } from "../simulate/database/index.js";
import { columnOwners, resourcesRead, tablesRead } from "../sql/scope.js";
import { allExpressions } from "../sql/walk.js";
import { instant, listed, shortened } from "./words.js";

export interface JudgedInvariant extends Pick<InvariantEntry, "status" | "detail"> {
  readonly invariant: Invariant;
  readonly tables: readonly string[];
  /** The tables and columns that it needs, and the records lack. */
  readonly lacking: readonly string[];
  /** The rows that its query returned, in words, and the entities among them. */
  readonly offenders: readonly string[];
  readonly entities: readonly string[];
}

/** Keeps records apart that are equal in the columns supplied. No SQL name can clash with it. */
const ROW_NUMBER = "\0row";

/** Observed rows may be partial and may break any constraint, and a default is not something that was seen. */
function unconstrained(entity: Entity): Entity {
  const { span } = entity;
  const columns = entity.columns.map(({ name, type, kind }): Column => ({ name, span, type, kind, notNull: false }));
  return {
    ...entity,
    columns: [...columns, { name: ROW_NUMBER, span, type: "", kind: "integer", notNull: true }],
    keys: [{ kind: "primary", span, columns: [ROW_NUMBER] }],
    checks: [],
    references: [],
  };
}

function queryRunner(design: Design, records: readonly RecordSet[], now: number): (query: Select) => readonly Row[] {
  const database = createDatabase({ database: design.database, entities: design.entities.map(unconstrained) });
  const numbered = ({ rows }: RecordSet): Row[] => rows.map((row, index) => ({ ...row, [ROW_NUMBER]: index }));
  const known = records.filter(({ name }) => named(design.entities, name));
  const state = database.load(Object.fromEntries(known.map((set) => [set.name, numbered(set)])));
  if (isRefusal(state)) throw new Error(`Tables without constraints refused a record: ${state.detail}`);
  const environment = { variable: () => null, now: () => now, uuid: () => "", choose: () => 0 };
  return (query) => database.query(state.committed, query, environment).rows;
}

/** Exports leave NULLs out, so a column is unknown only where no row has it, or where it cannot be NULL. */
function isSupplied(column: string, table: Entity | undefined, { rows }: RecordSet): boolean {
  const required = table && (named(table.columns, column)?.notNull || primaryKeyOf(table).includes(column));
  const has = (row: Row): boolean => Object.hasOwn(row, column);
  return required || !rows.length ? rows.every(has) : rows.some(has);
}

/** The columns that decide the query's answer and were not supplied, and the table whose key it returns, if any. */
function columnsOf(
  query: Select,
  design: Design,
  records: readonly RecordSet[],
): { lacking: string[]; keyed?: readonly [string, string] } {
  const owners = columnOwners(query, (table) => named(design.entities, table)?.columns.map(({ name }) => name));
  const shown = new Map<Expr, string | undefined>(
    query.items.flatMap((item) => (item.kind === "value" ? [[item.expr, item.alias]] : [])),
  );
  const lacking = new Set<string>();
  let keyed: readonly [string, string] | undefined;
  for (const [column, owner] of owners) {
    const [table, set] = [named(design.entities, owner), named(records, owner)];
    const key = (table && primaryKeyOf(table).join()) || "id";
    if (shown.has(column) && column.name === key) keyed ??= [owner, shown.get(column) ?? key];
    const decides = !shown.has(column) || (shown.get(column) !== undefined && query.having !== undefined);
    if (decides && set && !isSupplied(column.name, table, set)) lacking.add(`${owner}.${column.name}`);
  }
  return { lacking: [...lacking], keyed };
}

function describeRow(row: Row): string {
  const cells = Object.entries(row).filter(([name]) => name !== ROW_NUMBER);
  return shortened(cells.map(([name, value]) => `${name} = ${value}`).join(", "));
}

function outcomeOf(
  offenders: readonly string[],
  lacking: readonly string[],
  basis: string,
): Pick<InvariantEntry, "status" | "detail"> {
  const returned = `query returns ${counted(offenders.length, "row")}`;
  if (lacking.length) {
    const guess = offenders.length ? ` Taken as NULL, its ${returned}: ${listed(offenders, 3)}.` : "";
    return { status: "unverified", detail: `The records lack ${listed(lacking)}.${guess}` };
  }
  if (!offenders.length) return { status: "holds", detail: `Its query returns nothing from ${basis}.` };
  return { status: "violated", detail: `From ${basis}, its ${returned}: ${listed(offenders, 3)}.` };
}

/** Runs each invariant of the design on the records, taking a supplied table to be whole. */
export function judgeInvariants({ design, records, observations }: Evidence, clock: number): JudgedInvariant[] {
  if (!design?.invariants.length) return [];
  const now = observations.reduce((latest, { at = 0 }) => Math.max(latest, at), 0) || clock;
  const run = queryRunner(design, records, now);
  return design.invariants.map((invariant) => {
    const query = invariant.never;
    const tables = tablesRead(query);
    const absent = [...tables.filter((table) => !named(records, table)), ...resourcesRead(query)];
    if (absent.length) {
      const detail = `No records of ${listed(absent)} were supplied, so it can be neither held nor broken.`;
      return { invariant, tables, status: "unverified", detail, lacking: absent, offenders: [], entities: [] };
    }
    const { lacking, keyed } = columnsOf(query, design, records);
    const rows = run(query);
    const offenders = rows.map(describeRow);
    const entities = keyed ? rows.flatMap((row) => (row[keyed[1]] === null ? [] : `${keyed[0]}:${row[keyed[1]]}`)) : [];
    const sizes = tables.map((table) => `${counted(named(records, table)?.rows.length ?? 0, "record")} of ${table}`);
    const usesNow = allExpressions(query).some((expr) => expr.kind === "call" && expr.name === "now");
    const basis = listed(sizes) + (usesNow ? `, with now() at ${instant(now)}` : "");
    return { invariant, tables, lacking, offenders, entities, ...outcomeOf(offenders, lacking, basis) };
  });
}
