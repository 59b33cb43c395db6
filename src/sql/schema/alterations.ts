/** What the actions of ALTER TABLE do to one table. */
import type { Column } from "../../model/entity.js";
import type { Span } from "../../model/source.js";
import type { Dialect, Expr } from "../../model/sql.js";
import { compact } from "../build.js";
import { columnsNamedIn } from "../columns.js";
import { SqlError } from "../error.js";
import { mapExpr, sameName } from "../walk.js";
import { columnsOf, constraintsOf, type DeclaredConstraint, isNamed, withNames } from "./names.js";
import type { DeclaredKey, SchemaTable, TableParts } from "./parts.js";

/** Throws an SqlError where it does not fit the table. */
export type Alteration = (table: SchemaTable, dialect: Dialect) => SchemaTable;

/** One action of ALTER TABLE, or a CREATE INDEX. The alteration comes first; a column that exists is replaced. */
export interface Amendment extends Partial<TableParts> {
  readonly span: Span;
  readonly alter?: Alteration;
}

export function mapConstraints(
  table: SchemaTable,
  change: <C extends DeclaredConstraint>(constraint: C) => C | [],
): SchemaTable {
  const all = <C extends DeclaredConstraint>(list: readonly C[] = []): C[] =>
    list.flatMap((each) => change(each)) as C[];
  const { keys, checks, references, exclusions, opaque } = table;
  const rest = { exclusions: all(exclusions), opaque: all(opaque) };
  return { ...table, keys: all(keys), checks: all(checks), references: all(references), ...rest };
}

function unknown(what: string, table: SchemaTable): never {
  const message = `The design shows no ${what} of ${table.name}, so it is not known what this changes.`;
  throw new SqlError("unsupported", message, "Check the name, or include the statement that makes it.", 0);
}

export function amend(original: SchemaTable, amendment: Amendment, dialect: Dialect): SchemaTable {
  const table = amendment.alter?.(withNames(original, dialect), dialect) ?? original;
  const { keys = [], checks = [], references = [], exclusions = [], opaque = [] } = amendment;
  const columns = [...table.columns];
  for (const given of amendment.columns ?? []) {
    const inherits = given.kind === "text" && given.caseless === undefined && table.caseless !== undefined;
    const at = columns.findIndex(({ name }) => sameName(name, given.name));
    columns[at < 0 ? columns.length : at] = inherits ? { ...given, caseless: table.caseless } : given;
  }
  const primary = [...table.keys, ...keys].flatMap((key) => (key.kind === "primary" ? key.columns : []));
  const isPrimary = ({ name }: Column): boolean => primary.some((each) => sameName(each, name));
  // A server refuses a name that is taken, and migrations that may run twice count on that.
  const isNew = (list: readonly DeclaredConstraint[]) => (added: DeclaredConstraint) =>
    added.name === undefined || !list.some((old) => isNamed(old, added.name ?? ""));
  const amended = {
    ...table,
    columns: columns.map((column) => (isPrimary(column) && !column.notNull ? { ...column, notNull: true } : column)),
    keys: [...table.keys, ...keys.filter(isNew(table.keys))],
    checks: [...table.checks, ...checks.filter(isNew(table.checks))],
    references: [...table.references, ...references.filter(isNew(table.references))],
    exclusions: [...(table.exclusions ?? []), ...exclusions],
    opaque: [...(table.opaque ?? []), ...opaque],
    hadReferences: original.hadReferences || original.references.length > 0,
  };
  return withNames(amended, dialect);
}

export function changeColumn(name: string, change: Partial<Column>): Alteration {
  return (table) => {
    if (!table.sketched && !table.columns.some((column) => sameName(column.name, name)))
      unknown(`column ${name}`, table);
    const columns = table.columns.map((each) => (sameName(each.name, name) ? compact({ ...each, ...change }) : each));
    return { ...table, columns };
  };
}

