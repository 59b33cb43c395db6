import { remembered } from "../../../model/collections.js";
import type { Column } from "../../../model/entity.js";
import type { CommonTable, Dialect, Expr, Select, Value } from "../../../model/sql.js";
import { compile, compileCompared, type Evaluate, type ExprOf, type Language } from "../../expression/compile.js";
import { refuse } from "../refusal.js";
import type { Schema } from "../schema.js";
import type { Table } from "../table.js";
import type { Purpose } from "../types.js";
import type { Aggregate } from "./aggregates.js";
import type { Frame } from "./frame.js";
import { compileSpecial } from "./statement-expressions.js";

/** A compiled statement or subquery. `wanted` is the most rows that the caller has a use for. */
export interface CompiledQuery {
  readonly columns: readonly string[];
  rows(frame: Frame, wanted?: number): readonly Value[][];
}

/** A name in a FROM clause. */
export interface Binding {
  readonly name: string;
  readonly slot: number;
  readonly columns: readonly string[];
  readonly table: Table | undefined;
  /** The columns that the statement uses; complete once all of it is compiled. */
  readonly needed: Set<string>;
}

/** Something compiled, with the slots whose rows it reads. */
export interface CompiledWithSlots<Compiled> {
  readonly compiled: Compiled;
  readonly slots: ReadonlySet<number>;
}

/** What all the scopes of one statement share. */
export interface Compilation {
  readonly schema: Schema;
  /** Why the statement reads tables other than the one that it changes. */
  readonly purpose: Purpose;
  readonly writes: boolean;
  relation(statement: CommonTable["statement"], outer: QueryScope): CompiledQuery;
  /** Statements in WITH that write. They run even where nothing reads them. */
  readonly writers: CompiledQuery[];
  slots: number;
  used: Set<number>;
}

/** The names that one query level can use. */
export class QueryScope implements Language<Frame> {
  readonly dialect: Dialect;
  readonly bindings: Binding[] = [];
  readonly aggregates: Aggregate[] = [];
  /** Holds the aggregates of the current group. */
  readonly groupSlot: number;
  /** The select list's names, which GROUP BY, HAVING and ORDER BY may use. */
  readonly aliases = new Map<string, Evaluate<Frame>>();
  readonly #commonTables = new Map<string, CompiledWithSlots<CompiledQuery>>();
  readonly #subqueries = new Map<Select, CompiledWithSlots<CompiledQuery>>();

  constructor(
    readonly compilation: Compilation,
    private readonly outer?: QueryScope,
  ) {
    this.dialect = compilation.schema.dialect;
    this.groupSlot = compilation.slots++;
  }

  /** A scope inside this one, with the statement's WITH names. */
  inner(commonTables: readonly CommonTable[]): QueryScope {
    const scope = new QueryScope(this.compilation, this);
    for (const { name, statement } of commonTables) {
      const relation = scope.#nested(statement);
      if (statement.kind !== "select") this.compilation.writers.push(relation.compiled);
      scope.#commonTables.set(name, relation);
    }
    return scope;
  }

  bind(name: string, columns: readonly string[], table?: Table): Binding {
    const binding = { name, slot: this.compilation.slots++, columns, table, needed: new Set<string>() };
    this.bindings.push(binding);
    return binding;
  }

  resolve(column: ExprOf<"column">): Binding | undefined {
    const fits = ({ name, columns }: Binding): boolean =>
      (column.table === undefined || column.table === name) && columns.includes(column.name);
    return this.bindings.find(fits) ?? this.outer?.resolve(column);
  }

  commonTable(name: string): CompiledQuery | undefined {
    const found = this.#commonTables.get(name);
    return found ? this.#using(found) : this.outer?.commonTable(name);
  }

  /** Compiled once however often it is asked for, so that one that locks rows also runs once. */
  subquery(query: Select): CompiledQuery {
    return this.#using(remembered(this.#subqueries, query, () => this.#nested(query)));
  }

  compile(expr: Expr): Evaluate<Frame> {
    return compile(expr, this);
  }

  read(binding: Binding, column: string): Evaluate<Frame> {
    const { slot } = binding;
    binding.needed.add(column);
    this.compilation.used.add(slot);
    return (frame) => frame.tuple[slot]?.values[column] ?? null;
  }

  track<Compiled>(make: () => Compiled): CompiledWithSlots<Compiled> {
    const { compilation } = this;
    const around = compilation.used;
    const slots = new Set<number>();
    compilation.used = slots;
    const compiled = make();
    compilation.used = around;
    const tracked = { compiled, slots };
    this.#using(tracked);
    return tracked;
  }

  special(expr: Expr): Evaluate<Frame> | undefined {
    if (expr.kind !== "column") return compileSpecial(expr, this);
    const binding = this.resolve(expr);
    return binding ? this.read(binding, expr.name) : this.aliases.get(expr.name);
  }

  columnOf(column: ExprOf<"column">): Column | undefined {
    return this.resolve(column)?.table?.columns.get(column.name);
  }

  /** A value as it is sorted, grouped and told apart. */
  compared(expr: Expr): Evaluate<Frame> {
    return compileCompared(expr, [], this);
  }

  onInvalid(detail: string): void {
    refuse("data", detail);
  }

  onDivisionByZero(): void {
    if (this.dialect === "postgres" || this.compilation.writes) refuse("data", "division by zero");
  }

  #using<Compiled>({ compiled, slots }: CompiledWithSlots<Compiled>): Compiled {
    for (const slot of slots) this.compilation.used.add(slot);
    return compiled;
  }

  /** One that uses no row from outside itself runs once for the statement. */
  #nested(statement: CommonTable["statement"]): CompiledWithSlots<CompiledQuery> {
    const firstOwnSlot = this.compilation.slots;
    const tracked = this.track(() => this.compilation.relation(statement, this));
    const { compiled: relation, slots } = tracked;
    if ([...slots].some((slot) => slot < firstOwnSlot)) return tracked;
    const rows = (frame: Frame, wanted?: number): readonly Value[][] => {
      frame.results ??= new Map();
      return remembered(frame.results, relation, () => relation.rows(frame, wanted));
    };
    return { compiled: { columns: relation.columns, rows }, slots };
  }
}
