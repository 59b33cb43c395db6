import { type Entity, emptyEntity, primaryKeyOf, type ValueKind } from "../../model/entity.js";
import type { Span } from "../../model/source.js";
import { NameIndex, nameKey, spellingKey, tableNameOf, wordsOf } from "../names.js";
import { namedIn } from "../notations/mentions.js";
import { stemsOf, WORDS } from "./language/vocabulary.js";

const BOOKKEEPING = /(?:^|_)(?:id|status|state|version)$|_at$|[a-z](?:Id|At)$/;

/** A table as prose sees it. */
export class Table {
  readonly name: string;
  /** "order" for `orders`. */
  readonly singular: string;
  readonly key: readonly string[];
  readonly stateField: string;
  private readonly columns: NameIndex<string>;
  private readonly states = new NameIndex<string>(spellingKey);

  constructor(readonly entity: Entity) {
    const { name, columns, lifecycles } = entity;
    this.name = name;
    this.singular = [...wordsOf(name).slice(0, -1), nameKey(wordsOf(name).at(-1) ?? name)].join("_");
    this.columns = new NameIndex(spellingKey);
    for (const column of columns) this.learn(column.name);
    const primary = primaryKeyOf(entity);
    this.key = primary.length > 0 ? primary : [this.column("id") ?? this.column(`${this.singular}_id`) ?? "id"];
    this.stateField = lifecycles[0]?.field ?? this.column("status") ?? this.column("state") ?? "status";
    const allowed = columns.find((column) => column.name === this.stateField)?.allowed ?? [];
    for (const state of [...(lifecycles[0]?.states.map((each) => each.name) ?? []), ...allowed])
      this.states.add(state, state);
  }

  /** The design does not list all of its columns and keys. */
  get open(): boolean {
    return this.entity.inferred || this.entity.sketched === true;
  }

  /** The column by which a copy of the row can be told from a stale one. */
  get content(): string | undefined {
    const { columns, keys } = this.entity;
    const keyed = new Set(keys.flatMap((key) => key.columns));
    const plain = columns.filter(({ name }) => !keyed.has(name) && !BOOKKEEPING.test(name) && !isQuantityName(name));
    return (plain.find(({ kind }) => kind === "text") ?? plain[0])?.name;
  }

  get hasStates(): boolean {
    return this.states.names().length > 0;
  }

  endsIn(word: string): boolean {
    return nameKey(wordsOf(this.name).at(-1) ?? "") === nameKey(word);
  }

  learn(column: string): string {
    this.columns.add(column, column);
    return this.column(column) ?? column;
  }

  column(name: string): string | undefined {
    return this.columns.get(name);
  }

  kindOf(name: string): ValueKind | undefined {
    return this.entity.columns.find((column) => column.name === name)?.kind;
  }

  /** A number that may be added to, as a key may not. */
  holdsNumber(name: string): boolean {
    const kind = this.kindOf(name);
    return (kind === "integer" || kind === "decimal") && !/(?:^|_)id$|[a-z]Id$/.test(name);
  }

  /** The column that says when a row expires. */
  deadline(): string | undefined {
    return this.columns.names().find((name) => /expir|valid_?until/i.test(name));
  }

  /** The column that says whether a row is so: `is_active`, `active` or `active_at`. */
  flagNamed(word: string): string | undefined {
    return this.column(`is_${word}`) ?? this.column(word) ?? this.column(`${word}_at`);
  }

  columnsIn(text: string): string[] {
    const words = wordsOf(text);
    const exact = namedIn(text.replace(/(?<=[a-z])(?=Id\b)/g, "_"), (name) => this.column(name));
    if (exact.length > 0) return exact;
    // "stock" is `stock_quantity` when no other column has that word.
    const partly = this.columns
      .names()
      .filter(
        (name) => !BOOKKEEPING.test(name) && wordsOf(name).some((word) => words.includes(word) && isQuantityName(word)),
      );
    return partly.length === 1 ? partly : [];
  }

  /** Those that a text names in code, each by itself. */
  columnsInCode(text: string): string[] {
    return [...text.matchAll(/`(\w+)`/g)].flatMap(([, name = ""]) => this.column(name) ?? []);
  }

