import { memoised } from "../model/collections.js";
import type { Design, Operation } from "../model/design.js";
import type { Entity } from "../model/entity.js";
import type { ColumnExpr, Expr, Assignment as SetClause, Statement, Value } from "../model/sql.js";
import { blocksOf, type Step, type Steps } from "../model/steps.js";
import { inputsOf } from "../simulate/program/inputs.js";
import { columnOwners } from "../sql/scope.js";
import {
  childrenOf,
  expressionsOf,
  itemsOf,
  outputName,
  sourcesOf,
  statementsIn,
  subExpressions,
} from "../sql/walk.js";
import { columnsIn } from "./footprint.js";
import { columnSlot, fieldSlot, keySlot, parameterSlot, resourceSlot, type Slot } from "./slots.js";

type Literal = Extract<Expr, { kind: "literal" }>;

/** Where the value of an expression comes from. */
export interface Term {
  readonly slots: readonly Slot[];
  readonly literals: readonly Literal[];
  /** The tables whose rows it counts, or sums a column of. */
  readonly counts: readonly string[];
  readonly sums: readonly string[];
  /** `opaque` is a uuid, a call's answer or a function's result. */
  readonly traits: readonly ("arithmetic" | "now" | "interval" | "opaque" | "rows")[];
  /** The steps whose reads it rests on. */
  readonly reads: readonly Step[];
}

/** A test of one term against another. A null test or a bare condition has a literal on its right. */
export interface Test {
  readonly left: Term;
  readonly op: string;
  readonly right: Term;
  readonly step?: Step;
}

export interface Assignment {
  readonly slot: Slot;
  readonly term: Term;
  readonly step?: Step;
  readonly how: "insert" | "update" | "add" | "key" | "publish";
}

/** How values move through an operation, whatever path it takes. */
export interface Flow {
  readonly tests: readonly Test[];
  readonly assignments: readonly Assignment[];
  /** What `show` and the arguments of `call` are made of. */
  readonly outputs: readonly { readonly step: Step; readonly term: Term }[];
  readonly parameters: ReadonlyMap<string, Slot>;
}

const NOTHING: Term = { slots: [], literals: [], counts: [], sums: [], traits: [], reads: [] };
const TESTS = new Set(["=", "<>", "<", "<=", ">", ">=", "like", "ilike", "is distinct from", "is not distinct from"]);
const PASSES_ON = new Set([
  "coalesce",
  "greatest",
  "least",
  "min",
  "max",
  "nullif",
  "lower",
  "upper",
  "trim",
  "abs",
  "round",
]);

function union(terms: readonly Term[]): Term {
  if (terms.length < 2) return terms[0] ?? NOTHING;
  const all = <Item>(pick: (term: Term) => readonly Item[]): Item[] => [...new Set(terms.flatMap(pick))];
  const [slots, literals, counts] = [all((t) => t.slots), all((t) => t.literals), all((t) => t.counts)];
  return {
    slots,
    literals,
    counts,
    sums: all((t) => t.sums),
    traits: all((t) => t.traits),
    reads: all((t) => t.reads),
  };
}

function constant(value: Value): Term {
  return { ...NOTHING, literals: [{ kind: "literal", value }] };
}

class Tracer implements Flow {
  readonly tests: Test[] = [];
  readonly assignments: Assignment[] = [];
  readonly outputs: { step: Step; term: Term }[] = [];
  readonly parameters = new Map<string, Slot>();
  private readonly variables = new Map<string, Term>();
  private owners: ReadonlyMap<ColumnExpr, string> = new Map();
  private step: Step | undefined;

  constructor(private readonly entities: readonly Entity[]) {}

