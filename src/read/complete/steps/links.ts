import { type Design, named, type Operation } from "../../../model/design.js";
import type { Column, Entity, ValueKind } from "../../../model/entity.js";
import { COMPARING_OPERATORS, type ColumnExpr, type Expr, type Statement } from "../../../model/sql.js";
import { allSteps, expressionsOfStep, type Step, statementOf } from "../../../model/steps.js";
import { outputName } from "../../../sql/output-names.js";
import { columnOwners } from "../../../sql/scope.js";
import { allExpressions, itemsOf, rowUpdateOf, statementsIn } from "../../../sql/walk.js";
import { selecting } from "./statements.js";

/** Something that has a value. A variable's key is the same for a publisher's field and its consumers' parameter. */
export type LinkedValue =
  | { readonly is: "column"; readonly column: Column }
  | { readonly is: "variable"; readonly key: string }
  | { readonly is: "literal"; readonly expr: Extract<Expr, { kind: "literal" }> }
  | { readonly is: "kind"; readonly kind: ValueKind };

/** Two things that are compared, or one that is stored in the other, so that they hold the same sort of value. */
export interface Link {
  readonly holder: Extract<LinkedValue, { is: "column" | "variable" }>;
  readonly other: LinkedValue;
  readonly suspected: boolean;
}

const ARITHMETIC = new Set(["+", "-", "*", "/", "%"]);
const PASS_THROUGH = new Set(["coalesce", "greatest", "least", "min", "max", "nullif"]);
const CALL_KINDS = new Map<string, ValueKind>([
  ["now", "time"],
  ["uuid", "uuid"],
  ["count", "integer"],
  ["sum", "integer"],
]);

function ofKind(kind: ValueKind | undefined): LinkedValue[] {
  return kind ? [{ is: "kind", kind }] : [];
}

function isTime(expr: Expr): boolean {
  return allExpressions(expr).some((each) => each.kind === "interval" || (each.kind === "call" && each.name === "now"));
}

export function variableKey({ name, trigger }: Pick<Operation, "name" | "trigger">, variable: string): string {
  return trigger.kind === "queue" ? `queue ${trigger.queue}\n${variable}` : `operation ${name}\n${variable}`;
}

class Linker {
  readonly links: Link[] = [];
  operation?: Operation;
  private owners = new Map<ColumnExpr, string>();

  constructor(private readonly design: Design) {}

  statement(statement: Statement): void {
    this.owners = columnOwners(statement, (table) => this.entity(table)?.columns.map(({ name }) => name));
    for (const expr of allExpressions(statement)) this.expression(expr);
    for (const part of statementsIn(statement)) this.clauses(part);
  }

  step(step: Step): void {
    const statement = statementOf(step);
    if (statement) this.statement(statement);
    for (const item of statement ? itemsOf(statement) : []) {
      if (item.kind === "value") this.link(this.variable(item.alias ?? outputName(item.expr)), this.terms(item.expr));
    }
    for (const expr of expressionsOfStep(step)) this.statement(selecting(expr));
    if (step.kind === "let") this.link(this.variable(step.name), this.terms(step.value));
    if ("condition" in step) this.link(this.terms(step.condition), ofKind("boolean"));
    if (step.kind !== "publish" && step.kind !== "cancel") return;
    if ("at" in step && step.at) this.link(this.terms(step.at), ofKind("time"));
    const consumer = { name: "", trigger: { kind: "queue", queue: step.queue } } as const;
    for (const { name, value } of step.fields)
      this.link([{ is: "variable", key: variableKey(consumer, name) }], this.terms(value));
  }

  link(left: readonly LinkedValue[], right: readonly LinkedValue[]): void {
    const shared = { suspected: this.operation?.confidence === "suspected" };
    const add = (holder: LinkedValue, other: LinkedValue): void => {
      if (holder.is === "column" || holder.is === "variable") this.links.push({ holder, other, ...shared });
    };
    for (const one of left) {
      for (const other of right) {
        add(one, other);
        add(other, one);
      }
    }
  }

