import type { Span } from "./source.js";
import type { Expr, Statement } from "./sql.js";

export type RowEvent = "insert" | "update" | "delete";

/**
 * One statement of a trigger's body. Its variables are those that it declares, `new.COLUMN` and `old.COLUMN`, and
 * PostgreSQL's `tg_op` and `found`.
 */
export type TriggerStep =
  | { readonly kind: "sql"; readonly statement: Statement; readonly into: readonly string[] }
  | { readonly kind: "set"; readonly name: string; readonly value: Expr }
  | { readonly kind: "if"; readonly condition: Expr; readonly body: TriggerBody; readonly otherwise: TriggerBody }
  | { readonly kind: "raise" }
  /** Before a row is written, `null` leaves it out. `either` is `COALESCE(NEW, OLD)`. */
  | { readonly kind: "return"; readonly row: "new" | "old" | "either" | "null" };

export type TriggerBody = readonly TriggerStep[];

export interface RowTrigger {
  readonly name: string;
  readonly span: Span;
  readonly timing: "before" | "after";
  readonly events: readonly RowEvent[];
  /** `UPDATE OF`: an update fires it only when it sets one of these. */
  readonly columns?: readonly string[];
  readonly when?: Expr;
  /** The declared variables, with their types. */
  readonly variables: Readonly<Record<string, string>>;
  readonly body: TriggerBody;
}

export function triggerSteps(body: TriggerBody): TriggerStep[] {
  return body.flatMap((step) =>
    step.kind === "if" ? [step, ...triggerSteps([...step.body, ...step.otherwise])] : step,
  );
}

/** The row and the column that a variable such as `new.total` stands for. */
export function rowField(variable: string): { readonly row: "new" | "old"; readonly column: string } | undefined {
  const row = (["new", "old"] as const).find((each) => variable.startsWith(`${each}.`));
  return row && { row, column: variable.slice(row.length + 1) };
}

interface TriggerChange {
  expression(expr: Expr): Expr;
  statement(statement: Statement): Statement;
  /** For the variables that are assigned. */
  name(name: string): string;
}

export function mapTrigger(trigger: RowTrigger, change: TriggerChange): RowTrigger {
  const map = (step: TriggerStep): TriggerStep => {
    switch (step.kind) {
      case "sql":
        return { ...step, statement: change.statement(step.statement), into: step.into.map(change.name) };
      case "set":
        return { ...step, name: change.name(step.name), value: change.expression(step.value) };
      case "if": {
        const condition = change.expression(step.condition);
        return { ...step, condition, body: step.body.map(map), otherwise: step.otherwise.map(map) };
      }
      default:
        return step;
    }
  };
  return { ...trigger, ...(trigger.when && { when: change.expression(trigger.when) }), body: trigger.body.map(map) };
}
