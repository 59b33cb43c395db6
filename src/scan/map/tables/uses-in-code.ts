import { remembered } from "../../../model/collections.js";
import type { CodeUse } from "../../../model/scan.js";
import type { CallNode, ClassNode, CodeNode, EntryNode, MemberNode } from "../../code.js";
import type { Facts } from "../../facts/index.js";
import { type CodeRoutine, type Declared, type Owner, titleOf, type Unit } from "../../facts/program.js";
import { contains, everyNode, lastName, textOf } from "../../nodes.js";
import { Vocabulary } from "../../words.js";
import type { OrmModel } from "./models.js";
import { isSql, type SqlReader } from "./sql.js";
import { type CodeTables, columnKey, type TableUse } from "./table.js";
import { TypedWrites } from "./typed-writes.js";

const READS = new Vocabulary(
  "select query from join find get first last take filter all count exists exclude scalar aggregate inner left outer",
);
const WRITES = new Vocabulary("insert create save update upsert add bulk merge");
const REMOVES = new Vocabulary("delete remove destroy");
const MOST_READERS = 20;

function verbOf(name: string): "readers" | "writers" | "removers" | undefined {
  if (WRITES.isIn(name)) return "writers";
  if (REMOVES.starts(name)) return "removers";
  return READS.starts(name) ? "readers" : undefined;
}

function isNull(node: CodeNode | undefined): boolean {
  return node?.kind === "literal" && node.type === "nothing";
}

/** Goes through all code for what it does with tables. Where no class tells, columns go by name, which errs towards written. */
export class Mentions {
  /** By column key. */
  readonly readNames = new Map<string, CodeUse[]>();
  readonly writtenNames = new Set<string>();
  /** Those that are set to null, which is no write. */
  readonly clearedNames = new Set<string>();
  /** Strings that are one word, and so may name a table or a column to a query builder. */
  readonly quoted = new Set<string>();
  readonly typed: TypedWrites;
  private readonly models: Map<Declared, OrmModel>;
  private readonly definitions: ReadonlySet<CodeNode | undefined>;
  private readonly handled = new Set<CodeNode>();
  private mentioned = new Set<OrmModel>();
  private setsByName = false;
  private unit!: Unit;
  private within?: CodeRoutine;

  constructor(
    private readonly facts: Facts,
    private readonly tables: CodeTables,
    private readonly sql: SqlReader,
    models: readonly OrmModel[],
  ) {
    this.models = new Map(models.map((model) => [model.declared, model]));
    this.typed = new TypedWrites(facts, this.models);
    this.definitions = new Set(
      models.map(({ declared }) => (declared.kind === "variable" ? declared.values?.[0]?.node : undefined)),
    );
  }

  read(unit: Unit): void {
    [this.unit, this.mentioned, this.setsByName] = [unit, new Set(), false];
    everyNode(unit.body, (node) => this.visit(node));
    if (this.setsByName) for (const { table } of this.mentioned) table.hasLooseWrites = true;
    this.handled.clear();
    this.facts.values.forget();
  }

  private at(line: number): TableUse {
    return { file: this.unit.file, line, in: this.within ? titleOf(this.within) : "", routine: this.within };
  }

  private visit(node: CodeNode): boolean | undefined {
    if (node.kind === "literal" || node.kind === "operation") return this.text(node);
    if (node.kind === "function") {
      const [outer, routine] = [this.within, this.unit.symbols.get(node)];
      if (routine?.kind === "routine") this.within = routine;
      everyNode([...node.decorators, ...node.body], (inner) => this.visit(inner));
      this.within = outer;
      return false;
    }
    if (node.kind === "class") this.options(node);
    // A table's own definition names its columns, and writes none.
    if (this.definitions.has(node)) return false;
    if (node.kind === "call") this.call(node);
    if (node.kind === "assign") this.handled.add(node.target);
    if (this.handled.has(node)) return true;
    this.noteRead(node);
    if (this.models.size === 0) return true;
    if (node.kind === "assign") {
      if (node.target.kind === "member") this.assignment(node.target, node.value);
    } else if (node.kind === "make")
      this.entries(node.entries, !!this.modelOf(node), this.typed.classOf(node, this.unit));
    else if (node.kind === "member") {
      const model = this.modelOf(node.of);
      if (model) this.handled.add(node.of);
      // A column of the model itself, and not of a row, is part of a query.
      const column = model?.table.columns.get(columnKey(node.name));
      if (column) column.isSearched = true;
    }
    // Whatever is given the model itself may make rows of it.
    const model =
      node.kind === "name" || node.kind === "member" || node.kind === "make" ? this.modelOf(node) : undefined;
    if (model) model.table.mayGainRows = true;
    return true;
  }

  /** A serializer or a form makes rows of the model that its options name. */
  private options({ options = [] }: ClassNode): void {
    for (const { value } of options) {
      const { table } = this.modelOf(value) ?? {};
      if (table) table.mayGainRows = table.hasLooseWrites = true;
    }
  }

  /** `row.views` and `row["views"]`. */
  private noteRead(node: CodeNode): void {
    const key = node.kind === "index" && node.key?.kind === "literal" ? node.key : undefined;
    const name = node.kind === "member" ? node.name : key?.value;
    if (!name || !("line" in node)) return;
    if (key) this.handled.add(key);
    const readers = remembered(this.readNames, columnKey(name), () => []);
    if (readers.length < MOST_READERS) readers.push(this.at(node.line));
  }

