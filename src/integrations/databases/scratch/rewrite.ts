/** Rebuilds a parsed statement from parts that are known to be harmless, with every value as a slot to be filled. */

import { ignoresCase } from "../../../model/entity.js";
import { itemsOfList, parseList, valueOfItem } from "../../../model/lists.js";
import {
  type Assignment,
  COMPARING_OPERATORS,
  type ColumnExpr,
  type Expr,
  type Statement,
  UNIT_MILLISECONDS,
  type Value,
} from "../../../model/sql.js";
import type { Table } from "../../../simulate/database/table.js";
import type { Environment } from "../../../simulate/database/types.js";
import { INSERT_ID } from "../../../simulate/expression/compile.js";
import { compileExpression } from "../../../simulate/expression/index.js";
import { binary, call, literal } from "../../../sql/build.js";
import { selectFrom } from "../../../sql/compose.js";
import { kindOfType } from "../../../sql/parse/types.js";
import { columnOwners } from "../../../sql/scope.js";
import { mapExpr, mapStatement, statementsIn } from "../../../sql/walk.js";
import { rewriteCall } from "./calls.js";
import { withImplied } from "./column-defaults.js";
import { type Layout, NotReplayable, storedAs, typeOfValue } from "./layout.js";
import type { StorageType } from "./vendor.js";

export interface BoundValue {
  readonly value: Value;
  /** Undefined for NULL, and for a whole number that must stand in the text, such as a position in ORDER BY. */
  readonly type: StorageType | undefined;
  /** SQL of our own making that stands for the value, in a trigger. */
  readonly sql?: string;
}

/** Starts a name that is printed with the scratch schema. No server takes this character in a name. */
export const TABLE_MARK = "\0";

export class Rewriter {
  /** A variable of the result is named by its position here. */
  readonly slots: BoundValue[] = [];
  #ownerOf: (column: ColumnExpr) => string | undefined = () => undefined;
  #commonNames: readonly string[] = [];

  constructor(
    private readonly layout: Layout,
    private readonly environment: Environment,
    /** Inside a trigger: the SQL for each of its variables. */
    private readonly variables?: (name: string) => string,
  ) {}

  statement<Kind extends Statement>(original: Kind): Kind {
    const statement = mapStatement(
      original,
      (expr) => expr,
      (part) => withImplied(part, (name) => this.#table(name)),
    );
    const owners = columnOwners(statement, (name) => this.layout.tables.get(name)?.columnNames);
    this.#ownerOf = (column) => owners.get(column);
    this.#commonNames = statementsIn(statement).flatMap((part) => part.with.map(({ name }) => name));
    return mapStatement(
      statement,
      (expr) => this.#node(expr),
      (part) => this.#clauses(part),
    );
  }

  /** An expression of a trigger, which may hold subqueries. */
  value(expr: Expr): Expr {
    const [item] = this.statement({ ...selectFrom("", [expr]), from: [] }).items;
    return item?.kind === "value" ? item.expr : expr;
  }

  /** An expression over the columns of one table. */
  condition(expr: Expr, table: Table): Expr {
    this.#ownerOf = () => table.name;
    return mapExpr(expr, (node) => {
      if ("query" in node) throw new NotReplayable(`a constraint of ${table.name} holds a subquery`);
      return this.#node(node);
    });
  }

  #table(name: string): Table {
    const table = this.layout.tables.get(name);
    if (!table || table.columnNames.length === 0) throw new NotReplayable(`the columns of ${name} are not known`);
    return table;
  }

