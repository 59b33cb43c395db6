import type {
  Expr,
  Insert,
  OnConflict,
  Ordering,
  RowLock,
  Select,
  SelectItem,
  Statement,
  Update,
} from "../../../model/sql.js";
import type { Action, Step } from "../../../model/steps.js";
import { bare, column, compact, literal } from "../../../sql/build.js";
import { andAll } from "../../../sql/walk.js";
import { nameKey } from "../../names.js";
import type { Table } from "../schema.js";
import { ANY_ROW, equalities, NO_ROW, selectFrom } from "../statements.js";
import { emitFallible } from "./outcome.js";
import type { Reading } from "./reading.js";

/** What a step says of its statement, besides the table and the values. */
export interface Narrowing {
  readonly filter?: Expr;
  readonly orderBy?: readonly Ordering[];
  readonly lock?: RowLock;
  readonly onConflict?: OnConflict;
}

/** The row that a flow has in hand. Its SELECT grows, since only later sentences tell which columns matter. */
export class Row {
  /** The last UPDATE of it, which a following "save" belongs to. */
  updated?: { readonly step: Step; readonly statement: Update };
  /** The statement that read or inserted it, and what that returns. */
  private source?: { readonly step: Step; readonly statement: Select | Insert; readonly items: SelectItem[] };
  /** A sentence asked whether it exists. */
  sought = false;
  private presence?: Step;
  private isAskedFor = false;
  /** It is one of several that its key and a condition fit. */
  private isPicked = false;
  private readonly values = new Map<string, string>();

  constructor(
    private readonly reading: Reading,
    readonly table: Table,
    /** The values that pick it out. Empty for a row that was inserted, or read by other conditions. */
    readonly key: ReadonlyMap<string, Expr>,
  ) {
    this.take();
  }

  /** Makes it the latest row in hand. */
  take(): void {
    this.reading.focus.rows.delete(this.table);
    this.reading.focus.rows.set(this.table, this);
  }

  get loaded(): boolean {
    return this.source?.statement.kind === "select";
  }

  get inserted(): boolean {
    return this.source?.statement.kind === "insert";
  }

  get byPrimaryKey(): boolean {
    return this.table.key.every((name) => this.key.has(name));
  }

  get where(): Expr | undefined {
    return equalities(
      this.key.size > 0 && !this.isPicked
        ? this.key
        : new Map(this.table.key.map((name) => [name, this.keyValue(name)])),
    );
  }

  has(name: string): boolean {
    return this.values.has(name);
  }

  /** The first value that its statement lists. */
  listed(): Expr {
    return bare([...this.values.values()][0] ?? "rows");
  }

  keyValue(name = this.table.key[0] ?? "id"): Expr {
    return this.key.get(name) ?? this.value(name);
  }

  /** Emits a statement whose results are this row's. Values that it lists itself keep their names. */
  comesFrom(written: Select | Insert): void {
    const listed = written.kind === "select" ? written.items : written.returning;
    const items = listed.flatMap((item): SelectItem[] => {
      if (item.kind === "all") return [];
      const own = item.expr.kind === "column" || item.expr.kind === "call" ? item.expr.name : "value";
      const name = this.reading.bind(item.alias ?? own, `${this.table.singular}_${own}`);
      this.values.set(item.expr.kind === "column" ? this.table.learn(own) : name, name);
      return [name === own ? item : { ...item, alias: name }];
    });
    const statement: Statement = written.kind === "select" ? { ...written, items } : { ...written, returning: items };
    const action = { kind: "sql", statement } as const;
    const step = written.kind === "insert" ? emitFallible(this.reading, action, "insert") : this.reading.emit(action);
    this.source = { step, statement, items };
    if (written.kind === "select") this.reading.focus.found = () => this.found();
  }

