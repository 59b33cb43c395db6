import type { External, Note, Resource } from "../../../model/design.js";
import type { Span } from "../../../model/source.js";
import type { Expr, Value } from "../../../model/sql.js";
import { type Action, type Place, replaceSteps, type Step, type Steps } from "../../../model/steps.js";
import { bare } from "../../../sql/build.js";
import type { EntityDraft, Part, UnstatedDraft } from "../../draft.js";
import { NameIndex, nameKey, spellingKey, wordsOf } from "../../names.js";
import type { Line } from "../../notations/lines.js";
import { namedIn } from "../../notations/mentions.js";
import type { Flow } from "../outline.js";
import type { Schema, Table } from "../schema.js";
import type { Row } from "./row.js";

/** What all the flows of one document share. */
export interface Setting {
  readonly schema: Schema;
  readonly resources: NameIndex<Part<Resource>>;
  /** The document's sentences that speak of uniqueness. */
  readonly onUniqueness: readonly Line[];
  /** The keys of the nouns that its endpoints and titles name. Only these may become tables by a mention. */
  readonly topics: ReadonlySet<string>;
}

/** One key of a cache or of a map in memory. */
export interface Entry {
  readonly resource: Part<Resource>;
  readonly place: Place;
  /** The table whose rows it copies. */
  readonly table?: Table;
}

export interface Computed {
  readonly name: string;
  /** The column that it starts from. */
  readonly column: string;
  readonly value: Expr;
}

/** What the steps so far have looked at. Each arm of a branch starts from a copy. */
interface Focus {
  /** The row in hand for each table, the latest last. */
  rows: Map<Table, Row>;
  /** Whether the last lookup found something. */
  found?: () => Expr;
  /** Whether the last call, lock or write worked. */
  worked?: () => Expr;
  /** The words of that step. */
  attempted?: string;
  /** The last check, which "otherwise" and "if not" are about. */
  question?: Expr;
  /** What holds since a branch for the opposite has ended the flow. */
  given?: Expr;
  /** Says that the flow looks at the last write's row count itself. */
  counted?: () => void;
  /** The last entry of a cache that was named, and the last value that was read from a resource. */
  entry?: Entry;
  value?: Expr;
  /** What the last command of Redis answered. */
  answer?: () => Expr;
  /** What the last step counted or summed. */
  count?: Expr;
  /** The last value that was worked out from a column of a row in hand. */
  computed?: Computed;
  inTransaction: boolean;
  /** A transaction has ended, and nothing has been sent to the database since. */
  isClosed?: boolean;
}

/** One flow while it is being turned into steps. Nothing in it counts until the flow is accepted. */
export class Reading {
  /** The tables that it has used, by the key of their names. */
  readonly tables = new Map<string, Table>();
  readonly resources = new Map<string, Part<Resource>>();
  readonly externals = new Map<string, Part<External>>();
  readonly assumptions: Note[] = [];
  /** What the text leaves open, by name. */
  readonly silences = new Map<string, UnstatedDraft>();
  /** The keys that sentences give to tables which have no full definition. */
  readonly keys: EntityDraft[] = [];
  /** The places of the steps that are written in SQL. */
  readonly literals = new Set<Span>();
  /** The values to try for parameters that stand for conditions. */
  readonly choices = new Map<string, Value[]>();
  /** The rows that the text tells apart by a word, as "sender account" and "receiver account". */
  readonly parties = new Map<Table, Map<string, Row>>();
  /** The amount that a check compared each quantity with, and how to change it once the amount taken is known. */
  readonly checked = new Map<string, { amount?: Expr; settle?: (amount: Expr) => void }>();
  /** The values by which each table's rows were counted, which a row that is then added shares. */
  readonly scopes = new Map<Table, ReadonlyMap<string, Expr>>();
  focus: Focus = { rows: new Map(), inTransaction: false };
  /** A row has been changed outside any transaction that the steps so far have opened. */
  hasWritten = false;
  /** The step stays inside a service, so it makes no table known. */
  isInward = false;
  /** The next node is a branch, which may say what a check leads to. */
  beforeBranch = false;
  /** The check just made, while a branch may still take it over. */
  asked?: { readonly test: Expr; readonly step: Step };
  /** The step whose row count `rows` holds. */
  counting?: Step;
  /** The numbered placeholders that each name has been given to. */
  readonly placeholders = new Map<string, string[]>();
  /** The last lock that was taken. */
  held?: Place;
  /** The key of Redis that a command has last taken as one. */
  claimed?: Expr;
  span: Span;
  prose = "";
  private block: Step[] = [];
  private readonly revisions = new Map<Step, Steps>();
  private readonly taken = new Set<string>(["rows"]);
  private readonly bound = new NameIndex<string>(spellingKey);