  #slot(value: Value, type = value === null ? undefined : typeOfValue(value)): Expr {
    return this.#add({ value, type: value === null ? undefined : type });
  }

  #add(slot: BoundValue): Expr {
    return { kind: "variable", name: String(this.slots.push(slot) - 1) };
  }

  #valueOf(expr: Expr): Value | undefined {
    const slot = expr.kind === "variable" ? this.slots[Number(expr.name)] : undefined;
    return slot?.sql ? undefined : slot?.value;
  }

  /** A list is sent as its items. */
  #among({ operand, list, negated }: Extract<Expr, { kind: "in" }>): Expr {
    const items = list.flatMap((item) => {
      const held = list.length === 1 ? parseList(this.#valueOf(item)) : undefined;
      return held?.map((each) => this.#slot(valueOfItem(each))) ?? item;
    });
    if (items.length === 0) return this.#sql(negated ? "(1 = 1)" : "(1 = 0)");
    return { kind: "in", operand, negated, list: items.map((item) => this.#fitted(item, this.#typeOf(operand))) };
  }

  #inText(expr: Expr): Expr {
    const value = this.#valueOf(expr);
    return Number.isSafeInteger(value) ? this.#add({ value: Number(value), type: undefined }) : expr;
  }

  /** A value takes the type of the column that it meets, as an untyped literal would. */
  #fitted(expr: Expr, type: StorageType | undefined): Expr {
    const value = this.#valueOf(expr);
    const stored = value === undefined || !type ? undefined : storedAs(type, value);
    if (stored === undefined) return expr;
    return this.#slot(stored, type === "integer" ? undefined : type);
  }

  #typeOf(expr: Expr): StorageType | undefined {
    const table = expr.kind === "column" ? this.layout.tables.get(this.#ownerOf(expr) ?? "") : undefined;
    return table && expr.kind === "column" ? this.layout.typeOf(table, expr.name) : undefined;
  }

  #isCitext(expr: Expr): boolean {
    if (expr.kind !== "column" || this.layout.schema.dialect !== "postgres") return false;
    const column = this.layout.tables.get(this.#ownerOf(expr) ?? "")?.columns.get(expr.name);
    return column !== undefined && ignoresCase(column, "postgres");
  }

  #cast(operand: Expr, type: StorageType): Expr {
    return { kind: "cast", operand, type: this.layout.vendor.castTypes[type] };
  }

  #sql(sql: string): Expr {
    return this.#add({ value: null, type: undefined, sql });
  }

  #call(expr: Extract<Expr, { kind: "call" }>): Expr {
    const list = expr.name === "cardinality" && expr.args[0] ? this.#valueOf(expr.args[0]) : undefined;
    if (list !== undefined) return this.#slot(list === null ? null : itemsOfList(list).length);
    const { layout, environment, variables } = this;
    return rewriteCall(expr, {
      layout,
      slot: (value) => this.#slot(value),
      given: (arg) => this.#valueOf(arg),
      isCitext: (arg) => this.#isCitext(arg),
      now: () => (variables ? this.#sql(layout.vendor.now) : this.#slot(environment.now(), "time")),
      insertId: () => this.#slot(environment.variable(INSERT_ID) ?? 0),
    });
  }

  /** Its children have been rewritten. */
  #node(expr: Expr): Expr {
    switch (expr.kind) {
      case "literal":
        return this.#slot(expr.value);
      case "variable":
        return this.variables ? this.#sql(this.variables(expr.name)) : this.#slot(this.environment.variable(expr.name));
      case "call":
        return this.#call(expr);
      case "interval":
        return binary(expr.amount, "*", this.#cast(this.#slot(UNIT_MILLISECONDS[expr.unit]), "integer"));
      case "cast": {
        const value = this.#valueOf(expr.operand);
        if (value !== undefined)
          return this.#slot(compileExpression({ ...expr, operand: literal(value) })(this.environment));
        const kind = kindOfType(expr.type);
        if (expr.type === "date")
          return binary(
            call("floor", binary(expr.operand, "/", this.#slot(UNIT_MILLISECONDS.day, "time"))),
            "*",
            this.#slot(UNIT_MILLISECONDS.day),
          );
        return kind === "uuid" || kind === "unknown" ? expr.operand : this.#cast(expr.operand, kind);
      }
      case "binary": {
        const isRange =
          this.#typeOf(expr.right) === "range" || (expr.right.kind === "call" && expr.right.name === "numrange");
        if (expr.op === "@>" && !isRange)
          return binary(expr.left, "@>", call("numrange", expr.right, expr.right, this.#slot("[]")));
        if (expr.op.endsWith("like") && this.#isCitext(expr.left))
          return binary(call("plain", expr.left), "ilike", expr.right);
        if (!COMPARING_OPERATORS.has(expr.op) && expr.op !== "&&") return expr;
        const { left, right } = expr;
        return binary(this.#fitted(left, this.#typeOf(right)), expr.op, this.#fitted(right, this.#typeOf(left)));
      }
      case "in":
        return this.#among(expr);
      case "between": {
        const type = this.#typeOf(expr.operand);
        return { ...expr, low: this.#fitted(expr.low, type), high: this.#fitted(expr.high, type) };
      }
      default:
        return expr;
    }
  }

  /** A WITH name is changed, so that outside its scope it cannot mean a table of the server's. */
  #commonName(name: string): string {
    if (this.layout.tables.has(name)) throw new NotReplayable(`WITH ${name} has the name of a table`);
    return `with ${this.#commonNames.indexOf(name)}`;
  }

  #clauses(statement: Statement): Statement {
    const common = statement.with.map((table) => ({ ...table, name: this.#commonName(table.name) }));
    if (statement.kind === "insert") return { ...this.#written(statement), with: common };
    const from = statement.from.map((source) => {
      if (typeof source.from !== "string") return source;
      if (!this.#commonNames.includes(source.from))
        return { ...source, from: TABLE_MARK + this.#table(source.from).name };
      return { ...source, from: this.#commonName(source.from), alias: source.alias ?? source.from };
    });
    const orderBy = statement.orderBy.map((ordering) => ({ ...ordering, expr: this.#inText(ordering.expr) }));
    const shared = { with: common, from, orderBy, limit: statement.limit && this.#inText(statement.limit) };
    if (statement.kind !== "select") return { ...this.#written(statement), ...shared };
    const groupBy = statement.groupBy.map((expr) => this.#inText(expr));
    return { ...statement, ...shared, groupBy, offset: statement.offset && this.#inText(statement.offset) };
  }

  #written<Write extends Exclude<Statement, { kind: "select" }>>(statement: Write): Write {
    const table = this.#table(statement.table);
    const fit = (expr: Expr, column = ""): Expr => this.#fitted(expr, this.layout.typeOf(table, column));
    const fitAll = (set: readonly Assignment[]): Assignment[] =>
      set.map((a) => ({ ...a, value: fit(a.value, a.column) }));
    const marked = { ...statement, table: TABLE_MARK + table.name };
    if (statement.kind === "update") return { ...marked, set: fitAll(statement.set) };
    if (statement.kind !== "insert") return marked;
    const { columns, query, onConflict } = statement;
    const items = query?.items.map((item, at) =>
      item.kind === "all" ? item : { ...item, expr: fit(item.expr, columns[at]) },
    );
    return {
      ...marked,
      values: statement.values.map((row) => row.map((expr, at) => fit(expr, columns[at]))),
      query: query && { ...query, items },
      onConflict: onConflict?.set ? { ...onConflict, set: fitAll(onConflict.set) } : onConflict,
    };
  }
}
