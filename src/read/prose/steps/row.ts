import type { Expr, Insert, OnConflict, Select, SelectItem, Update } from "../../../model/sql.js";
import type { Action, Step } from "../../../model/steps.js";
import { bare, column, compact, literal } from "../../../sql/build.js";
import { selectFrom } from "../../../sql/compose.js";
import { andAll } from "../../../sql/walk.js";
import type { KnownTable } from "./schema.js";
import { ANY_ROW, equalities, NO_ROW } from "./statements.js";
import type { StepWriter } from "./writer.js";

/** What a step says of its statement, besides the table and the values. */
export interface Narrowing extends Partial<Pick<Select, "orderBy" | "lock">> {
  readonly filter?: Expr;
  readonly onConflict?: OnConflict;
}

/** The table that a step acts on, with the words that name it. */
export interface RowTarget extends Narrowing {
  readonly table: KnownTable;
  readonly text: string;
}

/** The row that a flow has in hand. Its SELECT grows, since only later sentences tell which columns matter. */
export class HeldRow {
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
    private readonly writer: StepWriter,
    readonly table: KnownTable,
    /** The values that pick it out. Empty for a row that was inserted, or read by other conditions. */
    readonly key: ReadonlyMap<string, Expr>,
  ) {}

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
    const isByKey = this.key.size > 0 && !this.isPicked;
    return equalities(isByKey ? this.key : new Map(this.table.key.map((name) => [name, this.keyValue(name)])));
  }

  /** The name of the first value that its statement lists. */
  get firstName(): string | undefined {
    return [...this.values.values()][0];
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
      const name = this.writer.bind(item.alias ?? own, `${this.table.singular}_${own}`);
      this.values.set(item.expr.kind === "column" ? this.table.learn(own) : name, name);
      return [name === own ? item : { ...item, alias: name }];
    });
    const statement = written.kind === "select" ? { ...written, items } : { ...written, returning: items };
    const action = { kind: "sql", statement } as const;
    const step = written.kind === "insert" ? this.writer.emitFallible(action, "insert") : this.writer.emit(action);
    this.source = { step, statement, items };
    if (written.kind === "select") this.writer.latest.found = () => this.found();
  }

  /** Reads the row. Unless a later sentence asks whether it was there, the request needs it to be. */
  load({ filter, orderBy = [], lock }: Narrowing = {}): void {
    const isPicked = (filter !== undefined || orderBy.length > 0) && !this.byPrimaryKey;
    const query = selectFrom(this.table.name, [], andAll([isPicked ? equalities(this.key) : this.where, filter]));
    this.isPicked = isPicked;
    this.comesFrom(compact({ ...query, orderBy, lock, limit: isPicked ? literal(1) : undefined }));
    this.expectPresent();
  }

  expectPresent(check?: Step): void {
    this.isAskedFor = check?.kind === "require";
    // After a write, a refusal that the text does not tell would leave work half done.
    this.presence =
      check ?? this.writer.emit(this.writer.hasWritten ? { kind: "pass" } : { kind: "require", condition: ANY_ROW });
  }

  /** Before an insert, "check whether it exists" was there to see that it does not. A bare lookup does not say. */
  expectAbsent(): void {
    const { presence, writer, table } = this;
    this.presence = undefined;
    if (!presence) return;
    const deed = `stop when it finds that the row of ${table.name} exists already`;
    const refusal: Action = this.isAskedFor
      ? { kind: "require", condition: NO_ROW }
      : writer.mayRefuse(NO_ROW, `refuses second ${table.singular}`, deed, presence.span);
    writer.revise(presence, [refusal]);
  }

  found(): Expr {
    if (!this.source) this.load();
    this.sought = true;
    if (this.presence) this.writer.revise(this.presence, []);
    this.presence = undefined;
    if (this.writer.counting === this.source?.step) return ANY_ROW;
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
      name = this.writer.bind(...wishes);
      this.values.set(slot, name);
      this.source?.items.push({ kind: "value", expr, ...(name !== slot && { alias: name }) });
    }
    return bare(name);
  }
}
