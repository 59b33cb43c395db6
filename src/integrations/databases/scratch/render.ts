import { remembered } from "../../../model/collections.js";
import type { Column } from "../../../model/entity.js";
import type { Control, Expr, Statement, Value } from "../../../model/sql.js";
import { type RowTrigger, rowField } from "../../../model/trigger.js";
import { NO_REQUEST, type Table } from "../../../simulate/database/table.js";
import type { Environment } from "../../../simulate/database/types.js";
import { printControl } from "../../../sql/parse/control.js";
import { kindOfType } from "../../../sql/parse/types.js";
import { type PrintHooks, printExpr, printKeyPart, printLiteral, printStatement } from "../../../sql/print/index.js";
import { printTrigger } from "../../../sql/print/trigger.js";
import { callHook } from "./functions.js";
import type { Layout } from "./layout.js";
import { type BoundValue, Rewriter, TABLE_MARK } from "./rewrite.js";

export interface RenderedSql {
  readonly sql: string;
  readonly parameters: readonly Value[];
  /** Sent just before it. */
  readonly setup?: string;
  /** It may generate a key that a later step asks for. */
  readonly givesId?: boolean;
  /** How it changes the number of savepoints that the transaction has. */
  readonly savepoints?: number;
}

const LARGEST_INT = 2 ** 31 - 1;

function hooksFor(
  layout: Layout,
  slots: readonly BoundValue[],
  fill: (slot: Required<Omit<BoundValue, "sql">>) => string,
): PrintHooks {
  return {
    name: (name) => (name.startsWith(TABLE_MARK) ? layout.qualified(name.slice(1)) : layout.vendor.quote(name)),
    call: callHook(layout.schema.dialect),
    variable: (name) => {
      const { value = null, type, sql } = slots[Number(name)] ?? {};
      if (sql) return sql;
      return type ? fill({ value, type }) : printLiteral(value === null ? null : Number(value));
    },
  };
}

/** The SQL to send for a statement. None of the design's own text is in it but quoted names. */
export function renderStatement(layout: Layout, statement: Statement, environment: Environment): RenderedSql {
  const { dialect } = layout.schema;
  const rewriter = new Rewriter(layout, environment);
  const rewritten = rewriter.statement(statement);
  const parameters: Value[] = [];
  const positions = new Map<string, number>();
  const hooks = hooksFor(layout, rewriter.slots, ({ value, type = "text" }) => {
    const cast = layout.vendor.castTypes[type];
    if (dialect === "mysql") {
      parameters.push(value);
      return type === "text" ? "?" : `CAST(? AS ${cast})`;
    }
    // Equal values share a parameter, so that an expression in GROUP BY is seen to be the one selected.
    const position = remembered(positions, `${type} ${value}`, () => parameters.push(value));
    return `($${position}::${type === "integer" && Math.abs(Number(value)) <= LARGEST_INT ? "int" : cast})`;
  });
  const table = statement.kind === "select" ? undefined : layout.tables.get(statement.table);
  const counts = (column: Column): boolean =>
    !!column.serial && statement.kind === "insert" && !statement.columns.includes(column.name);
  return {
    sql: printStatement(rewritten, dialect, hooks),
    parameters,
    setup: table && layout.schema.hasTriggers ? layout.vendor.clock(environment.now()) : undefined,
    givesId: layout.schema.features.insertIds && (dialect === "mysql" || table?.entity.columns.some(counts)),
  };
}

export function renderControl(layout: Layout, control: Control): RenderedSql {
  const name = (each: string): string => ("name" in control ? layout.vendor.quote(each) : layout.qualified(each));
  const savepoints = Number(control.kind === "savepoint") - Number(control.kind === "release");
  return { sql: printControl(control, layout.schema.dialect, name), parameters: [], savepoints };
}

/** DDL takes no parameters. */
function inlineHooks(layout: Layout, { slots }: Rewriter): PrintHooks {
  return hooksFor(layout, slots, ({ value }) =>
    typeof value === "string" ? layout.vendor.text(value) : `(${printLiteral(value)})`,
  );
}

export function renderCondition(layout: Layout, expr: Expr, table: Table): string {
  const rewriter = new Rewriter(layout, NO_REQUEST);
  return printExpr(rewriter.condition(expr, table), layout.schema.dialect, inlineHooks(layout, rewriter));
}

export function renderKeyPart(layout: Layout, part: Expr, table: Table): string {
  const [whole, length] = part.kind === "call" && part.name === "left" ? part.args : [];
  const isPrefix = layout.schema.dialect === "mysql" && whole?.kind === "column" && length?.kind === "literal";
  return isPrefix || part.kind === "column"
    ? printKeyPart(part, layout.schema.dialect, { name: layout.vendor.quote })
    : `(${renderCondition(layout, part, table)})`;
}

/** Its name is its place in the order of firing. */
export function renderTrigger(layout: Layout, trigger: RowTrigger, table: Table, at: number): string[] {
  const {
    vendor,
    schema: { dialect },
  } = layout;
  const declared = Object.keys(trigger.variables);
  const variable = (name: string): string => {
    const field = rowField(name);
    if (field) return `${field.row.toUpperCase()}.${vendor.quote(field.column)}`;
    if (declared.includes(name)) return `logic_audit_${declared.indexOf(name)}`;
    return name === "found" ? "FOUND" : "TG_OP";
  };
  const rewriter = new Rewriter(layout, NO_REQUEST, variable);
  const hooks = inlineHooks(layout, rewriter);
  const name = `trigger ${table.position}.${String(at).padStart(4, "0")}`;
  return printTrigger(trigger, {
    ...{ dialect, variable, name: vendor.quote, text: vendor.text },
    names: { trigger: vendor.quote(name), routine: layout.qualified(name), table: layout.qualified(table.name) },
    type: (written) => {
      const kind = kindOfType(written);
      return vendor.columnTypes[({ uuid: "text", unknown: "decimal" } as const)[kind as "uuid" | "unknown"] ?? kind];
    },
    expression: (expr) => printExpr(rewriter.value(expr), dialect, hooks),
    statement: (statement) => printStatement(rewriter.statement(statement), dialect, hooks),
  });
}
