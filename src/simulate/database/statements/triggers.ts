import { memoised } from "../../../model/collections.js";
import { ENGINES } from "../../../model/engines/index.js";
import type { Expr, Row, Statement, Value } from "../../../model/sql.js";
import {
  type RowEvent,
  type RowTrigger,
  rowField,
  type TriggerBody,
  type TriggerStep,
} from "../../../model/trigger.js";
import { selectFrom } from "../../../sql/compose.js";
import { kindOfType } from "../../../sql/parse/types.js";
import { queriesOf } from "../../../sql/walk.js";
import { conversionTo } from "../../expression/conversion.js";
import { isTrue } from "../../expression/values.js";
import { refuse } from "../refusal.js";
import type { Fire, Run } from "../run.js";
import type { Schema } from "../schema.js";
import type { Table } from "../table.js";
import type { Environment } from "../types.js";
import { Frame } from "./frame.js";
import { type Body, compileBody } from "./statement.js";

/** A server goes on until its stack is full. */
const DEEPEST = 16;

const bodyOf = memoised((schema: Schema) =>
  memoised(
    (node: Statement | Expr): Body =>
      compileBody("with" in node ? node : { ...selectFrom("", [node]), from: [] }, schema),
  ),
);

type Returned = Extract<TriggerStep, { kind: "return" }>["row"];

/** One trigger, running for one row. */
class Firing implements Environment {
  readonly #variables = new Map<string, Value>();

  constructor(
    private readonly trigger: RowTrigger,
    private readonly table: Table,
    private readonly outer: Frame,
    private readonly request: Environment,
    readonly rows: { readonly old: Row | undefined; new: Row | undefined },
  ) {
    this.#variables.set("tg_op", eventOf(rows.old, rows.new).toUpperCase()).set("found", false);
  }

  variable(name: string): Value {
    const field = rowField(name);
    return (field ? this.rows[field.row]?.[field.column] : this.#variables.get(name)) ?? null;
  }

  now(): number {
    return this.request.now();
  }

  uuid(): string {
    return this.request.uuid();
  }

  choose(count: number): number {
    return this.request.choose(count);
  }

  value(expr: Expr): Value {
    return this.#rowsOf(expr, queriesOf(expr).length > 0)[0]?.[0] ?? null;
  }

  run(body: TriggerBody): Returned | undefined {
    for (const step of body) {
      const returned = this.#step(step);
      if (returned) return returned;
    }
    return undefined;
  }

  #step(step: TriggerStep): Returned | undefined {
    if (step.kind === "return") return step.row;
    if (step.kind === "if") return this.run(isTrue(this.value(step.condition)) ? step.body : step.otherwise);
    if (step.kind === "raise") return refuse("check", `the trigger ${this.trigger.name} refuses the row`);
    if (step.kind === "set") this.#set(step.name, this.value(step.value));
    else this.#send(step);
    return undefined;
  }

  /** Where a query finds nothing, MySQL leaves the variables as they were. It takes no second row. */
  #send({ statement, into }: Extract<TriggerStep, { kind: "sql" }>): void {
    const [first, second] = this.#rowsOf(statement, true);
    const isMysql = this.table.schema.dialect === "mysql";
    if (second && into.length > 0 && (isMysql || statement.kind !== "select")) refuse("data", "INTO met several rows");
    this.#variables.set("found", first !== undefined);
    if (first || !isMysql) for (const [at, name] of into.entries()) this.#set(name, first?.[at] ?? null);
  }

  #set(name: string, value: Value): void {
    const column = this.table.columns.get(rowField(name)?.column ?? "");
    const type = this.trigger.variables[name] ?? "";
    if (!column) this.#variables.set(name, conversionTo(kindOfType(type), type)(value));
    else if (this.rows.new) this.rows.new = { ...this.rows.new, [column.name]: column.convert(value) };
  }

  #rowsOf(node: Statement | Expr, usesTables: boolean): readonly Value[][] {
    const { reader, writer, reads } = this.outer;
    const frame = new Frame(this, reader, writer, reads);
    const body = bodyOf(this.table.schema)(node);
    return usesTables && writer ? writer.run.nested(() => body.rows(frame)) : body.values(frame);
  }
}

function eventOf(before: Row | undefined, after: Row | undefined): RowEvent {
  if (!before) return "insert";
  return after ? "update" : "delete";
}

function isAbout({ columns }: RowTrigger, table: Table, run: Run, before?: Row, after?: Row): boolean {
  if (!columns || !before || !after) return true;
  return columns.some((name) => run.sets?.get(table)?.includes(name) || before[name] !== after[name]);
}

/** `request` gives times and fresh values; `frame` is the outermost statement's. */
export function triggersFor(frame: Frame, request: Environment): Fire {
  const active = new Set<RowTrigger>();
  return (table, timing, before, proposed) => {
    const run = frame.writer?.run;
    let after = proposed;
    const { triggersFireOnce } = ENGINES[table.schema.engine];
    for (const trigger of table.entity.triggers?.filter((each) => !(triggersFireOnce && active.has(each))) ?? []) {
      if (!run || trigger.timing !== timing || !trigger.events.includes(eventOf(before, after))) continue;
      if (run.depth >= DEEPEST) refuse("data", `the trigger ${trigger.name} sets itself off without end`);
      const firing = new Firing(trigger, table, frame, request, { old: before, new: after });
      if (!isAbout(trigger, table, run, before, after) || (trigger.when && !isTrue(firing.value(trigger.when))))
        continue;
      active.add(trigger);
      const returned = firing.run(trigger.body) ?? "either";
      active.delete(trigger);
      if (timing === "after") continue;
      const row = { ...firing.rows, either: firing.rows.new ?? before, null: undefined }[returned];
      if (!row) return undefined;
      after &&= row;
    }
    return after ?? before;
  };
}
