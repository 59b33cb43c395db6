/** The body of a trigger, in PL/pgSQL, or in MySQL's or SQLite's language. */
import type { Expr } from "../../model/sql.js";
import type { TriggerBody, TriggerStep } from "../../model/trigger.js";
import { binary, NOW, not, variable } from "../build.js";
import { Cursor } from "../parse/cursor.js";
import { expression } from "../parse/expression.js";
import { depthChange, type Token } from "../parse/lexer.js";
import { statement } from "../parse/statement.js";
import { parseType } from "../parse/types.js";
import { mapExpr, mapStatement } from "../walk.js";
import type { Routine } from "./parts.js";

const ENDINGS = ["end", "else", "elsif", "elseif", "when", "exception"];
const REMARKS = ["raise notice", "raise warning", "raise info", "raise log", "raise debug"];
const WITHOUT_EFFECT = [...REMARKS, "null", "notify", "perform pg_notify ("];

/** Stands for `NEW IS DISTINCT FROM OLD`, until the table's columns are known. */
export const ROW_CHANGED = "row changed";

/** The rest of the tokens, with `NEW.*` as `NEW`. */
export function withWholeRows({ text, tokens, position }: Cursor): Cursor {
  const isStarred = (at: number): boolean =>
    /^(new|old)$/.test(tokens[at]?.key ?? "") && tokens[at + 1]?.key === "." && tokens[at + 2]?.key === "*";
  return new Cursor(
    text,
    tokens.filter((_, at) => at >= position && !isStarred(at - 1) && !isStarred(at - 2)),
  );
}

/** `NEW.total` and the variables that a body knows are no columns of a table. */
export function asVariables(known: readonly string[]): (expr: Expr) => Expr {
  const isRow = (expr: Expr): boolean => expr.kind === "column" && !expr.table && /^(new|old)$/i.test(expr.name);
  return (expr) => {
    if (expr.kind === "binary" && expr.op.endsWith("distinct from") && isRow(expr.left) && isRow(expr.right)) {
      return expr.op === "is distinct from" ? variable(ROW_CHANGED) : not(variable(ROW_CHANGED));
    }
    if (expr.kind !== "column") return expr;
    const [table, name] = [expr.table?.toLowerCase(), expr.name.toLowerCase()];
    if (table === "new" || table === "old") return variable(`${table}.${expr.name}`);
    return table === undefined && [...known, "tg_op", "tg_table_name", "found"].includes(name) ? variable(name) : expr;
  };
}

class BodyReader {
  readonly variables: Record<string, string> = Object.create(null);

  constructor(private readonly cursor: Cursor) {}

  step(): TriggerBody {
    const { cursor } = this;
    return cursor.nested(() => {
      if (cursor.at("declare")) return this.declarations();
      if (cursor.take("begin")) return this.ended(this.block(), "end");
      if (cursor.take("if")) return this.ended(this.branches(["elsif", "elseif"]), "end if");
      if (cursor.take("case")) {
        const subject = cursor.at("when") ? undefined : this.value();
        cursor.expect("when");
        return this.ended(this.branches(["when"], subject), "end case");
      }
      const steps = this.simple();
      if (!cursor.done && !cursor.take(";")) cursor.unsupported(`\`${cursor.peek().value.slice(0, 40)}\` in a trigger`);
      return steps;
    });
  }

  private ended(body: TriggerBody, ending: string): TriggerBody {
    if (this.cursor.at("exception")) this.cursor.unsupported("A trigger that catches errors");
    this.cursor.expect(ending);
    this.cursor.take(";");
    return body;
  }

  private block(): TriggerBody {
    const steps: TriggerStep[] = [];
    while (!this.cursor.done && !this.cursor.at(...ENDINGS)) steps.push(...this.step());
    return steps;
  }

  private branches(further: readonly string[], subject?: Expr): TriggerBody {
    const { cursor } = this;
    const condition = subject ? binary(subject, "=", this.value()) : this.value();
    cursor.expect("then");
    const body = this.block();
    if (cursor.take(...further))
      return [{ kind: "if", condition, body, otherwise: cursor.nested(() => this.branches(further, subject)) }];
    return [{ kind: "if", condition, body, otherwise: cursor.take("else") ? this.block() : [] }];
  }

  /** PostgreSQL has one DECLARE before BEGIN, and MySQL one for each line after it. */
  private declarations(): TriggerBody {
    const { cursor } = this;
    const isHeader = cursor.position === 0;
    const steps: TriggerStep[] = [];
    do {
      cursor.take("declare");
      if (cursor.at("begin")) break;
      const names = cursor.list(() => cursor.name("a variable").toLowerCase());
      cursor.take("constant");
      const type = parseType(cursor);
      const isRow = /^(record|cursor|handler|condition)\b/i.test(type) || cursor.at("% rowtype");
      if (isRow) cursor.unsupported(`A variable of this kind in a trigger`);
      cursor.take("% type");
      const value = cursor.take(":=", "=", "default") && this.value();
      cursor.expect(";");
      for (const name of names) {
        this.variables[name] = type;
        if (value) steps.push({ kind: "set", name, value });
      }
    } while (isHeader && !cursor.at("begin"));
    return isHeader ? [...steps, ...this.step()] : steps;
  }

