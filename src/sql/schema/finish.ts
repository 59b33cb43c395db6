/** Turns what the statements have left into entities. */
import { groupsOf } from "../../model/collections.js";
import type { Note } from "../../model/design.js";
import type { Column, Entity, Reference } from "../../model/entity.js";
import type { Dialect } from "../../model/sql.js";
import { type RowTrigger, triggerSteps } from "../../model/trigger.js";
import { column as columnNamed, compact } from "../build.js";
import { SqlError } from "../error.js";
import { conjuncts, mapExpr, sameName, withoutCasts } from "../walk.js";
import { type CatalogEntry, DEFAULT_SCHEMA, type SchemaCatalog, typeName } from "./catalog.js";
import { columnsOf } from "./names.js";
import {
  type DeclaredReference,
  type DeclaredTrigger,
  failureAt,
  type Opaque,
  type SchemaFailure,
  type SchemaTable,
} from "./parts.js";

export interface Finished {
  readonly entity: Entity;
  readonly failures: readonly SchemaFailure[];
  readonly warnings: readonly Note[];
}

/** The texts of `status IN ('a', 'b')`. */
function listedValues({ checks }: Pick<Entity, "checks">, { name }: Column): string[] | undefined {
  const lists = checks
    .flatMap(({ condition }) => conjuncts(condition))
    .flatMap((part) => {
      if (part.kind !== "in" || part.negated) return [];
      const subject = withoutCasts(part.operand);
      const values = part.list
        .map(withoutCasts)
        .flatMap((item) => (item.kind === "literal" && typeof item.value === "string" ? [item.value] : []));
      return subject.kind === "column" && sameName(subject.name, name) && values.length === part.list.length
        ? [values]
        : [];
    });
  return lists.at(-1);
}

export function withListedValues<T extends Pick<Entity, "columns" | "checks">>(table: T): T {
  return {
    ...table,
    columns: table.columns.map((each) => compact({ ...each, allowed: listedValues(table, each) ?? each.allowed })),
  };
}

/** Domains may rest on domains, and a loop of them must end. */
const DEEPEST_DOMAIN = 10;

/** Each column of a domain gets the domain's own type and constraints, and one of an enum its values. */
function withTypes(table: SchemaTable, catalog: SchemaCatalog): SchemaTable {
  const [checks, opaque] = [[...table.checks], [...(table.opaque ?? [])]];
  const typed = (column: Column, depth = 0): Column => {
    const values = catalog.enums.get(typeName(column.type))?.values;
    if (values) return { ...column, kind: "text", allowed: values };
    const domain = depth < DEEPEST_DOMAIN ? catalog.domains.get(typeName(column.type)) : undefined;
    if (!domain) return column;
    for (const { span, condition } of domain.checks) {
      checks.push({
        span,
        condition: mapExpr(condition, (node) => (node.kind === "column" ? columnNamed(column.name) : node)),
      });
    }
    opaque.push(...(domain.opaque ?? []).map((each) => ({ ...each, words: [column.name] })));
    const { type, kind, notNull, caseless } = domain.column;
    const own = { notNull: notNull || column.notNull, default: column.default ?? domain.column.default };
    return typed(compact({ caseless, ...column, type, kind, ...own }), depth + 1);
  };
  return { ...table, columns: table.columns.map((column) => typed(column)), checks, opaque };
}

function triggerOf(
  { routine, obstacle, disabled, ...head }: DeclaredTrigger,
  catalog: SchemaCatalog,
): RowTrigger | Opaque | [] {
  if (disabled || head.events.length === 0) return [];
  const missing = new SqlError(
    "unsupported",
    `The design does not define ${routine}.`,
    "Include its CREATE FUNCTION.",
    0,
  );
  const read = typeof routine === "string" ? (catalog.routines.get(routine)?.() ?? missing) : routine;
  const unread = ({ message, mend }: SqlError): Opaque => ({
    ...{ span: head.span, kind: "unsupported", mend },
    message: `The trigger ${head.name} is not read. ${message}`,
  });
  if (read instanceof SqlError) return unread(read);
  const keepsRow = {
    either: true,
    null: false,
    new: !head.events.includes("delete"),
    old: head.events.join() === "delete",
  };
  const isIdle = (step: RowTrigger["body"][number]): boolean =>
    step.kind === "if" || (step.kind === "return" && (head.timing === "after" || keepsRow[step.row]));
  if (triggerSteps(read.body).every(isIdle)) return [];
  return obstacle ? unread(obstacle) : { ...head, ...read };
}

/** Its own name, or with its schema where another schema has a table of that name too. */
export function nameAmong(catalog: SchemaCatalog, schema: string | undefined, name: string): string {
  const isAlone = (catalog.tables.get(name.toLowerCase()) ?? []).every((entry) => sameName(entry.schema, schema));
  return schema === undefined || isAlone || sameName(schema, DEFAULT_SCHEMA) ? name : `${schema}.${name}`;
}

