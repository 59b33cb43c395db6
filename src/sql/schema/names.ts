/** The names that the servers give to constraints that were declared without one. Later statements use them. */
import { unique } from "../../model/collections.js";
import type { Exclusion } from "../../model/entity.js";
import type { Dialect, Expr } from "../../model/sql.js";
import { columnsNamedIn } from "../columns.js";
import { outputName, UNNAMED_COLUMN } from "../output-names.js";
import { sameName } from "../walk.js";
import type { DeclaredCheck, DeclaredKey, DeclaredReference, Opaque, SchemaTable } from "./parts.js";

export type DeclaredConstraint = DeclaredKey | DeclaredCheck | DeclaredReference | Exclusion | Opaque;

const LONGEST = 63;

export function constraintsOf({
  keys,
  checks,
  references,
  exclusions = [],
  opaque = [],
}: SchemaTable): DeclaredConstraint[] {
  return [...keys, ...checks, ...references, ...exclusions, ...opaque];
}

/** PostgreSQL keeps the first 63 characters of a name. */
export function isNamed(constraint: { readonly name?: string }, name: string): boolean {
  return sameName(constraint.name?.slice(0, LONGEST), name.slice(0, LONGEST));
}

export function columnsOf(constraint: DeclaredConstraint, { columns }: Pick<SchemaTable, "columns">): string[] {
  if ("message" in constraint) {
    return unique(constraint.words ?? []).filter((word) => columns.some(({ name }) => sameName(name, word)));
  }
  if ("condition" in constraint) return unique(columnsNamedIn(constraint.condition));
  const tested = "where" in constraint && constraint.where ? columnsNamedIn(constraint.where) : [];
  if ("columns" in constraint) return unique([...constraint.columns, ...tested]);
  return unique([...constraint.comparisons.flatMap(({ value }) => columnsNamedIn(value)), ...tested]);
}

function partName(part: Expr): string {
  const name = outputName(part);
  return name === UNNAMED_COLUMN ? "expr" : name;
}

/** What stands between the table's name and the ending, and that ending. */
function postgresStem(constraint: DeclaredConstraint, table: SchemaTable): [middle: readonly string[], ending: string] {
  if ("parent" in constraint) return [constraint.columns, "fkey"];
  if ("comparisons" in constraint) return [constraint.comparisons.map(({ value }) => partName(value)), "excl"];
  if ("columns" in constraint) {
    if (constraint.kind === "primary") return [[], "pkey"];
    const isIndex = constraint.standalone || constraint.kind === "index";
    return [constraint.parts?.map(partName) ?? constraint.columns, isIndex ? "idx" : "key"];
  }
  const columns = columnsOf(constraint, table);
  const ending = "condition" in constraint ? "check" : (constraint.sort ?? "");
  return [ending === "check" && columns.length > 1 ? [] : columns, ending];
}

/** The longer of the two parts is cut until the whole fits. */
function fitted(table: string, middle: string, ending: string): string {
  let [first, second] = [table.length, middle.length];
  while (first + second > LONGEST - ending.length - (middle ? 2 : 1)) {
    if (first > second) first -= 1;
    else second -= 1;
  }
  return [table.slice(0, first), middle.slice(0, second), ending].filter(Boolean).join("_");
}

function candidate(
  constraint: DeclaredConstraint,
  table: SchemaTable,
  dialect: Dialect,
  taken: readonly string[],
): (at: number) => string {
  if (dialect === "postgres") {
    const [middle, ending] = postgresStem(constraint, table);
    return (at) => fitted(table.name, middle.join("_"), `${ending}${at || ""}`);
  }
  if ("columns" in constraint && !("parent" in constraint)) {
    const [first] = constraint.parts ?? [];
    const isFunctional = first && first.kind !== "column" && partName(first) !== "left";
    const stem = isFunctional ? "functional_index" : (constraint.columns[0] ?? "");
    return (at) => (constraint.kind === "primary" ? "primary" : stem) + (at ? `_${at + 1}` : "");
  }
  const stem = `${table.name}_${"parent" in constraint ? "ibfk" : "chk"}_`;
  const highest = Math.max(0, ...taken.map((name) => (name.startsWith(stem) && Number(name.slice(stem.length))) || 0));
  return (at) => `${stem}${highest + at + 1}`;
}

/** The table with a name on each of its constraints. */
export function withNames(table: SchemaTable, dialect: Dialect): SchemaTable {
  const taken = constraintsOf(table).flatMap(({ name }) => name ?? []);
  const known = new Set(taken.map((name) => name.toLowerCase()));
  const named = <C extends DeclaredConstraint>(constraint: C): C => {
    const isNameless = "message" in constraint ? !constraint.sort : dialect === "mysql" && "inline" in constraint;
    if (constraint.name !== undefined || isNameless) return constraint;
    const nameAt = candidate(constraint, table, dialect, taken);
    let at = 0;
    while (known.has(nameAt(at).toLowerCase())) at += 1;
    known.add(nameAt(at).toLowerCase());
    taken.push(nameAt(at));
    return { ...constraint, name: nameAt(at) };
  };
  const { keys, checks, references, exclusions, opaque } = table;
  return {
    ...table,
    ...{ keys: keys.map(named), checks: checks.map(named), references: references.map(named) },
    ...{ exclusions: exclusions?.map(named), opaque: opaque?.map(named) },
  };
}
