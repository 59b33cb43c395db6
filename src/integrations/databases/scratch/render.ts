import { remembered } from "../../../model/collections.js";
import type { Expr, Statement, Value } from "../../../model/sql.js";
import { NO_REQUEST, type Table } from "../../../simulate/database/table.js";
import type { Environment } from "../../../simulate/database/types.js";
import { type PrintHooks, printExpr, printLiteral, printStatement } from "../../../sql/print.js";
import type { Layout } from "./layout.js";
import { Rewriter, type Slot, TABLE_MARK } from "./rewrite.js";

export interface Command {
  readonly sql: string;
  readonly parameters: readonly Value[];
  /** The number of rows that it matches, where the server counts otherwise. */
  readonly count?: number;
}

const LARGEST_INT = 2 ** 31 - 1;

function hooksFor(layout: Layout, slots: readonly Slot[], fill: (slot: Required<Slot>) => string): PrintHooks {
  return {
    name: (name) => (name.startsWith(TABLE_MARK) ? layout.qualified(name.slice(1)) : layout.vendor.quote(name)),
    variable: (name) => {
      const { value = null, type } = slots[Number(name)] ?? {};
      return type ? fill({ value, type }) : printLiteral(value === null ? null : Number(value));
    },
  };
}

/** The SQL to send for a statement. None of the design's own text is in it but quoted names. */
export function renderStatement(layout: Layout, statement: Statement, environment: Environment): Command {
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
  // MySQL counts a row twice when an upsert changes it.
  const upserts = dialect === "mysql" && statement.kind === "insert" && statement.onConflict?.set && !statement.query;
  return {
    sql: printStatement(rewritten, dialect, hooks),
    parameters,
    count: upserts ? statement.values.length : undefined,
  };
}

/** An expression for DDL, which takes no parameters. */
export function renderCondition(layout: Layout, expr: Expr, table: Table): string {
  const rewriter = new Rewriter(layout, NO_REQUEST);
  const rewritten = rewriter.condition(expr, table);
  const hooks = hooksFor(layout, rewriter.slots, ({ value }) =>
    typeof value === "string" ? layout.vendor.text(value) : `(${printLiteral(value)})`,
  );
  return printExpr(rewritten, layout.schema.dialect, hooks);
}