  constructor(
    readonly flow: Flow,
    readonly setting: Setting,
  ) {
    this.span = flow.span;
  }

  step(action: Action): Step {
    return { ...action, span: this.span, prose: this.prose };
  }

  emit(action: Action): Step {
    const step = this.step(action);
    this.block.push(step);
    if (action.kind === "sql") Object.assign(this.focus, { isClosed: false, answer: undefined });
    if (action.kind === "call") this.focus.answer = undefined;
    if (action.kind === "sql" || action.kind === "set") this.counting = step;
    this.hasWritten ||= action.kind === "sql" && action.statement.kind !== "select" && !this.focus.inTransaction;
    return step;
  }

  /** A check: `test` is what was asked, and `required` what must hold for the flow to go on. */
  ask(test: Expr, required: Expr): Step {
    const step = this.emit({ kind: "require", condition: required });
    this.focus.question = test;
    this.asked = this.beforeBranch ? { test, step } : undefined;
    return step;
  }

  /** The steps of the current block so far. */
  get emitted(): Steps {
    return this.block;
  }

  append(steps: Steps): void {
    this.block.push(...steps);
  }

  /** A later sentence can change what an earlier one meant. */
  revise(step: Step, actions: readonly Action[]): void {
    this.revisions.set(
      step,
      actions.map((action) => ({ span: step.span, prose: step.prose, ...action })),
    );
  }

  /** Notes the question whether this flow does `deed`, which starts with its verb. Gives the test of the answer. */
  leaveOpen(topic: string, deed: string, span = this.span): Expr {
    const subject = this.flow.name;
    const name = wordsOf(`${subject} ${topic}`)
      .join("_")
      .replace(/^(?=\d)/, "flow_");
    const answers = { ifYes: `${subject} ${deed.replace(" ", "s ")}.`, ifNo: `${subject} does not ${deed}.` };
    if (!this.silences.has(name)) this.silences.set(name, { name, span, ask: `Does ${subject} ${deed}?`, ...answers });
    return bare(name);
  }

  /** A refusal that is made only if the author says that there is one. */
  mayRefuse(unless: Expr, topic: string, deed: string, span = this.span): Action {
    const body = [{ kind: "require", condition: unless, span } as const];
    return { kind: "if", condition: this.leaveOpen(topic, deed, span), body, otherwise: [] };
  }

  assume(text: string): void {
    this.assumptions.push({ span: this.span, text });
  }

  /** The steps that `read` emits, kept out of the current block. */
  nested(read: () => void): Steps {
    const { block, focus } = this;
    this.block = [];
    this.focus = { ...focus, rows: new Map(focus.rows) };
    read();
    const steps = this.block;
    [this.block, this.focus] = [block, focus];
    return steps;
  }

  /** Keeps what `read` emits only if it says that it understood. */
  attempt(read: () => boolean): boolean {
    const { focus, block } = this;
    const { length } = block;
    this.focus = { ...focus, rows: new Map(focus.rows) };
    if (read()) return true;
    block.length = length;
    this.focus = focus;
    return false;
  }

  revised(steps: Steps): Steps {
    return replaceSteps(steps, (step) => this.revisions.get(step));
  }

  /** A name for a value that a step binds: the first of the wishes that is free. */
  bind(...wishes: readonly [string, ...string[]]): string {
    let name = wishes.find((wish) => !this.taken.has(spellingKey(wish)));
    for (let count = 2; name === undefined; count++) {
      if (!this.taken.has(spellingKey(`${wishes[0]}${count}`))) name = `${wishes[0]}_${count}`;
    }
    this.taken.add(spellingKey(name));
    this.bound.add(name, name);
    return name;
  }

  boundAs(name: string): string | undefined {
    return this.bound.get(name);
  }

  /** A value that the request brings. It never takes the name of a value that was read. */
  parameter(wish: string): Expr {
    const name = this.boundAs(wish) || wish === "rows" ? `new_${wish}` : wish;
    this.taken.add(spellingKey(name));
    return { kind: "variable", name };
  }

  table(name: string): Table | undefined {
    return this.setting.schema.find(name) ?? this.tables.get(nameKey(name));
  }

  tablesIn(text: string): Table[] {
    return namedIn(text, (name) => this.table(name));
  }

  resourceIn(text: string): Part<Resource> | undefined {
    return namedIn(text, (name) => this.setting.resources.get(name))[0];
  }

  /** After a look in a cache, "the status" is that of the entry, which has no fields here. */
  get holdsOnlyEntry(): boolean {
    return this.focus.entry !== undefined && this.focus.rows.size === 0;
  }

  /** The tables in hand, the latest first. */
  get recent(): Table[] {
    return [...this.focus.rows.keys()].reverse();
  }
}
