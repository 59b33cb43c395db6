import { type Column, emptyEntity } from "../../model/entity.js";
import type { Span } from "../../model/source.js";
import type { Dialect, Select } from "../../model/sql.js";
import type { RefusedText } from "../../model/unread-parts.js";
import { compact } from "../build.js";
import { attempt, SqlError } from "../error.js";
import type { QualifiedName } from "../parse/cursor.js";
import { sameName } from "../walk.js";
import { type Amendment, amend, mapConstraints } from "./alterations.js";
import {
  type DeclaredCheck,
  type DeclaredReference,
  failureAt,
  type Routine,
  type SchemaFailure,
  type SchemaTable,
} from "./parts.js";

/** What one statement does. */
export type SchemaCommand = (catalog: SchemaCatalog) => void;

/** Which of the texts that are applied something comes from. */
export interface Sourced {
  readonly script: number;
}

export interface CatalogEntry extends Sourced {
  /** In lower case. */
  schema: string;
  table: SchemaTable;
  /** A partition: its rows are its parent's. */
  partitionOf?: string;
  changes: number;
}

export interface EnumType {
  readonly name: string;
  readonly span: Span;
  readonly values: readonly string[];
}

/** Its checks are about a column named `value`. */
export interface SqlDomain extends Pick<SchemaTable, "opaque"> {
  readonly column: Column;
  readonly checks: readonly DeclaredCheck[];
}

export interface SqlView {
  readonly name: string;
  /** Absent where its rows cannot be worked out. */
  readonly query?: Select;
}

export const DEFAULT_SCHEMA = "public";

/** Each change costs as much as its table is large. */
const MOST_CHANGES = 2000;