  private termOf(expr: Expr, within?: Statement): Term {
    const children = (): Term[] => childrenOf(expr).map((child) => this.termOf(child, within));
    const marked = (trait: Term["traits"][number], terms: Term[] = []): Term =>
      union([...terms, { ...NOTHING, traits: [trait] }]);
    switch (expr.kind) {
      case "literal":
        return { ...NOTHING, literals: [expr] };
      case "column": {
        const table = this.owners.get(expr);
        return table === undefined ? marked("opaque") : { ...NOTHING, slots: [columnSlot(table, expr.name)] };
      }
      case "variable": {
        const slot = this.parameters.get(expr.name);
        return this.variables.get(expr.name) ?? (slot ? { ...NOTHING, slots: [slot] } : NOTHING);
      }
      case "subquery":
        return this.resultsOf(expr.query)[0]?.[1] ?? NOTHING;
      case "interval":
        return marked("interval");
      case "cast":
        return union(children());
      case "case":
        return union(
          [...expr.branches.map(({ result }) => result), ...(expr.otherwise ? [expr.otherwise] : [])].map((result) =>
            this.termOf(result, within),
          ),
        );
      case "call": {
        const tables = within ? sourcesOf(within).flatMap(({ from }) => (typeof from === "string" ? from : [])) : [];
        if (expr.name === "count") return { ...NOTHING, counts: tables };
        if (expr.name === "sum") return marked("arithmetic", [...children(), { ...NOTHING, sums: tables }]);
        return PASSES_ON.has(expr.name) ? union(children()) : marked(expr.name === "now" ? "now" : "opaque");
      }
      default:
        return "op" in expr && /^[-+*/%]$/.test(expr.op) ? marked("arithmetic", children()) : marked("opaque");
    }
  }

  private test(left: Term, op: string, right: Term): void {
    this.tests.push({ left, op, right, step: this.step });
  }

  private noteTests(root: Expr, within?: Statement): void {
    const term = (expr: Expr): Term => this.termOf(expr, within);
    for (const expr of subExpressions(root)) {
      if (expr.kind === "binary" && TESTS.has(expr.op)) this.test(term(expr.left), expr.op, term(expr.right));
      else if (expr.kind === "binary" && (expr.op === "and" || expr.op === "or"))
        this.noteTruth([expr.left, expr.right], true);
      else if (expr.kind === "unary" && expr.op === "not") this.noteTruth([expr.operand], false);
      else if (expr.kind === "case")
        this.noteTruth(
          expr.branches.map(({ when }) => when),
          true,
        );
      else if (expr.kind === "isNull") this.test(term(expr.operand), expr.negated ? "<>" : "=", constant(null));
      else if (expr.kind === "in") this.test(term(expr.operand), expr.negated ? "<>" : "=", union(expr.list.map(term)));
      else if (expr.kind === "inQuery")
        this.test(term(expr.operand), "=", term({ kind: "subquery", query: expr.query }));
      else if (expr.kind === "between") {
        this.test(term(expr.operand), ">=", term(expr.low));
        this.test(term(expr.operand), "<=", term(expr.high));
      }
    }
  }

  private noteTruth(conditions: readonly (Expr | undefined)[], wanted: boolean): void {
    for (const expr of conditions) {
      if (expr?.kind === "column" || expr?.kind === "variable") this.test(this.termOf(expr), "=", constant(wanted));
    }
  }

  private resultsOf(statement: Statement): [string, Term][] {
    const tables = statement.kind === "select" ? sourcesOf(statement).map(({ from }) => from) : [statement.table];
    return itemsOf(statement).flatMap((item): [string, Term][] => {
      if (item.kind === "value") return [[item.alias ?? outputName(item.expr), this.termOf(item.expr, statement)]];
      return tables.flatMap((table) =>
        typeof table === "string"
          ? (columnsIn(this.entities)(table) ?? []).map((name): [string, Term] => [
              name,
              { ...NOTHING, slots: [columnSlot(table, name)] },
            ])
          : [],
      );
    });
  }

  private assign(slot: Slot, term: Term, how: Assignment["how"]): void {
    this.assignments.push({ slot, term, step: this.step, how });
  }

  private noteWrites(statement: Statement): void {
    const update = (table: string, set: readonly SetClause[] = []): void => {
      for (const { column, value } of set) this.assign(columnSlot(table, column), this.termOf(value), "update");
    };
    if (statement.kind === "update") update(statement.table, statement.set);
    if (statement.kind !== "insert") return;
    const rows = statement.query
      ? [this.resultsOf(statement.query).map(([, term]) => term)]
      : statement.values.map((row) => row.map((value) => this.termOf(value)));
    for (const row of rows) {
      for (const [index, column] of statement.columns.entries())
        this.assign(columnSlot(statement.table, column), row[index] ?? NOTHING, "insert");
    }
    update(statement.table, statement.onConflict?.set);
  }