  private value(): Expr {
    return mapExpr(expression(this.cursor), asVariables(Object.keys(this.variables)));
  }

  private target(cursor: Cursor): string {
    if (cursor.take("new .")) return `new.${cursor.name("a column")}`;
    const name = cursor.peek().value.toLowerCase();
    if (!(name in this.variables)) cursor.unsupported(`\`${cursor.peek().value.slice(0, 40)}\` in a trigger`);
    cursor.next();
    return name;
  }

  private rest(): Token[] {
    const tokens: Token[] = [];
    while (!this.cursor.done && !this.cursor.at(";")) tokens.push(this.cursor.next());
    return tokens;
  }

  private assignment(): TriggerStep {
    const name = this.target(this.cursor);
    if (!this.cursor.take(":=", "=")) this.cursor.unsupported("This assignment in a trigger");
    return { kind: "set", name, value: this.value() };
  }

  private simple(): TriggerBody {
    const { cursor } = this;
    const isWarning = cursor.at("signal sqlstate") && cursor.peek(2).value.startsWith("01");
    if (isWarning || cursor.at(...WITHOUT_EFFECT, "raise", "signal")) {
      const raises = !isWarning && !cursor.at(...WITHOUT_EFFECT);
      this.rest();
      return raises ? [{ kind: "raise" }] : [];
    }
    if (cursor.take("return")) {
      if (cursor.take("coalesce ( new , old )")) return [{ kind: "return", row: "either" }];
      return [{ kind: "return", row: cursor.take("new", "old", "null") ?? cursor.unsupported("This RETURN") }];
    }
    if (cursor.at("select raise (", "select case") && this.raisesBeforeEnd()) return this.selectedRaise();
    if (cursor.at("select", "insert", "update", "delete", "with", "perform")) return [this.sql()];
    return cursor.take("set") ? cursor.list(() => this.assignment()) : [this.assignment()];
  }

  private raisesBeforeEnd(): boolean {
    const { tokens, position } = this.cursor;
    return tokens.slice(position).find(({ key }) => key === "raise" || key === ";")?.key === "raise";
  }

  /** SQLite's `SELECT RAISE(...) [WHERE ...]` and `SELECT CASE WHEN ... THEN RAISE(...) END`. */
  private selectedRaise(): TriggerBody {
    const { cursor } = this;
    const raise = (): TriggerBody => {
      cursor.expect("raise");
      const ignores = cursor.at("( ignore");
      cursor.skip();
      return [ignores ? { kind: "return", row: "null" } : { kind: "raise" }];
    };
    cursor.expect("select");
    if (!cursor.take("case")) {
      const body = raise();
      return cursor.take("where") ? [{ kind: "if", condition: this.value(), body, otherwise: [] }] : body;
    }
    const tests: TriggerStep[] = [];
    while (cursor.take("when")) {
      const condition = this.value();
      cursor.expect("then");
      tests.push({ kind: "if", condition, body: raise(), otherwise: [] });
    }
    return cursor.take("end") ? tests : cursor.unsupported("This CASE in a trigger");
  }

  /** INTO may stand at several places of a statement, so it is taken out first. */
  private sql(): TriggerStep {
    const tokens = this.rest().map((token, at) =>
      at === 0 && token.key === "perform" ? { ...token, key: "select" } : token,
    );
    let depth = 0;
    const at = tokens.findIndex((token, index) => {
      depth += depthChange(token);
      return depth === 0 && token.key === "into" && !["insert", "ignore"].includes(tokens[index - 1]?.key ?? "");
    });
    const targets = new Cursor(this.cursor.text, at < 0 ? [] : tokens.slice(at + 1));
    const into = at < 0 ? [] : targets.list(() => this.target(targets));
    const cursor = new Cursor(this.cursor.text, at < 0 ? tokens : tokens.toSpliced(at, targets.position + 1));
    const parsed = statement(cursor);
    cursor.finish();
    return { kind: "sql", statement: mapStatement(parsed, asVariables(Object.keys(this.variables))), into };
  }
}

/** Reads one statement, which may be a block. Throws SqlError. */
export function routineBody(cursor: Cursor): Routine {
  const reader = new BodyReader(withWholeRows(cursor));
  const body = reader.step();
  return { variables: { ...reader.variables }, body };
}

/** What the trigger functions that come with PostgreSQL do. A search vector is never looked into. */
export function builtInRoutine(name: string, [column]: readonly string[]): Routine | undefined {
  if (/^(tsvector_update_trigger|suppress_redundant_updates_trigger)/.test(name)) return { variables: {}, body: [] };
  if (name !== "moddatetime" || column === undefined) return undefined;
  return { variables: {}, body: [{ kind: "set", name: `new.${column}`, value: NOW }] };
}