/** PostgreSQL drops every index that has the column. MySQL takes the column out of them, which narrows a key. */
export function dropColumn(name: string): Alteration {
  const isTarget = (each: string | undefined): boolean => sameName(each, name);
  const narrowed = (key: DeclaredKey): DeclaredKey | [] => {
    const columns = key.columns.filter((each) => !isTarget(each));
    const parts = key.parts?.filter((part) => !columnsNamedIn(part).some(isTarget));
    return columns.length > 0 ? compact({ ...key, columns, parts }) : [];
  };
  return (table, dialect) => {
    const dependent = table.columns.filter(({ computed }) => computed && columnsNamedIn(computed).some(isTarget));
    const rest = mapConstraints(table, <C extends DeclaredConstraint>(constraint: C): C | [] => {
      if (!columnsOf(constraint, table).some(isTarget)) return constraint;
      return dialect === "mysql" && table.keys.includes(constraint as DeclaredKey)
        ? (narrowed(constraint as DeclaredKey) as C | [])
        : [];
    });
    const dropped: SchemaTable = { ...rest, columns: table.columns.filter((column) => !isTarget(column.name)) };
    return dependent.reduce((left, column) => dropColumn(column.name)(left, dialect), dropped);
  };
}

/** A trigger's body is text to the server, and keeps the old name. */
export function renameColumn(old: string, name: string): Alteration {
  const spell = (each: string): string => (sameName(each, old) ? name : each);
  const inside = (expr: Expr): Expr =>
    mapExpr(expr, (node) => {
      if (node.kind === "variable") return { ...node, name: node.name.replace(/(?<=\.).*/, spell) };
      return node.kind === "column" ? { ...node, name: spell(node.name) } : node;
    });
  const renamed = (constraint: DeclaredConstraint): DeclaredConstraint => {
    if ("message" in constraint) return { ...constraint, words: constraint.words?.map(spell) };
    if ("condition" in constraint) return { ...constraint, condition: inside(constraint.condition) };
    if ("parent" in constraint) {
      return { ...constraint, columns: constraint.columns.map(spell), cleared: constraint.cleared?.map(spell) };
    }
    const where = constraint.where && inside(constraint.where);
    if ("columns" in constraint) {
      return { ...constraint, columns: constraint.columns.map(spell), parts: constraint.parts?.map(inside), where };
    }
    const comparisons = constraint.comparisons.map((each) => ({ ...each, value: inside(each.value) }));
    return { ...constraint, comparisons, where };
  };
  return (original, dialect) => {
    const table = changeColumn(old, { name })(original, dialect);
    return {
      ...mapConstraints(table, <C extends DeclaredConstraint>(constraint: C) => compact(renamed(constraint)) as C),
      columns: table.columns.map((each) => (each.computed ? { ...each, computed: inside(each.computed) } : each)),
      attached: table.attached?.map((each) =>
        compact({ ...each, columns: each.columns?.map(spell), when: each.when && inside(each.when) }),
      ),
    };
  };
}

/** MySQL's indexes, foreign keys and checks each have their own names, and a statement says which it means. */
type Sort = "any" | "index" | "foreign key";

function isOfSort(constraint: DeclaredConstraint, sort: Sort): boolean {
  if ("message" in constraint) return constraint.sort !== "trigger";
  if (sort === "any") return true;
  return sort === "foreign key" ? "parent" in constraint : "kind" in constraint;
}

/** `change` gives what becomes of the constraint of that name. */
export function changeConstraint(
  name: string,
  { sort = "any", ifExists = false }: { readonly sort?: Sort; readonly ifExists?: boolean },
  change: <C extends DeclaredConstraint>(constraint: C) => C | [],
): Alteration {
  return (table, dialect) => {
    const named = constraintsOf(table).filter((each) => isNamed(each, name) && isOfSort(each, sort));
    const isIndex = (each: DeclaredConstraint): boolean =>
      "columns" in each && "kind" in each && (dialect === "postgres" ? !!each.standalone : each.kind === "index");
    const found = named.filter((each) => sort !== "any" || !isIndex(each));
    const isImplied = dialect === "mysql" && sort === "index" && (table.hadReferences || table.references.length > 0);
    if (found.length === 0 && !ifExists && !isImplied)
      unknown(`${sort === "any" ? "constraint" : sort} ${name}`, table);
    return mapConstraints(table, (each) => (found.includes(each) ? change(each) : each));
  };
}

export const dropPrimaryKey: Alteration = (table) => ({
  ...table,
  keys: table.keys.filter(({ kind }) => kind !== "primary"),
});

export function dropTrigger(name: string): Alteration {
  return (table) => ({
    ...table,
    attached: table.attached?.filter((each) => !isNamed(each, name)),
    opaque: table.opaque?.filter((each) => each.sort !== "trigger" || !isNamed(each, name)),
  });
}
