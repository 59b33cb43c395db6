import type { External, Note, Resource } from "../../../model/design.js";
import { emptyEntity } from "../../../model/entity.js";
import type { Span } from "../../../model/source.js";
import type { Expr, Value } from "../../../model/sql.js";
import type { Action, Place, Step, Steps } from "../../../model/steps.js";
import type { EntityDraft, Part } from "../../draft.js";
import { type NameIndex, namedIn, nameKey, tableNameOf } from "../../names.js";
import type { Line } from "../../notations/blocks.js";
import type { Flow } from "../language/outline.js";
import { HeldRow } from "./row.js";
import { type KnownSchema, KnownTable } from "./schema.js";
import { StepWriter } from "./writer.js";

/** What all the flows of one document share. */
export interface DocumentFacts {
  readonly schema: KnownSchema;
  readonly resources: NameIndex<Part<Resource>>;
  /** The document's sentences that speak of uniqueness. */
  readonly onUniqueness: readonly Line[];
  /** The keys of the nouns that its endpoints and titles name. Only these may become tables by a mention. */
  readonly topics: ReadonlySet<string>;
}

/** One key of a cache or of a map in memory. */
export interface ResourceEntry {
  readonly resource: Part<Resource>;
  readonly place: Place;
  /** The table whose rows it copies. */
  readonly table?: KnownTable;
}

/** One flow while it is turned into steps, with the rows that it has in hand. Nothing counts until it is accepted. */
export class FlowBuilder extends StepWriter {
  /** The tables that it has used, by the key of their names. */
  readonly tables = new Map<string, KnownTable>();
  readonly resources = new Map<string, Part<Resource>>();
  readonly externals = new Map<string, Part<External>>();
  readonly assumptions: Note[] = [];
  /** The keys that sentences give to tables which have no full definition. */
  readonly keys: EntityDraft[] = [];
  /** The places of the steps that are written in SQL. */
  readonly literals = new Set<Span>();
  /** The places of the commands that stand under a title such as "Lua script:". */
  readonly scripted = new Set<Span>();
  /** The values to try for parameters that stand for conditions. */
  readonly choices = new Map<string, Value[]>();
  /** The rows that the text tells apart by a word, as "sender account" and "receiver account". */
  readonly parties = new Map<string, HeldRow>();
  /** The amount that a check compared each quantity with. That of "enough" is filled in when an amount is taken. */
  readonly checked = new Map<string, { amount?: Expr; settle?: (amount: Expr) => void }>();
  /** The values by which each table's rows were counted, which a row that is then added shares. */
  readonly scopes = new Map<KnownTable, ReadonlyMap<string, Expr>>();
  /** The first numbered placeholder that each column was tested against. */
  readonly placeholders = new Map<string, string>();
  /** The row in hand for each table, the latest last. */
  rows = new Map<KnownTable, HeldRow>();
  /** The next node is a branch, which may say what a check leads to. */
  beforeBranch = false;
  /** The check just made, while a branch may still take it over. */
  asked?: { readonly test: Expr; readonly step: Step };
  /** The last entry of a cache that was named, and what releases the last lock that was taken. */
  entry?: ResourceEntry;
  release?: Action;

  constructor(
    flow: Flow,
    readonly facts: DocumentFacts,
  ) {
    super(flow);
  }

  /** The steps that `read` emits, kept out of the current block. */
  nested(read: () => void): Steps {
    const { emitted, latest, rows } = this;
    Object.assign(this, { emitted: [], latest: { ...latest }, rows: new Map(rows) });
    read();
    const steps = this.emitted;
    Object.assign(this, { emitted, latest, rows });
    return steps;
  }

  table(name: string): KnownTable | undefined {
    return this.facts.schema.find(name) ?? this.tables.get(nameKey(name));
  }

  /** The table of that name, which is inferred if nothing defines it. */
  adopt(noun: string, asWritten = false): KnownTable {
    const entity = emptyEntity(asWritten ? noun : tableNameOf(noun), this.at.span);
    const table = this.table(noun) ?? new KnownTable({ ...entity, inferred: true });
    this.tables.set(nameKey(table.name), table);
    return table;
  }

  tablesIn(text: string): KnownTable[] {
    return namedIn(text, (name) => this.table(name));
  }

  resourceIn(text: string): Part<Resource> | undefined {
    return namedIn(text, (name) => this.facts.resources.get(name))[0];
  }

  /** The tables in hand, the latest first. */
  get recent(): KnownTable[] {
    return [...this.rows.keys()].reverse();
  }

  /** What the flow is about: the last collection in its endpoint's path, or the table that its name mentions. */
  get subject(): KnownTable | undefined {
    const { name, isBackground, queue } = this.flow;
    // Such work has the title of the request before it.
    if (isBackground && queue === undefined) return undefined;
    const collections = name.match(/(?<=\/)(?!status\b)[a-z][\w-]*s(?=\/|$|\s)/gi)?.reverse() ?? [];
    const known = this.tablesIn(collections.join(" / "))[0] ?? this.tablesIn(name)[0];
    return known ?? (collections[0] ? this.adopt(collections[0]) : undefined);
  }

  /** Makes a row the latest in hand. */
  hold(table: KnownTable, key: ReadonlyMap<string, Expr>, row = new HeldRow(this, table, key)): HeldRow {
    this.rows.delete(table);
    this.rows.set(table, row);
    return row;
  }

  /** The row in hand, or else the one that a row in hand points at, or else the one that the request names. */
  rowOf(table: KnownTable): HeldRow {
    const pointing = [...this.rows.values()].find((row) => row.loaded && row.table.referenceTo(table));
    const pointer = table.key.length === 1 ? pointing?.table.referenceTo(table) : undefined;
    const keyOf = (name: string): Expr => (pointer && pointing?.value(pointer)) || this.keyParameter(table, name);
    return this.rows.get(table) ?? this.hold(table, new Map(table.key.map((name) => [name, keyOf(name)])));
  }

  /** The name that the endpoint's path gives a table's key. */
  pathParameter(table: KnownTable): string | undefined {
    const parts = [...this.flow.name.matchAll(/([\w-]+)\/[:{<](\w+)/g)];
    return parts.find(([, noun = ""]) => nameKey(noun) === nameKey(table.name))?.[2];
  }

  keyParameter(table: KnownTable, name = "id"): Expr {
    return this.parameter(/^id$/i.test(name) ? (this.pathParameter(table) ?? `${table.singular}_id`) : name);
  }

  /** The value that a column is looked up by: the key of a row in hand that it points at, or a parameter. */
  valueFor(table: KnownTable, name: string): Expr {
    const parent = this.recent.find((other) => table.referenceTo(other) === name);
    if (parent) return this.rowOf(parent).keyValue();
    const owner = this.table(table.entity.references.find(({ columns }) => columns.join() === name)?.parent ?? "");
    return owner && this.pathParameter(owner) ? this.keyParameter(owner) : this.keyParameter(table, name);
  }
}
