import { itemVariables } from "../../model/control.js";
import { named } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { RedisCommand } from "../../model/redis/commands.js";
import { partsOfCommand } from "../../model/redis/meaning.js";
import type { Expr, Insert, Statement } from "../../model/sql.js";
import { blocksOf, type Place, type Step, type Steps } from "../../model/steps.js";
import { binary, NOW } from "../../sql/build.js";
import { rowsOf } from "../../sql/known-values.js";
import type { ColumnsOf } from "../../sql/output-names.js";
import { columnOwners, derivedColumns, entryColumns } from "../../sql/scope.js";
import { keylessTarget } from "../../sql/stores.js";
import {
  allExpressions,
  expressionsOf,
  queriesOf,
  rowUpdateOf,
  sourceNames,
  statementsIn,
  subExpressions,
  variablesIn,
} from "../../sql/walk.js";
import { columnsIn } from "../access/footprint.js";
import { type Comparison, comparisonsIn, truthTests } from "./comparisons.js";
import { commandFlow } from "./redis-commands.js";
import { advisorySlot, columnSlot, fieldSlot, itemSlot, keySlot, resourceSlot, type Slot } from "./slots.js";
import { type Meanings, NOTHING, resultsOf, type Term, termOf, termOfSlot, union, withTrait } from "./terms.js";

export class Tracer implements ValueFlow, Meanings {
  readonly tests: Test[] = [];
  readonly assignments: SlotAssignment[] = [];
  readonly outputs: { step: Step; term: Term }[] = [];
  readonly parameters = new Map<string, Slot>();
  readonly callKeys = new Map<Step, Term>();
  readonly columnsOf: ColumnsOf;
  /** Of the expression in hand. */
  owners: Meanings["owners"] = new Map();
  private readonly variables = new Map<string, Term>();
  private readonly parts = new Map<string, Term>();
  entries: Meanings["entries"];
  derived: Meanings["derived"];
  private step: Step | undefined;

  constructor(private readonly entities: readonly Entity[]) {
    this.columnsOf = columnsIn(entities);
  }

  variable(name: string): Term {
    const slot = this.parameters.get(name);
    return this.variables.get(name) ?? (slot ? termOfSlot(slot) : NOTHING);
  }

  /** What goes into an expression, also through functions. */
  private partsOf(expr: Expr): Term {
    return union(variablesIn(expr).map((name) => this.parts.get(name) ?? this.variable(name)));
  }

  private note(comparisons: readonly Comparison[]): void {
    for (const comparison of comparisons) this.tests.push({ step: this.step, ...comparison });
  }

  private noteTests(root: Expr, within?: Statement): void {
    this.note(comparisonsIn(root, (expr) => termOf(expr, this, within)));
  }

  private noteTruth(condition: Expr | undefined): void {
    this.note(truthTests([condition], true, (expr) => termOf(expr, this)));
  }

  private assign(slot: Slot, term: Term, how: SlotAssignment["how"]): void {
    this.assignments.push({ slot, term, step: this.step, how });
  }

  private noteInsert({ table, columns, query, values }: Insert): void {
    const rows = query
      ? [resultsOf(query, this).map(({ term }) => term)]
      : values.map((row) => row.map((value) => termOf(value, this)));
    for (const row of rows) {
      for (const [index, column] of columns.entries())
        this.assign(columnSlot(table, column), row[index] ?? NOTHING, "insert");
    }
  }

  /** An upsert by columns that are no key tests them as a WHERE would. */
  private noteFilter(insert: Insert): void {
    for (const { column, value } of rowsOf(insert).flat()) {
      if (!keylessTarget(insert, named(this.entities, insert.table)).includes(column)) continue;
      const own = { kind: "column", name: column } as const;
      this.owners = new Map(this.owners).set(own, insert.table);
      this.noteTests({ kind: "binary", op: "=", left: own, right: value });
    }
  }

  private noteWrites(statement: Statement): void {
    if (statement.kind === "select") return;
    if (statement.kind === "insert") this.noteInsert(statement);
    for (const { column, value } of rowUpdateOf(statement)?.set ?? [])
      this.assign(columnSlot(statement.table, column), termOf(value, this), "update");
  }

  statement(statement: Statement): void {
    this.owners = columnOwners(statement, this.columnsOf);
    this.entries = entryColumns(statement);
    this.derived = derivedColumns(statement, this.columnsOf);
    for (const part of statementsIn(statement)) {
      for (const expr of expressionsOf(part)) this.noteTests(expr, part);
      if (part.kind !== "insert") this.noteTruth(part.where);
      else this.noteFilter(part);
      this.noteWrites(part);
    }
    for (const expr of allExpressions(statement)) {
      if (expr.kind !== "call" || !expr.name.includes("advisory")) continue;
      for (const [index, arg] of expr.args.entries()) this.assign(advisorySlot(index), termOf(arg, this), "key");
    }
  }

  /** A condition over one table's own columns. */
  constraint(table: string, condition: Expr): void {
    this.owners = new Map(
      subExpressions(condition).flatMap((expr) => (expr.kind === "column" ? [[expr, table] as const] : [])),
    );
    this.noteTests(condition);
  }

