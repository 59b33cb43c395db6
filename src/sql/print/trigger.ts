import type { Dialect, Expr, Statement } from "../../model/sql.js";
import { type RowTrigger, rowField, type TriggerBody, type TriggerStep } from "../../model/trigger.js";
import { printExpr, printLiteral, printName, printStatement } from "./index.js";

/** How the parts of a trigger are written. */
interface TriggerStyle {
  readonly dialect: Dialect;
  /** The trigger's own name, that of its function, and its table. */
  readonly names: { readonly trigger: string; readonly routine: string; readonly table: string };
  name(name: string): string;
  variable(name: string): string;
  type(written: string): string;
  text(text: string): string;
  expression(expr: Expr): string;
  statement(statement: Statement): string;
}

/** As a design writes it. */
export function plainStyle(trigger: RowTrigger, table: string, dialect: Dialect): TriggerStyle {
  const name = (each: string): string => printName(each, dialect);
  const variable = (each: string): string => {
    const field = rowField(each);
    return field ? `${field.row.toUpperCase()}.${name(field.column)}` : name(each);
  };
  return {
    ...{ dialect, name, variable, type: (written) => written },
    names: {
      trigger: name(trigger.name),
      routine: name(`${table.replace(".", "_")}_${trigger.name}`),
      table: name(table),
    },
    text: (text) => (text.includes("$$") ? printLiteral(text) : `$$ ${text} $$`),
    expression: (expr) => printExpr(expr, dialect, { variable }),
    statement: (statement) => printStatement(statement, dialect, { variable }),
  };
}

function stepText(step: TriggerStep, style: TriggerStyle): string {
  const isMysql = style.dialect === "mysql";
  switch (step.kind) {
    case "raise":
      return isMysql ? "SIGNAL SQLSTATE '45000'" : "RAISE EXCEPTION 'refused'";
    case "return":
      return `RETURN ${step.row === "either" ? "coalesce(NEW, OLD)" : step.row.toUpperCase()}`;
    case "set":
      return `${isMysql ? "SET " : ""}${style.variable(step.name)} ${isMysql ? "=" : ":="} ${style.expression(step.value)}`;
    case "if": {
      const otherwise = step.otherwise.length > 0 ? `ELSE ${bodyText(step.otherwise, style)} ` : "";
      return `IF ${style.expression(step.condition)} THEN ${bodyText(step.body, style)} ${otherwise}END IF`;
    }
    case "sql": {
      const text = style.statement(step.statement);
      if (step.into.length > 0) return `${text} INTO ${step.into.map(style.variable).join(", ")}`;
      return step.statement.kind === "select" ? text.replace(/^SELECT/, "PERFORM") : text;
    }
  }
}

function bodyText(body: TriggerBody, style: TriggerStyle): string {
  if (body.length === 0) return style.dialect === "mysql" ? "BEGIN END;" : "NULL;";
  return body.map((step) => `${stepText(step, style)};`).join(" ");
}

/** Undefined for a step that SQLite's triggers do not have. */
function sqliteText(step: TriggerStep, style: TriggerStyle): string | undefined {
  if (step.kind === "raise") return "SELECT RAISE(ABORT, 'refused')";
  if (step.kind === "return") return step.row === "null" ? "SELECT RAISE(IGNORE)" : undefined;
  if (step.kind === "sql") return step.into.length === 0 ? style.statement(step.statement) : undefined;
  const [only, second] = step.kind === "if" && step.otherwise.length === 0 ? step.body : [];
  const raise = only && !second && only.kind !== "sql" && only.kind !== "if" ? sqliteText(only, style) : undefined;
  return raise && step.kind === "if" ? `${raise} WHERE ${style.expression(step.condition)}` : undefined;
}

/** The statements that make it, without their semicolons. */
export function printTrigger(trigger: RowTrigger, style: TriggerStyle): string[] {
  const { names } = style;
  const declared = Object.entries(trigger.variables)
    .map(([name, type]) => `DECLARE ${style.variable(name)} ${style.type(type)}; `)
    .join("");
  const columns = trigger.columns ? ` OF ${trigger.columns.map(style.name).join(", ")}` : "";
  const events = trigger.events.map((event) => event.toUpperCase() + (event === "update" ? columns : "")).join(" OR ");
  const head = `CREATE TRIGGER ${names.trigger} ${trigger.timing.toUpperCase()} ${events} ON ${names.table} FOR EACH ROW`;
  if (style.dialect === "mysql") return [`${head} BEGIN ${declared}${bodyText(trigger.body, style)} END`];
  const when = trigger.when ? ` WHEN (${style.expression(trigger.when)})` : "";
  const own = style.dialect === "sqlite" ? trigger.body.map((step) => sqliteText(step, style)) : [];
  if (own.length > 0 && own.every(Boolean)) return [`${head}${when} BEGIN ${own.join("; ")}; END`];
  const returns = ["return", "raise"].includes(trigger.body.at(-1)?.kind ?? "");
  const body = bodyText(returns ? trigger.body : [...trigger.body, { kind: "return", row: "either" }], style);
  return [
    `CREATE FUNCTION ${names.routine}() RETURNS trigger LANGUAGE plpgsql AS ${style.text(`${declared}BEGIN ${body} END`)}`,
    `${head}${when} EXECUTE FUNCTION ${names.routine}()`,
  ];
}
