import { unique } from "../../model/collections.js";
import type { ColumnExpr, Expr, Statement, Value } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { isArithmeticOperator } from "../../simulate/expression/operators.js";
import { type ColumnsOf, outputName } from "../../sql/output-names.js";
import { wordSet } from "../../sql/parse/keywords.js";
import type { EntryColumn } from "../../sql/scope.js";
import { childrenOf, itemsOf, sameName, sourceNames } from "../../sql/walk.js";
import { columnSlot, keySlot, resourceSlot, type Slot } from "./slots.js";

type Literal = Extract<Expr, { kind: "literal" }>;

/** Where the value of an expression comes from. */
export interface Term {
  readonly slots: readonly Slot[];
  readonly literals: readonly Literal[];
  /** The tables whose rows it counts, or sums a column of. */
  readonly counts: readonly string[];
  readonly sums: readonly string[];
  /** `opaque` is a uuid, a call's answer or a function's result. `caseless` has been through `lower` or `upper`. */
  readonly traits: readonly (
    | "arithmetic"
    | "minus"
    | "now"
    | "interval"
    | "opaque"
    | "rows"
    | "caseless"
    | "trimmed"
  )[];
  /** The steps whose reads it rests on. */
  readonly reads: readonly Step[];
}

export const NOTHING: Term = { slots: [], literals: [], counts: [], sums: [], traits: [], reads: [] };

/** Functions whose result is one of their arguments, or much like it. */
const PASSES_ON = wordSet("coalesce greatest least min max nullif hashtext abs round floor ceil");

const RESPELLINGS = new Map<string, Term["traits"][number]>([
  ["lower", "caseless"],
  ["upper", "caseless"],
  ["trim", "trimmed"],
]);

export function union(terms: readonly Term[]): Term {
  if (terms.length < 2) return terms[0] ?? NOTHING;
  const all = <Item>(pick: (term: Term) => readonly Item[]): Item[] => unique(terms.flatMap(pick));
  return {
    slots: all((term) => term.slots),
    literals: all((term) => term.literals),
    counts: all((term) => term.counts),
    sums: all((term) => term.sums),
    traits: all((term) => term.traits),
    reads: all((term) => term.reads),
  };
}

export function termOfSlot(slot: Slot): Term {
  return { ...NOTHING, slots: [slot] };
}

export function termOfValue(value: Value): Term {
  return { ...NOTHING, literals: [{ kind: "literal", value }] };
}

export function withTrait(trait: Term["traits"][number], terms: readonly Term[] = []): Term {
  return union([...terms, { ...NOTHING, traits: [trait] }]);
}

/** What the names in an expression stand for. */
export interface Meanings {
  readonly columnsOf: ColumnsOf;
  /** The table of each column. */
  readonly owners: ReadonlyMap<ColumnExpr, string>;
  readonly entries?: ReadonlyMap<ColumnExpr, EntryColumn>;
  readonly derived?: ReadonlyMap<ColumnExpr, Statement>;
  variable(name: string): Term;
}

function termOfDerived(column: ColumnExpr, meanings: Meanings): Term {
  const query = meanings.derived?.get(column);
  const result = query && resultsOf(query, meanings).find(({ name }) => sameName(name, column.name));
  return result?.term ?? withTrait("opaque");
}

function termOfColumn(column: ColumnExpr, meanings: Meanings): Term {
  const [table, entry] = [meanings.owners.get(column), meanings.entries?.get(column)];
  if (!entry) return table === undefined ? termOfDerived(column, meanings) : termOfSlot(columnSlot(table, column.name));
  return termOfSlot(
    entry.keyPart === undefined ? resourceSlot(entry.resource) : keySlot(entry.resource, entry.keyPart),
  );
}

/** `within` is the statement whose rows an aggregate runs over. */
export function termOf(expr: Expr, meanings: Meanings, within?: Statement): Term {
  const termsOf = (parts: readonly Expr[]): Term[] => parts.map((part) => termOf(part, meanings, within));
  switch (expr.kind) {
    case "literal":
      return { ...NOTHING, literals: [expr] };
    case "column":
      return termOfColumn(expr, meanings);
    case "variable":
      return meanings.variable(expr.name);
    case "subquery":
      return resultsOf(expr.query, meanings)[0]?.term ?? NOTHING;
    case "interval":
      return withTrait("interval");
    case "cast":
      return termOf(expr.operand, meanings, within);
    case "case":
      return union(
        termsOf([...expr.branches.map(({ result }) => result), ...(expr.otherwise ? [expr.otherwise] : [])]),
      );
    case "call": {
      const tables = within ? sourceNames(within) : [];
      if (expr.name === "count") return { ...NOTHING, counts: tables };
      if (expr.name === "sum") return withTrait("arithmetic", [...termsOf(expr.args), { ...NOTHING, sums: tables }]);
      const respelling = RESPELLINGS.get(expr.name);
      if (respelling) return withTrait(respelling, termsOf(expr.args));
      return PASSES_ON.has(expr.name) ? union(termsOf(expr.args)) : withTrait(expr.name === "now" ? "now" : "opaque");
    }
    default:
      if (!("op" in expr) || !isArithmeticOperator(expr.op)) return withTrait("opaque");
      return withTrait("arithmetic", [...termsOf(childrenOf(expr)), ...(expr.op === "-" ? [withTrait("minus")] : [])]);
  }
}

/** What SELECT or RETURNING gives, in order. */
export function resultsOf(statement: Statement, meanings: Meanings): { name: string; term: Term }[] {
  const tables = statement.kind === "select" ? sourceNames(statement) : [statement.table];
  return itemsOf(statement).flatMap((item) => {
    if (item.kind === "value")
      return { name: item.alias ?? outputName(item.expr), term: termOf(item.expr, meanings, statement) };
    return tables.flatMap((table) =>
      (meanings.columnsOf(table) ?? []).map((name) => ({ name, term: termOfSlot(columnSlot(table, name)) })),
    );
  });
}

export function valuesOf({ literals }: Term): Value[] {
  return literals.map(({ value }) => value);
}

/** Nothing but literals. */
export function isConstant({ slots, counts, traits, literals }: Term): boolean {
  return literals.length > 0 && slots.length + counts.length + traits.length === 0;
}