/** The type that a column names, without its schema and quotes. */
export function typeName(type: string): string {
  return type.toLowerCase().replace(/^.*\.|["`]/g, "");
}

/** A database's definitions, as statements change them one after another. */
export class SchemaCatalog {
  script = 0;
  /** Where a name with no schema is made and first looked for. */
  schema = DEFAULT_SCHEMA;
  /** By their lower-case names. A document may show one table twice, and then both are kept. */
  readonly tables = new Map<string, CatalogEntry[]>();
  /** Every table that was made, in order. */
  readonly made = new Set<CatalogEntry>();
  /** Changes to tables that no statement has made. */
  pending: (Amendment & Sourced & { readonly target: QualifiedName })[] = [];
  readonly enums = new Map<string, EnumType & Sourced>();
  readonly domains = new Map<string, SqlDomain>();
  readonly routines = new Map<string, () => Routine | SqlError>();
  readonly views = new Map<string, SqlView & Sourced>();
  /** `index` names one that was dropped unseen, which is harmless if it is made later, as in a dump. */
  failures: (SchemaFailure & Sourced & { readonly index?: string })[] = [];
  readonly refused: (RefusedText & Sourced)[] = [];

  constructor(readonly dialect: Dialect) {}

  /** Every definition of the table, the newest last. A name with no schema also means the only table that has it. */
  find({ schema, name }: QualifiedName): CatalogEntry[] {
    const namesakes = this.tables.get(name.toLowerCase()) ?? [];
    const within = (wanted: string): CatalogEntry[] => namesakes.filter((entry) => sameName(entry.schema, wanted));
    const exact = within(schema ?? this.schema);
    if (exact.length > 0) return exact;
    if (schema === undefined) return within(within(DEFAULT_SCHEMA)[0]?.schema ?? namesakes[0]?.schema ?? "");
    // In MySQL the qualifier is the database, whose name the design need not have said.
    return this.dialect === "mysql" ? within(DEFAULT_SCHEMA) : [];
  }

  /** Only in the schema that the name says or implies. */
  has({ schema = this.schema, name }: QualifiedName): boolean {
    return this.find({ schema, name }).some((entry) => sameName(entry.schema, schema));
  }

  fail(span: Span, error: SqlError, table?: string): void {
    const guard = table === undefined ? undefined : { table };
    this.failures.push(compact({ ...failureAt(span, error), guard, script: this.script }));
  }

  refuse(text: RefusedText): void {
    this.refused.push({ ...text, script: this.script });
  }

  create(target: QualifiedName, base: Partial<SchemaTable>, definition: Amendment): CatalogEntry {
    const { name, schema = this.schema } = target;
    const restated = this.has(target) ? this.find({ schema, name }).at(-1) : undefined;
    let entry = restated?.script === this.script ? restated : undefined;
    if (!entry) {
      const table = { ...emptyEntity(name, definition.span), ...compact(base) };
      entry = { schema: schema.toLowerCase(), table, script: this.script, changes: 0 };
      this.made.add(entry);
      this.#file(entry);
    }
    this.#apply(entry, definition);
    // A document may show an index before its table. What a dump drops before it makes a table is gone already.
    const early = this.pending.filter(
      (each) => sameName(each.target.name, name) && this.find(each.target).includes(entry),
    );
    this.pending = this.pending.filter((each) => !early.includes(each));
    for (const amendment of early) if (!amendment.alter) this.#apply(entry, amendment);
    return entry;
  }

  amend(target: QualifiedName, amendment: Amendment): void {
    const entries = this.find(target);
    const newest = entries.at(-1);
    if (!newest) {
      if (!this.views.has(target.name.toLowerCase())) this.pending.push({ ...amendment, target, script: this.script });
      return;
    }
    this.#apply(newest, amendment);
    for (const entry of amendment.alter ? entries.slice(0, -1) : []) {
      attempt(() => {
        entry.table = amend(entry.table, { span: amendment.span, alter: amendment.alter }, this.dialect);
      });
    }
  }

  drop(target: QualifiedName): void {
    for (const entry of this.find(target)) {
      this.#unfile(entry);
      this.made.delete(entry);
    }
  }

  rename(target: QualifiedName, { name, schema }: QualifiedName): void {
    const entries = this.find(target);
    const into = schema?.toLowerCase() ?? entries[0]?.schema;
    this.mapReferencesTo(target, (reference) => ({ ...reference, parent: name, schema: into }));
    for (const entry of entries) {
      this.#unfile(entry);
      // MySQL renames the constraints that it named after the table.
      const old = entry.table.name;
      const follows = (given = ""): boolean =>
        this.dialect === "mysql" && [`${old}_ibfk_`, `${old}_chk_`].some((stem) => given.startsWith(stem));
      const table = mapConstraints(entry.table, (each) =>
        follows(each.name) ? { ...each, name: name + each.name?.slice(old.length) } : each,
      );
      entry.table = { ...table, name };
      entry.schema = into ?? entry.schema;
      this.#file(entry);
    }
  }

  parentOf({ schema, parent }: DeclaredReference): CatalogEntry | undefined {
    return this.find({ schema, name: parent }).at(-1);
  }

  /** Changes every foreign key that refers to the table. */
  mapReferencesTo(
    target: QualifiedName,
    change: (reference: DeclaredReference, child: CatalogEntry) => DeclaredReference | [],
  ): void {
    const parent = this.find(target).at(-1);
    const leadsThere = (each: DeclaredReference): boolean =>
      sameName(each.parent, target.name) && this.parentOf(each) === parent;
    for (const entry of this.made) {
      if (!entry.table.references.some(leadsThere)) continue;
      const references = entry.table.references.flatMap((each) => (leadsThere(each) ? change(each, entry) : each));
      entry.table = { ...entry.table, references };
    }
  }

  #apply(entry: CatalogEntry, amendment: Amendment): void {
    const error = attempt(() => {
      if (++entry.changes > MOST_CHANGES) {
        throw new SqlError(
          "unsupported",
          `A table is read with at most ${MOST_CHANGES} changes.`,
          "Include a dump.",
          0,
        );
      }
      // A foreign key stays with the table that it found when it was made.
      const references = amendment.references?.map((each) => {
        const parent = this.parentOf(each);
        const key = parent?.table.keys.find(({ kind }) => kind === "primary")?.columns ?? [];
        const parentColumns = each.parentColumns.length > 0 ? each.parentColumns : key;
        return compact({ ...each, schema: parent?.schema ?? each.schema, parentColumns });
      });
      entry.table = amend(entry.table, { ...amendment, references }, this.dialect);
    });
    if (error instanceof SqlError) this.fail(amendment.span, error, entry.table.name);
  }

  #file(entry: CatalogEntry): void {
    const key = entry.table.name.toLowerCase();
    this.tables.set(key, [...(this.tables.get(key) ?? []), entry]);
  }

  #unfile(entry: CatalogEntry): void {
    const key = entry.table.name.toLowerCase();
    this.tables.set(key, this.tables.get(key)?.filter((other) => other !== entry) ?? []);
  }
}