  statement(statement: Statement): void {
    this.owners = columnOwners(statement, columnsIn(this.entities));
    for (const part of statementsIn(statement)) {
      for (const expr of expressionsOf(part)) this.noteTests(expr, part);
      if (part.kind !== "insert") this.noteTruth([part.where], true);
      this.noteWrites(part);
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
    const queries = subExpressions(expr).flatMap((node) => ("query" in node ? node.query : []));
    for (const query of queries) this.statement(query);
    this.owners = new Map(queries.flatMap((query) => [...columnOwners(query, columnsIn(this.entities))]));
    this.noteTests(expr);
    return this.termOf(expr);
  }

  /** Inside a block the earlier binding may still hold afterwards. */
  private bind(name: string, term: Term, nested: boolean, isRead = true): void {
    const read = isRead && this.step ? union([term, { ...NOTHING, reads: [this.step] }]) : term;
    this.variables.set(name, nested && name !== "rows" ? union([this.variables.get(name) ?? NOTHING, read]) : read);
  }

  private trace(step: Step, nested: boolean): void {
    this.step = step;
    if ("place" in step) {
      for (const [index, part] of step.place.key.entries())
        this.assign(keySlot(step.place.resource, index), this.expression(part), "key");
    }
    if (step.kind === "sql" || step.kind === "forRows") {
      const statement = step.kind === "sql" ? step.statement : step.query;
      this.statement(statement);
      for (const [name, term] of this.resultsOf(statement))
        if (!this.parameters.has(name)) this.bind(name, term, nested);
      const counts = sourcesOf(statement).flatMap(({ from }) => (typeof from === "string" ? from : []));
      this.bind("rows", { ...NOTHING, counts, traits: ["rows"] }, nested);
    } else if ("condition" in step) {
      this.expression(step.condition);
      this.noteTruth([step.condition], true);
    } else if (step.kind === "let") this.bind(step.name, this.expression(step.value), nested, false);
    else if (step.kind === "get")
      this.bind(step.name, { ...NOTHING, slots: [resourceSlot(step.place.resource)] }, nested);
    else if (step.kind === "forEntries") {
      this.bind(step.keyName, { ...NOTHING, slots: [keySlot(step.resource, 0)] }, nested);
      this.bind(step.valueName, { ...NOTHING, slots: [resourceSlot(step.resource)] }, nested);
    } else if (step.kind === "set" || step.kind === "add") {
      this.assign(
        resourceSlot(step.place.resource),
        this.expression(step.value),
        step.kind === "add" ? "add" : "update",
      );
    } else if (step.kind === "publish") {
      for (const { name, value } of step.fields)
        this.assign(fieldSlot(step.queue, name), this.expression(value), "publish");
    } else if (step.kind === "show") this.outputs.push({ step, term: this.expression(step.value) });
    else if (step.kind === "call") {
      this.outputs.push({ step, term: union(step.args.map((arg) => this.expression(arg))) });
      if (step.result !== undefined) this.bind(step.result, { ...NOTHING, traits: ["opaque"] }, nested, false);
    }
  }

  steps(steps: Steps, nested = false): void {
    for (const step of steps) {
      this.trace(step, nested);
      for (const block of blocksOf(step)) this.steps(block, nested || step.kind === "if" || step.kind === "try");
    }
  }
}

const flows = memoised((entities: readonly Entity[]) =>
  memoised((operation: Operation): Flow => {
    const tracer = new Tracer(entities);
    const { trigger } = operation;
    for (const name of inputsOf(operation, { entities })) {
      const isEvicted = trigger.kind === "evict" && name === "key";
      const slot =
        trigger.kind === "queue"
          ? fieldSlot(trigger.queue, name)
          : isEvicted
            ? keySlot(trigger.resource, 0)
            : parameterSlot(operation.name, name);
      tracer.parameters.set(name, slot);
    }
    tracer.steps(operation.steps);
    return tracer;
  }),
);

export function flowOf(operation: Operation, { entities }: Pick<Design, "entities">): Flow {
  return flows(entities)(operation);
}

/** The tests in the design's own declarations: constraints, invariants and mirrors. */
export function declaredTests({ entities, invariants, resources }: Design): readonly Test[] {
  const tracer = new Tracer(entities);
  for (const { name, checks, keys, mirrors } of entities) {
    for (const condition of [...checks.map((check) => check.condition), ...keys.flatMap(({ where }) => where ?? [])])
      tracer.constraint(name, condition);
    for (const { query } of mirrors) tracer.statement(query);
  }
  for (const query of [
    ...invariants.map(({ never }) => never),
    ...resources.flatMap(({ mirrors }) => mirrors?.query ?? []),
  ])
    tracer.statement(query);
  return tracer.tests;
}