  /** Reads the row. Unless a later sentence asks whether it was there, the request needs it to be. */
  load({ filter, orderBy = [], lock }: Narrowing = {}): void {
    const isPicked = (filter !== undefined || orderBy.length > 0) && !this.byPrimaryKey;
    const query = selectFrom(this.table, [], andAll([isPicked ? equalities(this.key) : this.where, filter]));
    this.isPicked = isPicked;
    this.comesFrom(compact({ ...query, orderBy, lock, limit: isPicked ? literal(1) : undefined }));
    this.expectPresent();
  }

  expectPresent(check?: Step): void {
    this.isAskedFor = check?.kind === "require";
    // After a write, a refusal that the text does not tell would leave work half done.
    this.presence =
      check ?? this.reading.emit(this.reading.hasWritten ? { kind: "pass" } : { kind: "require", condition: ANY_ROW });
  }

  /** Before an insert, "check whether it exists" was there to see that it does not. A bare lookup does not say. */
  expectAbsent(): void {
    const { presence, reading, table } = this;
    this.presence = undefined;
    if (!presence) return;
    const deed = `stop when it finds that the row of ${table.name} exists already`;
    const refusal: Action = this.isAskedFor
      ? { kind: "require", condition: NO_ROW }
      : reading.mayRefuse(NO_ROW, `refuses second ${table.singular}`, deed, presence.span);
    reading.revise(presence, [refusal]);
  }

  found(): Expr {
    if (!this.source) this.load();
    this.sought = true;
    if (this.presence) this.reading.revise(this.presence, []);
    this.presence = undefined;
    if (this.reading.counting === this.source?.step) return ANY_ROW;
    return { kind: "isNull", operand: this.returned("", literal(1), `${this.table.singular}_found`), negated: true };
  }

  value(name: string): Expr {
    if (!this.source) this.load();
    const qualified = `${this.table.singular}_${name}`;
    return this.returned(name, column(name), name === "id" ? qualified : name, qualified);
  }

  private returned(slot: string, expr: Expr, ...wishes: [string, ...string[]]): Expr {
    let name = this.values.get(slot);
    if (name === undefined) {
      name = this.reading.bind(...wishes);
      this.values.set(slot, name);
      this.source?.items.push({ kind: "value", expr, ...(name !== slot && { alias: name }) });
    }
    return bare(name);
  }
}

/** The name that the endpoint's path gives a table's key. */
export function pathParameterOf({ flow }: Reading, table: Table): string | undefined {
  return [...flow.name.matchAll(/([\w-]+)\/[:{<](\w+)/g)].find(
    ([, noun = ""]) => nameKey(noun) === nameKey(table.name),
  )?.[2];
}

/** The parameter that holds a table's key: the one that the endpoint's path gives it, if any. */
export function keyParameter(reading: Reading, table: Table, name: string): Expr {
  if (name.toLowerCase() !== "id") return reading.parameter(name);
  return reading.parameter(pathParameterOf(reading, table) ?? `${table.singular}_id`);
}

/** The row in hand, or else the one that a row in hand points at, or else the one that the request names. */
export function rowOf(reading: Reading, table: Table): Row {
  const held = reading.focus.rows.get(table);
  if (held) return held;
  const pointing = [...reading.focus.rows.values()].find((row) => row.loaded && row.table.referenceTo(table));
  const keyOf = (name: string): Expr =>
    pointing && table.key.length === 1
      ? pointing.value(pointing.table.referenceTo(table) ?? name)
      : keyParameter(reading, table, name);
  return new Row(reading, table, new Map(table.key.map((name) => [name, keyOf(name)])));
}

/** Takes the row of "the receiver's account" in hand. The first party that is named has the row that is there already. */
export function takeRowOf(reading: Reading, table: Table, party: string): void {
  const rows = reading.parties.get(table) ?? new Map<string, Row>();
  const ownKey = (): Map<string, Expr> =>
    new Map(table.key.map((name) => [name, reading.parameter(`${party}_${name}`)]));
  const row = rows.get(party) ?? (rows.size === 0 ? rowOf(reading, table) : new Row(reading, table, ownKey()));
  reading.parties.set(table, rows.set(party, row));
  row.take();
}