  column(table: string | undefined, name: string): LinkedValue[] {
    const column = named(this.entity(table ?? "")?.columns ?? [], name);
    return column ? [{ is: "column", column }] : [];
  }

  /** What an expression's value may be. */
  terms(expr: Expr | undefined): LinkedValue[] {
    const all = (exprs: readonly (Expr | undefined)[]): LinkedValue[] => exprs.flatMap((each) => this.terms(each));
    switch (expr?.kind) {
      case "column":
        return this.column(this.owners.get(expr), expr.name);
      case "variable":
        return this.variable(expr.name);
      case "literal":
        return [{ is: "literal", expr }];
      case "cast":
        return this.terms(expr.operand);
      case "case":
        return all([...expr.branches.map(({ result }) => result), expr.otherwise]);
      case "call":
        return PASS_THROUGH.has(expr.name) ? all(expr.args) : ofKind(CALL_KINDS.get(expr.name));
      case "binary":
        return ARITHMETIC.has(expr.op) ? ofKind(isTime(expr) ? "time" : "integer") : ofKind(undefined);
      default:
        return [];
    }
  }

  private entity(name: string): Entity | undefined {
    return named(this.design.entities, name);
  }

  private variable(name: string): LinkedValue[] {
    return this.operation ? [{ is: "variable", key: variableKey(this.operation, name) }] : [];
  }

  private expression(expr: Expr): void {
    if (expr.kind === "in")
      this.link(
        this.terms(expr.operand),
        expr.list.flatMap((each) => this.terms(each)),
      );
    if (expr.kind === "unary") this.link(this.terms(expr.operand), ofKind(expr.op === "not" ? "boolean" : "integer"));
    if (expr.kind === "call" && expr.name === "sum") this.link(this.terms(expr.args[0]), ofKind("integer"));
    if (expr.kind !== "binary") return;
    const [left, right] = [this.terms(expr.left), this.terms(expr.right)];
    if (COMPARING_OPERATORS.has(expr.op)) this.link(left, right);
    else if (expr.op === "and" || expr.op === "or") this.link([...left, ...right], ofKind("boolean"));
    else this.link([...left, ...right], ARITHMETIC.has(expr.op) ? this.terms(expr) : ofKind("text"));
  }

  private clauses(part: Statement): void {
    const set = rowUpdateOf(part)?.set;
    if (part.kind !== "insert") this.link(this.terms(part.where), ofKind("boolean"));
    if (part.kind === "select") return;
    for (const { column, value } of set ?? []) this.link(this.column(part.table, column), this.terms(value));
    if (part.kind !== "insert") return;
    const selected = part.query?.items.map((item) => (item.kind === "value" ? item.expr : undefined));
    for (const row of selected ? [selected] : part.values) {
      for (const [at, name] of part.columns.entries()) this.link(this.column(part.table, name), this.terms(row[at]));
    }
  }
}

function linkEntity(linker: Linker, entity: Entity): void {
  for (const column of entity.columns) {
    linker.link([{ is: "column", column }], linker.terms(column.default));
  }
  for (const { columns, parent, parentColumns } of entity.references) {
    for (const [at, name] of columns.entries()) {
      linker.link(linker.column(entity.name, name), linker.column(parent, parentColumns[at] ?? ""));
    }
  }
  const conditions = [
    ...entity.checks.map(({ condition }) => condition),
    ...entity.keys.flatMap(({ where }) => where ?? []),
  ];
  for (const condition of conditions) linker.statement(selecting(condition, entity.name));
}

/** Everything in the design that ties a column or a variable to another value. */
export function linksOf(design: Design): Link[] {
  const linker = new Linker(design);
  for (const entity of design.entities) linkEntity(linker, entity);
  const mirrors = [
    ...design.entities.flatMap((each) => each.mirrors),
    ...design.resources.flatMap((each) => each.mirrors ?? []),
  ];
  for (const { query } of mirrors) linker.statement(query);
  for (const { never } of design.invariants) linker.statement(never);
  for (const operation of design.operations) {
    linker.operation = operation;
    for (const step of allSteps(operation.steps)) linker.step(step);
  }
  return linker.links;
}