  private text(node: CodeNode): boolean {
    const text = node.kind === "literal" || node.kind === "operation" ? textOf(node) : undefined;
    if (text === undefined || this.handled.has(node)) return true;
    let first: CodeNode | undefined = node;
    for (; first?.kind === "operation"; first = first.parts[0]) for (const part of first.parts) this.handled.add(part);
    if (isSql(text)) this.sql.read(text, this.at(first && "line" in first ? first.line : 1));
    else if (/^\w+$/.test(text)) this.quoted.add(columnKey(text));
    else
      for (const [, name = ""] of text.slice(0, 2000).matchAll(/\b(\w{1,64})["`]?\s?=/g))
        this.writtenNames.add(columnKey(name));
    return true;
  }

  private modelOf(node: CodeNode | undefined): OrmModel | undefined {
    if (node?.kind !== "name" && node?.kind !== "member" && node?.kind !== "make") return undefined;
    const { owner, places, type } = this.facts.values.of(node, this.unit);
    const declared = node.kind === "make" ? type?.owner : (owner ?? places[0]?.variable);
    const model = declared && this.models.get(declared);
    if (model) this.mentioned.add(model);
    return model;
  }

  private assignment({ of, name }: MemberNode, value: CodeNode | undefined): void {
    const owner = isNull(value) ? undefined : this.typed.classOf(of, this.unit);
    if (owner) this.typed.note(owner, name, value, this.unit);
    else this.namesGiven(value).add(columnKey(name));
  }

  /** `count: row.count` in anything but a row only shows the column. */
  private entries(entries: readonly EntryNode[], isRow: boolean, owner?: Owner): void {
    for (const { name, key, value } of entries) {
      if (owner && name) {
        this.typed.note(owner, name, value, this.unit);
        continue;
      }

      const set = columnKey(name ?? lastName(key));
      if (key && isNull(value)) this.handled.add(key);
      // A count that only ever starts at zero is not kept.
      if (value.kind === "literal" && value.value === "0") continue;
      const shows = (part: CodeNode): boolean => part.kind === "member" && columnKey(part.name) === set;
      const adds = value.kind === "operation" && (value.operator === "+" || value.operator === "-");
      if (isRow || adds || !contains(value, shows)) this.namesGiven(value).add(set);
    }
  }

  private namesGiven(value: CodeNode | undefined): Set<string> {
    return isNull(value) ? this.clearedNames : this.writtenNames;
  }

  private call(call: CallNode): void {
    const name = lastName(call);
    const on = call.callee.kind === "member" ? call.callee.of : undefined;
    const verb = verbOf(name);
    if (verb && on?.kind === "member" && /^prisma([A-Z]\w*)?$/.test(lastName(on.of))) {
      const table = this.tables.named(on.name);
      table[verb].push(this.at(call.line));
      table.mayGainRows = true;
      if (verb === "readers") this.sql.readWhole.add(table);
    }
    // Any client's `update({ data: { views } })` may write a table that SQL declares.
    everyNode(verb === "writers" ? call.args : [], (node) => {
      if (node.kind === "make")
        this.entries(node.entries, true, this.models.size ? this.typed.classOf(node, this.unit) : undefined);
      return node.kind === "make";
    });
    if (this.models.size === 0) return;
    this.typed.noteFilling(call, verb === "readers" || name === "Scan", this.unit);
    const made = this.modelOf(call.callee);
    this.entries(call.named, !!made || verb === "writers" || name === "values");
    this.setsByName ||= name === "setattr" || (name === "values" && call.named.some((entry) => entry.name === "..."));
    if (made) {
      made.table.writers.push(this.at(call.line));
      made.table.hasLooseWrites ||= call.args.length > 0 || call.named.some((entry) => entry.name === "...");
      this.handled.add(call.callee);
    }
    const subject = on?.kind === "member" && /^(objects|query)$/.test(on.name) ? on.of : on;
    const owned = this.modelOf(subject);
    if (owned && !verb) owned.table.mayGainRows = true;
    // After `Model(...)` or `Table(...)`, an argument only takes the result.
    const isNamedBefore =
      verb === "readers" &&
      !!on &&
      contains(on, (part) => part.kind === "call" && /^(Model|Table)$/.test(lastName(part)));
    if (verb) this.query(call, verb, [subject, ...(isNamedBefore ? [] : call.args.slice(0, 2))]);
  }

  private query(
    call: CallNode,
    verb: "readers" | "writers" | "removers",
    subjects: readonly (CodeNode | undefined)[],
  ): void {
    for (const node of subjects) {
      // Go hands over a row, or a list to fill.
      const type = node && this.unit.language.folderScoped ? this.facts.values.of(node, this.unit).type : undefined;
      const row = type?.owner ?? type?.args.at(-1)?.owner;
      const model = this.modelOf(node) ?? (row && this.models.get(row));
      if (!model || !node) continue;
      model.table[verb].push(this.at(call.line));
      if (node.kind !== "make") this.handled.add(node);
    }
  }
}