  /** The first of its columns that counts something. */
  quantity(): string | undefined {
    return this.columns.names().find(isQuantityName);
  }

  statesIn(text: string): string[] {
    return namedIn(text, (name) => this.states.get(name));
  }

  /** The first state that a phrase names. A name in code is taken whole: `PAYMENT_FAILED` is not `FAILED`. */
  stateNamedBy(phrase: string): string | undefined {
    const code = /^[`"']?(\w+_\w+)[`"']?$/.exec(phrase.trim())?.[1];
    return code ? this.states.get(code) : this.statesIn(phrase)[0];
  }

  /** The state that a verb leads to: "cancel" gives `cancelled`. */
  stateAfter(verb: string): string | undefined {
    return this.states.names().find((state) => stemsOf(state.toLowerCase(), /ied$|ed$/).includes(verb));
  }

  /** Its column that points at the other table. */
  referenceTo(other: Table): string | undefined {
    const reference = this.entity.references.find(({ parent }) => nameKey(parent) === nameKey(other.name));
    return reference?.columns[0] ?? (other === this ? undefined : this.column(`${other.singular}_id`));
  }
}

export function isQuantityName(name: string): boolean {
  return WORDS.quantity.test(wordsOf(name).join(" "));
}

/** The tables that a document declares, and those that its flows have used so far. */
export class Schema {
  private readonly index = new NameIndex<Table>(nameKey);
  private readonly stateful: Table[] = [];
  private readonly byColumn = new NameIndex<Table[]>(spellingKey);

  private readonly byLastWord = new NameIndex<Table[]>(nameKey);

  constructor(entities: readonly Entity[]) {
    for (const entity of entities) this.add(new Table(entity));
  }

  add(table: Table): void {
    if (this.find(table.name)) return;
    this.index.add(table.name, table);
    const last = wordsOf(table.name).at(-1) ?? "";
    this.byLastWord.add(last, []);
    this.byLastWord.get(last)?.push(table);
    if (table.entity.lifecycles.length > 0 || table.entity.columns.some(({ allowed }) => allowed))
      this.stateful.push(table);
    for (const { name } of table.entity.columns) {
      this.byColumn.add(name, []);
      this.byColumn.get(name)?.push(table);
    }
  }

  find(name: string): Table | undefined {
    return this.index.get(name);
  }

  tablesIn(text: string): Table[] {
    return namedIn(text, (name) => this.find(name));
  }

  /** "The ledger" is `order_ledger`, when no other table's name ends so. */
  endingIn(word: string): Table | undefined {
    const [table, ...others] = this.byLastWord.get(word) ?? [];
    return others.length === 0 && (!WORDS.stateless.test(word) || table?.entity.inferred) ? table : undefined;
  }

  hasColumn(name: string): boolean {
    return this.byColumn.get(name) !== undefined;
  }

  /** The one table that has a column which the text names. */
  ownerOfColumnIn(text: string): Table | undefined {
    return namedIn(text, (name) => this.byColumn.get(name)).find((tables) => tables.length === 1)?.[0];
  }

  /** The tables that declare a column which the text names beyond doubt: in code, or by several words. */
  ownersOfColumnIn(text: string): { name: string; owners: readonly Table[] } | undefined {
    const coded = [...text.matchAll(/`(?:\w+\.)?(\w+)`/g)].map(([, name = ""]) => name);
    const spelled = namedIn(text, (name) => (name.includes("_") && this.hasColumn(name) ? name : undefined));
    const name = [...coded, ...spelled].find((each) => this.hasColumn(each) && !this.find(each));
    return name === undefined ? undefined : { name, owners: this.byColumn.get(name) ?? [] };
  }

  ownerOfStateIn(text: string): Table | undefined {
    return this.stateful.find((table) => table.statesIn(text).length > 0);
  }
}

export function inferredTable(noun: string, span: Span, asWritten = false): Table {
  return new Table({ ...emptyEntity(asWritten ? noun : tableNameOf(noun), span), inferred: true });
}
