import { type Column, type Entity, emptyEntity, type Key } from "../../../model/entity.js";
import type { Span } from "../../../model/source.js";
import type { SqlView } from "../../../sql/schema/index.js";
import { sameName } from "../../../sql/walk.js";
import { LIMITS } from "../../limits.js";
import { NameIndex, nameKey, spellingKey } from "../../names.js";
import { limitError } from "../../problems.js";
import { didYouMean } from "../../suggest.js";
import type { NameSite, Remarks } from "../remarks.js";

/** An entity while its uses are still adding to it. */
export class CatalogTable {
  readonly name: string;
  readonly columns: Column[];
  /** The keys that upserts rely on. */
  readonly upserts: Key[] = [];
  /** The keys that upserts with no target may rely on. */
  readonly guessedKeys: Key[] = [];
  /** The column lists of the inserts into it. */
  readonly inserts: (readonly string[])[] = [];
  /** Its integer key is left out by a loose insert. */
  generatesKey = false;
  private readonly index: NameIndex<Column>;

  constructor(
    readonly entity: Entity,
    private readonly remarks: Remarks,
  ) {
    this.name = entity.name;
    this.columns = [...entity.columns];
    this.index = NameIndex.of(entity.columns, spellingKey);
  }

  /** It may have columns that the design does not list. */
  get open(): boolean {
    return this.entity.inferred || this.entity.sketched === true;
  }

  get names(): string[] {
    return this.columns.map(({ name }) => name);
  }

  find(name: string): Column | undefined {
    return this.index.get(name);
  }

  /** The column's own spelling, adding it when it is missing. */
  ensure(name: string, span: Span): string {
    const known = this.find(name);
    if (known) return known.name;
    if (this.columns.length >= LIMITS.columns) throw limitError(span, LIMITS.columns, "columns in one table");
    const column: Column = { name, span, type: "", kind: "unknown", notNull: false };
    this.columns.push(column);
    this.index.add(name, column);
    return name;
  }

  /** The column's own spelling. One that is missing is added, unless that is an error at this site. */
  column(name: string, site: NameSite, otherMend = "Add it to the table's fields."): string {
    if (this.open || this.find(name)) return this.ensure(name, site.span);
    if (!site.lenient) {
      site.fail(`\`${this.name}\` has no column \`${name}\``, didYouMean(name, this.names) ?? otherMend);
      return name;
    }
    this.remarks.assume(site.span, `${this.name} has a column ${name}, which its definition does not show.`);
    return this.ensure(name, site.span);
  }
}

/** Every table of the design, declared or only used. */
export class Catalog {
  readonly tables: CatalogTable[] = [];
  private readonly index = new NameIndex<CatalogTable>(nameKey);

  constructor(
    entities: readonly Entity[],
    private readonly remarks: Remarks,
    readonly views = new NameIndex<SqlView>(),
  ) {
    for (const entity of entities) this.add(entity);
  }

  find(name: string): CatalogTable | undefined {
    // A table is named with its schema only where it has a namesake.
    const qualifier = /^[^.\s]+\.(?=[^.\s]+$)/.exec(name)?.[0];
    const found = this.index.get(name);
    if (!qualifier || sameName(found?.name, name)) return found;
    return this.index.get(name.slice(qualifier.length));
  }

  /** The table of that name, inferred when nothing declares it. */
  table(name: string, span: Span): CatalogTable {
    return this.find(name) ?? this.add({ ...emptyEntity(name, span), inferred: true });
  }

  /** As `table`. A foreign key names a schema only to tell its parent from a namesake. */
  parent(name: string, span: Span): CatalogTable {
    const isOther = /^\w+\.\w+$/.test(name) && !sameName(this.find(name)?.name, name);
    return isOther ? this.add({ ...emptyEntity(name, span), inferred: true }) : this.table(name, span);
  }

  readonly columnsOf = (name: string): string[] | undefined => this.find(name)?.names;

  private add(entity: Entity): CatalogTable {
    const table = new CatalogTable(entity, this.remarks);
    this.tables.push(table);
    this.index.add(table.name, table);
    return table;
  }
}
