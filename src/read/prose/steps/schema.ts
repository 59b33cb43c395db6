import { type Entity, primaryKeyOf, type ValueKind } from "../../../model/entity.js";
import { DEFAULT_STATUS_FIELD, USUAL_STATUS_FIELDS } from "../../../model/status-names.js";
import { NameIndex, namedIn, nameKey, spellingKey, wordsOf } from "../../names.js";
import { spaced } from "../language/phrases.js";
import { stemsOf, WORDS } from "../language/vocabulary.js";

const BOOKKEEPING = /(?:^|_)(?:id|status|state|version)$|_at$|[a-z](?:Id|At)$/;

export const isQuantityName = (name: string): boolean => WORDS.quantity.test(spaced(name));

/** A name in code is taken whole: `PAYMENT_FAILED` is not `FAILED`. */
function namesIn(text: string, index: NameIndex<string>): string[] {
  const words = text.replace(/\b[A-Za-z]+(?:_[A-Za-z]+)+\b/g, (code) => (index.get(code) ? code : ""));
  return namedIn(words, (name) => index.get(name));
}

/** A table as prose sees it. */
export class KnownTable {
  readonly name: string;
  /** "order" for `orders`. */
  readonly singular: string;
  readonly key: readonly string[];
  readonly stateField: string;
  /** The design does not list all of its columns and keys. */
  readonly open: boolean;
  readonly hasStates: boolean;
  private readonly columns = new NameIndex<string>(spellingKey);
  private readonly states = new NameIndex<string>(spellingKey);

  constructor(readonly entity: Entity) {
    const { name, columns, lifecycles } = entity;
    this.name = name;
    this.singular = [...wordsOf(name).slice(0, -1), nameKey(wordsOf(name).at(-1) ?? name)].join("_");
    this.open = entity.inferred || entity.sketched === true;
    for (const column of columns) this.learn(column.name);
    const primary = primaryKeyOf(entity);
    this.key = primary.length > 0 ? primary : [this.column("id") ?? this.column(`${this.singular}_id`) ?? "id"];
    const usual = USUAL_STATUS_FIELDS.map((field) => this.column(field)).find(Boolean);
    this.stateField = lifecycles[0]?.field ?? usual ?? DEFAULT_STATUS_FIELD;
    const allowed = columns.find((column) => column.name === this.stateField)?.allowed ?? [];
    const states = [...(lifecycles[0]?.states.map((each) => each.name) ?? []), ...allowed];
    for (const state of states) this.states.add(state, state);
    this.hasStates = states.length > 0;
  }

  /** The column by which a copy of the row can be told from a stale one. */
  get content(): string | undefined {
    const { columns, keys } = this.entity;
    const keyed = new Set(keys.flatMap((key) => key.columns));
    const plain = columns.filter(({ name }) => !keyed.has(name) && !BOOKKEEPING.test(name) && !isQuantityName(name));
    return (plain.find(({ kind }) => kind === "text") ?? plain[0])?.name;
  }

  /** Its one column that counts something and is no bound. */
  get quantity(): string | undefined {
    return this.onlyColumn((name) => isQuantityName(name) && !/capacity|total|max/i.test(name));
  }

  endsIn(word = ""): boolean {
    return nameKey(wordsOf(this.name).at(-1) ?? "") === nameKey(word);
  }

  learn(column: string): string {
    this.columns.add(column, column);
    return this.column(column) ?? column;
  }

  column(name: string): string | undefined {
    return this.columns.get(name);
  }

  /** The one column whose name passes the test. Of several, none is meant more than the others. */
  onlyColumn(test: (name: string) => boolean): string | undefined {
    const [name, ...others] = this.columns.names().filter(test);
    return others.length === 0 ? name : undefined;
  }

  kindOf(name: string): ValueKind | undefined {
    return this.entity.columns.find((column) => column.name === name)?.kind;
  }

  /** A number that may be added to, as a key may not. */
  holdsNumber(name: string): boolean {
    const isNumber = ["integer", "decimal"].includes(this.kindOf(name) ?? "") || isQuantityName(name);
    return isNumber && !/(?:^|_)id$|[a-z]Id$/.test(name);
  }

  /** The column that says whether a row is so: `is_active`, `active` or `active_at`. */
  flagNamed(word: string): string | undefined {
    return this.column(`is_${word}`) ?? this.column(word) ?? this.column(`${word}_at`);
  }

  columnsIn(text: string): string[] {
    return namesIn(text, this.columns);
  }

  /** Those that a text names in code, each by itself. */
  columnsInCode(text: string): string[] {
    return [...text.matchAll(/`(\w+)`/g)].flatMap(([, name = ""]) => this.column(name) ?? []);
  }

  statesIn(text: string): string[] {
    return namesIn(text, this.states);
  }

  /** The state that a verb leads to: "cancel" gives `cancelled`. */
  stateAfter(verb: string): string | undefined {
    return this.states.names().find((state) => stemsOf(state.toLowerCase(), /ied$|ed$/).includes(verb));
  }

  /** Its column that points at the other table. */
  referenceTo(other: KnownTable): string | undefined {
    if (other === this) return undefined;
    const reference = this.entity.references.find(({ parent }) => nameKey(parent) === nameKey(other.name));
    return reference?.columns[0] ?? this.column(`${other.singular}_id`);
  }
}

/** The tables that a document declares, and those that its flows have used so far. */
export class KnownSchema {
  private readonly index = new NameIndex<KnownTable>(nameKey);
  private readonly byColumn = new NameIndex<KnownTable[]>(spellingKey);

  constructor(entities: readonly Entity[]) {
    for (const entity of entities) this.add(new KnownTable(entity));
  }

  add(table: KnownTable): void {
    if (this.find(table.name)) return;
    this.index.add(table.name, table);
    for (const { name } of table.entity.columns) {
      this.byColumn.add(name, []);
      this.byColumn.get(name)?.push(table);
    }
  }

  find(name: string): KnownTable | undefined {
    return this.index.get(name);
  }

  tablesIn(text: string): KnownTable[] {
    return namedIn(text, (name) => this.find(name));
  }

  /** The one table that has a column which the text names. */
  ownerOfColumnIn(text: string): KnownTable | undefined {
    return namedIn(text, (name) => this.byColumn.get(name)).find((tables) => tables.length === 1)?.[0];
  }
}