  private expression(expr: Expr): Term {
    const queries = queriesOf(expr);
    for (const query of queries) this.statement(query);
    this.owners = new Map(queries.flatMap((query) => [...columnOwners(query, this.columnsOf)]));
    this.noteTests(expr);
    return termOf(expr, this);
  }

  /** Inside a block the earlier binding may still hold afterwards. */
  private bind(name: string, term: Term, nested: boolean): void {
    this.variables.set(name, nested && name !== "rows" ? union([this.variables.get(name) ?? NOTHING, term]) : term);
  }

  /** Follows what a step computes and writes, and gives the variables that it binds. */
  private trace(step: Step): [name: string, term: Term][] {
    const read = (term: Term): Term => union([term, { ...NOTHING, reads: [step] }]);
    switch (step.kind) {
      case "sql":
      case "forRows": {
        const statement = step.kind === "sql" ? step.statement : step.query;
        this.statement(statement);
        const results = resultsOf(statement, this).filter(({ name }) => !this.parameters.has(name));
        const count: Term = { ...NOTHING, counts: sourceNames(statement), traits: ["rows"] };
        return [...results, { name: "rows", term: count }].map(({ name, term }) => [name, read(term)]);
      }
      case "forItems": {
        const list = this.expression(step.value);
        const parts = step.fields.map((field) => ({ ...list, slots: list.slots.map((slot) => itemSlot(slot, field)) }));
        return itemVariables(step).map((name, at) => [name, parts[at - 1] ?? list]);
      }
      case "while":
      case "require":
      case "if":
        this.expression(step.condition);
        this.noteTruth(step.condition);
        return [];
      case "let":
        this.parts.set(step.name, this.partsOf(step.value));
        return [[step.name, this.expression(step.value)]];
      case "get":
        return [[step.name, read(termOfSlot(resourceSlot(step.place.resource)))]];
      case "forEntries":
        return [
          [step.keyName, read(termOfSlot(keySlot(step.resource, 0)))],
          [step.valueName, read(termOfSlot(resourceSlot(step.resource)))],
        ];
      case "set":
      case "add":
        this.assign(
          resourceSlot(step.place.resource),
          this.expression(step.value),
          step.kind === "add" ? "add" : "update",
        );
        return step.kind === "add" && step.result
          ? [[step.result, read(termOfSlot(resourceSlot(step.place.resource)))]]
          : [];
      case "cancel":
        for (const { name, value } of step.fields)
          this.assign(fieldSlot(step.queue, name), this.expression(value), "publish");
        return [];
      case "publish":
        if (step.at) this.expression(binary(step.at, ">", NOW));
        for (const { name, value } of step.fields)
          this.assign(fieldSlot(step.queue, name), this.expression(value), "publish");
        return [];
      case "show":
        this.outputs.push({ step, term: this.expression(step.value) });
        return [];
      case "call":
        if (step.key) this.callKeys.set(step, this.partsOf(step.key));
        this.outputs.push({ step, term: union(step.args.map((arg) => this.expression(arg))) });
        return step.result === undefined ? [] : [[step.result, withTrait("opaque")]];
      default:
        return [];
    }
  }

  private noteKey({ resource, key }: Place): void {
    for (const [index, part] of key.entries()) this.assign(keySlot(resource, index), this.expression(part), "key");
  }

  private noteCommand(step: Step, command: RedisCommand, nested: boolean): void {
    const { answer, comparisons, members } = commandFlow(step, command, (expr) => this.expression(expr));
    this.note(comparisons);
    for (const slot of members) this.assign(slot, NOTHING, "key");
    const reads = partsOfCommand(step);
    if (command.result !== undefined) this.bind(command.result, union([answer, { ...NOTHING, reads }]), nested);
  }

  steps(steps: Steps, nested = false): void {
    for (const step of steps) {
      this.step = step;
      if ("place" in step) this.noteKey(step.place);
      for (const [name, term] of this.trace(step)) this.bind(name, term, nested);
      if (step.redis) this.noteCommand(step, step.redis, nested);
      for (const block of blocksOf(step)) this.steps(block, nested || ["if", "try", "while"].includes(step.kind));
      // From the second lap on, the condition sees what the block has bound.
      if (step.kind !== "while") continue;
      this.step = step;
      this.trace(step);
    }
  }
}

/** A comparison, with the step that makes it. Those in declarations have none. */
export interface Test extends Comparison {
  readonly step?: Step;
}

export interface SlotAssignment {
  readonly slot: Slot;
  readonly term: Term;
  readonly step?: Step;
  readonly how: "insert" | "update" | "add" | "key" | "publish";
}

/** How values move through an operation, whatever path it takes. */
export interface ValueFlow {
  readonly tests: readonly Test[];
  readonly assignments: readonly SlotAssignment[];
  /** What `show` and the arguments of `call` are made of. */
  readonly outputs: readonly { readonly step: Step; readonly term: Term }[];
  /** What the variables in the key of each `call` are made of. */
  readonly callKeys: ReadonlyMap<Step, Term>;
  readonly parameters: ReadonlyMap<string, Slot>;
}