/**
 * Of several foreign keys on the same columns, the one that acts first leaves nothing for the others. That is the
 * oldest in PostgreSQL, unless it waits for the commit, and the first by name in MySQL.
 */
function ruling(
  group: readonly [DeclaredReference, ...DeclaredReference[]],
  dialect: Dialect,
  warnings: Note[],
): DeclaredReference {
  const waits = ({ deferred, onDelete }: Reference): boolean =>
    !!deferred && ["unstated", "no action"].includes(onDelete);
  const [first = group[0], ...others] = group
    .filter(({ enforced }) => enforced)
    .toSorted((a, b) =>
      dialect === "mysql" ? Number((a.name ?? "") > (b.name ?? "")) - 0.5 : Number(waits(a)) - Number(waits(b)),
    );
  for (const { span, columns, onDelete } of others.filter((each) => each.onDelete !== first.onDelete)) {
    const text = `${columns.join(", ")} also has the foreign key ${first.name}, which acts first, so ON DELETE ${onDelete.replace("unstated", "no action").toUpperCase()} here has no effect. Drop that one.`;
    warnings.push({ span, text });
  }
  return others.every(({ deferred }) => deferred) ? first : { ...first, deferred: undefined };
}

function referencesOf(table: SchemaTable, catalog: SchemaCatalog, warnings: Note[]): Reference[] {
  const linked = table.references.map((reference): DeclaredReference => {
    const { span, columns, inline } = reference;
    const parent = catalog.parentOf(reference);
    const isIgnored = inline && catalog.dialect === "mysql";
    if (isIgnored) {
      const text = `MySQL 8 ignores REFERENCES written on a column, so nothing keeps this one. Write FOREIGN KEY (${columns.join()}) REFERENCES ${reference.parent} (...).`;
      warnings.push({ span, text });
    }
    const key = parent?.table.keys.find(({ kind }) => kind === "primary")?.columns ?? [];
    return {
      ...reference,
      parent: nameAmong(catalog, parent?.schema ?? reference.schema, reference.parent),
      parentColumns: reference.parentColumns.length > 0 ? reference.parentColumns : key,
      ...((isIgnored || table.plainEngine || parent?.table.plainEngine) && {
        enforced: false,
        onDelete: "unstated",
        onUpdate: undefined,
      }),
    };
  });
  return groupsOf(linked, ({ parent, columns, parentColumns }) => `${parent} ${columns} ${parentColumns}`.toLowerCase())
    .map((group) => ruling(group, catalog.dialect, warnings))
    .map(({ schema: _, inline: __, ...reference }) => compact(reference));
}

export function finishTable(declared: SchemaTable, schema: string | undefined, catalog: SchemaCatalog): Finished {
  const { opaque = [], attached = [], exclusions = [], ...rest } = withTypes(declared, catalog);
  const { caseless: _, hadReferences: __, ...table } = rest;
  const name = nameAmong(catalog, schema, table.name);
  const hooks = attached.flatMap((each) => triggerOf(each, catalog));
  const triggers = hooks.filter((each) => "body" in each);
  const checks = table.checks.filter(({ idle }) => !idle);
  const guarded = [...table.keys.filter(({ kind }) => kind !== "index"), ...checks, ...exclusions].flatMap((each) =>
    columnsOf(each, table),
  );
  const failures = [...opaque, ...hooks.filter((each) => "message" in each)]
    .filter(({ column }) => column === undefined || guarded.some((each) => sameName(each, column)))
    .map(({ span, kind, message, mend, words }) => ({
      span,
      kind,
      message,
      mend,
      guard: compact({ table: name, words }),
    }));
  const warnings: Note[] = [];
  const entity = compact({
    ...{ ...table, name, checks, references: referencesOf(table, catalog, warnings) },
    keys: table.keys.filter(({ columns }) => columns.length > 0).map(({ standalone: _, ...key }) => key),
    exclusions: exclusions.length > 0 ? exclusions : undefined,
    triggers: triggers.length > 0 ? triggers : undefined,
  });
  return { entity: withListedValues(entity), failures, warnings };
}

/** A partition is no table of its own. What only it forbids is not simulated. */
export function partitionFailures({ table, partitionOf = "" }: CatalogEntry, catalog: SchemaCatalog): SchemaFailure[] {
  const parent = catalog.find({ name: partitionOf }).at(-1)?.table;
  const error = new SqlError("unsupported", "A key of one partition is not simulated.", "Put it on the parent.", 0);
  return table.keys
    .filter(
      ({ kind, columns }) => kind !== "index" && !parent?.keys.some((key) => key.columns.join() === columns.join()),
    )
    .map(({ span, columns }) => ({ ...failureAt(span, error), guard: { table: partitionOf, words: columns } }));
}
