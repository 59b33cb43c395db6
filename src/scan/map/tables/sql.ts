import type { CodeUse } from "../../../model/scan.js";
import { type Token, tokenize } from "../../../sql/parse/lexer.js";
import { splitItems, splitStatements } from "../../../sql/schema/split.js";
import { type CodeTable, type CodeTables, columnKey } from "./table.js";

/** Prose seldom has both a statement's first word and what must follow it. */
const STATEMENT =
  /^[\s(]*(?:--[^\n]*\n\s*)*(?:select\s[\s\S]{0,4000}?\sfrom\s|with\s+(?:recursive\s+)?\w+[^;]{0,200}?\sas\s*\(|(?:insert|replace|merge)\s+(?:or\s+\w+\s+|ignore\s+)?into\s|update\s+\S+\s+(?:\w+\s+){0,2}set\s|delete\s+from\s|(?:create|alter|drop)\s+(?:\w+\s+){0,3}(?:table|view|trigger)\s|(?:begin|pragma)\b[^;]{0,80};)/i;
const NOT_COLUMNS = /^(primary|unique|constraint|foreign|check|key|index|exclude|like|fulltext)$/;
const FILLED =
  /^(primary|serial|bigserial|generated|as|auto_increment|autoincrement|identity|now|current_\w+|\w*uuid\w*|datetime|strftime|unixepoch|nextval)$/;
const FILLER = /^(if|not|exists|only|column)$/;
const NOT_TABLES = /^(select|set|lateral|values|unnest|the|a|an|your|this|of|on|skip|nowait|excluded)$/;

export function isSql(text: string): boolean {
  return STATEMENT.test(text) && !/^\s*[A-Z][a-z]+ [a-z]/.test(text);
}

function opensWrite(keys: readonly string[], at: number): boolean {
  if (keys[at] === "update") return !/^(do|for|key|on|after|before|or)$/.test(keys[at - 1] ?? "");
  return keys[at] === "into" || (keys[at] === "copy" && at === 0);
}

function selectsAll(keys: readonly string[]): boolean {
  return keys[1] === "*" || (keys[2] === "." && keys[3] === "*");
}

function opensSource(keys: readonly string[], at: number): boolean {
  return (keys[at] === "from" || keys[at] === "join") && keys[at - 1] !== "distinct" && keys[at - 3] !== "extract";
}

/** The columns that `(a, b) VALUES (?, 0)` only starts at zero. */
function zeroedBy(tokens: readonly Token[]): string[] {
  const at = tokens.findIndex(({ key }) => key === "values");
  if (tokens[0]?.key !== "(" || at < 0 || tokens.some(({ key }) => key === "update")) return [];
  const values = splitItems(tokens.slice(at + 2), true);
  return splitItems(tokens.slice(1, at), true).flatMap(([name], index) =>
    name && values[index]?.length === 1 && values[index][0]?.value === "0" ? [columnKey(name.value)] : [],
  );
}

/** Notes what SQL does to tables. It reads names and no grammar, since it meets every dialect, and parts of statements. */
export class SqlReader {
  /** A statement puts rows into a table whose name is not known. */
  writesUnnamed = false;
  readonly readWhole = new Set<CodeTable>();
  private readonly selected: {
    readonly tables: readonly CodeTable[];
    readonly words: ReadonlySet<string>;
    readonly at: CodeUse;
    readonly searched: ReadonlySet<string>;
    readonly isWhole: boolean;
  }[] = [];
  private readonly set: { readonly table: CodeTable; readonly words: readonly string[]; readonly at: CodeUse }[] = [];

  constructor(private readonly tables: CodeTables) {}

  read(text: string, start: CodeUse): void {
    let [offset, line] = [0, start.line];
    const placeOf = (token: Token | undefined): CodeUse => {
      const to = token?.start ?? offset;
      if (to < offset) [offset, line] = [0, start.line];
      for (; offset < to; offset++) if (text[offset] === "\n") line++;
      return { ...start, line };
    };
    // A migration's way back drops what it has just made.
    const forwards = text.split(/^--\s*(?:\+goose Down|\+migrate Down|migrate:down)/m)[0] ?? "";
    for (const statement of splitStatements(tokenize(forwards.replaceAll("{}", "$0"))))
      this.statement(statement, placeOf);
  }

  /** Columns may be declared after the statements that use them. */
  finish(): void {
    for (const { table, words, at } of this.set) {
      for (const word of new Set(words)) table.columns.get(word)?.writers.push(at);
    }
    for (const { tables, words, searched, at, isWhole } of this.selected) {
      for (const { columns } of tables) for (const [key, column] of columns) column.isSearched ||= searched.has(key);
      for (const table of isWhole ? tables : []) this.readWhole.add(table);
      for (const { columns } of tables) for (const word of words) columns.get(word)?.readers.push(at);
    }
  }

  /** The table that is named from here on, and where its name ends. */
  private tableAt(tokens: readonly Token[], from: number): [CodeTable | undefined, number] {
    let at = from;
    while (FILLER.test(tokens[at]?.key ?? "")) at++;
    while (tokens[at + 1]?.key === ".") at += 2;
    const token = tokens[at];
    const isName =
      (token?.kind === "quoted" || (token?.kind === "word" && !NOT_TABLES.test(token.key))) &&
      !token.value.includes("$");
    return [isName ? this.tables.named(token.value) : undefined, at + 1];
  }

  private statement(tokens: readonly Token[], placeOf: (token: Token | undefined) => CodeUse): void {
    const keys = tokens.map(({ key }) => key);
    const words = (): string[] =>
      tokens.filter(({ kind }) => kind === "word" || kind === "quoted").map(({ value }) => columnKey(value));
    const local = new Set(keys.filter((_, at) => keys[at + 1] === "as" && keys[at + 2] === "("));
    const read: CodeTable[] = [];
    for (const [at, key] of keys.entries()) {
      const before = keys[at - 1];
      if (key === "table" || key === "view") this.definition(tokens, at, placeOf);
      else if (opensWrite(keys, at)) this.write(tokens, at, placeOf(tokens[at]), words());
      else if (opensSource(keys, at) && !local.has(keys[at + 1] || "?")) {
        const [table, end] = this.tableAt(tokens, at + 1);
        if (!table || keys[end] === "(") continue;
        table[before === "delete" ? "removers" : "readers"].push(placeOf(tokens[at]));
        if (before !== "delete") read.push(table);
      }
    }
    if (read.length && (keys[0] === "select" || keys[0] === "with")) {
      const conditions = keys.includes("where") ? tokens.slice(keys.indexOf("where")) : [];
      const searched = new Set(conditions.map(({ value }) => columnKey(value)));
      this.selected.push({
        tables: read,
        searched,
        words: new Set(words()),
        at: placeOf(tokens[0]),
        isWhole: selectsAll(keys),
      });
    }
  }

  private write(tokens: readonly Token[], at: number, place: CodeUse, words: readonly string[]): void {
    const [table, end] = this.tableAt(tokens, at + 1);
    const isInsert = tokens[at]?.key !== "update";
    if (!table) {
      this.writesUnnamed ||= isInsert;
      return;
    }
    table.writers.push(place);
    const rest = tokens.slice(end);
    const zeroed = isInsert ? zeroedBy(rest) : [];
    this.set.push({ table, at: place, words: words.filter((word) => !zeroed.includes(word)) });
    const last = rest.findIndex(({ key }) => (isInsert ? key === ")" : key === "where"));
    const named = last < 0 ? rest : rest.slice(0, last);
    const isBuilt = named.some(({ value }) => value.includes("$0")) || named.length < 2 || named.at(-1)?.key === ",";
    table.hasLooseWrites ||= isBuilt || (isInsert && rest[0]?.key !== "(");
  }

  private definition(tokens: readonly Token[], at: number, placeOf: (token: Token | undefined) => CodeUse): void {
    const verb = tokens[0]?.key;
    if (at > 4 || !["create", "alter", "drop"].includes(verb ?? "")) return;
    const [table, end] = this.tableAt(tokens, at + 1);
    if (!table) return;
    const rest = tokens.slice(end);
    // What a later migration drops is read only by the migrations before that.
    if (verb === "drop") table.mayGainRows = true;
    if (verb === "create") {
      table.declaredAt ??= placeOf(tokens[at]);
      if (rest[0]?.key !== "(" || tokens[at]?.key === "view") table.mayGainRows = true;
      else for (const item of splitItems(rest.slice(1), true)) this.column(table, item, placeOf);
      return;
    }
    for (const item of splitItems(rest, false)) {
      const [action, ...words] = item.filter(({ key }, index) => index > 4 || !FILLER.test(key));
      if (action?.key === "add") this.column(table, words, placeOf);
      const renamed = action?.key === "rename" && words[0]?.key === "to" ? this.tableAt(words, 1)[0] : undefined;
      if (renamed) renamed.mayGainRows = true;
    }
  }

  private column(
    table: CodeTable,
    [first, ...rest]: readonly Token[],
    placeOf: (token: Token | undefined) => CodeUse,
  ): void {
    if (!first || NOT_COLUMNS.test(first.key) || (first.kind !== "word" && first.kind !== "quoted")) return;
    const isWritten = rest.some(({ key }, at) => FILLED.test(key) && (at > 0 || key.endsWith("serial")));
    const isOptional = !rest.some(
      ({ key }, at) => (key === "default" && rest[at + 1]?.key !== "null") || key === "not",
    );
    const key = columnKey(first.value);
    if (!table.columns.has(key))
      table.columns.set(key, {
        name: first.value,
        at: placeOf(first),
        readers: [],
        writers: [],
        isWritten,
        isOptional,
      });
  }
}
