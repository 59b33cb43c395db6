import type { Statement } from "../../../model/sql.js";
import { attempt, SqlError } from "../../../sql/error.js";
import { parseStatement } from "../../../sql/parse/index.js";
import { depthChange, type Token, tokenize } from "../../../sql/parse/lexer.js";
import { identifier } from "./phrases.js";

const COMPARING = ["=", "<>", "!=", "<", "<=", ">", ">=", "like"];

function isGap(token: Token | undefined): boolean {
  return token !== undefined && (token.key.startsWith("...") || token.key === "…");
}

/** The names of an insert's columns, by the position of the tokens that start its values. */
function insertedColumns(tokens: readonly Token[]): Map<Token, string> {
  const at = tokens.findIndex(({ key }) => key === "values");
  const open = tokens.findIndex(({ key }) => key === "(");
  const names = tokens.slice(open, Math.max(open, at)).filter(({ kind }) => kind !== "symbol");
  const columns = new Map<Token, string>();
  let [depth, position] = [0, 0];
  for (const token of at < 0 ? [] : tokens.slice(at + 1)) {
    depth += depthChange(token);
    if (depth === 0) break;
    if (depth === 1 && token.key === ",") position += 1;
    else columns.set(token, names[position]?.value ?? "value");
  }
  return columns;
}

/** Names a placeholder after the column that it is compared with or stored in. */
type Namer = (column: string, isTest: boolean, placeholder: string) => string;

/** Where a value is due, double quotes mean a string. */
function textOf({ kind, value }: Token, isValue: boolean): string {
  if (kind === "string" || (kind === "quoted" && isValue)) return `'${value.replaceAll("'", "''")}'`;
  if (kind === "quoted") return `"${value}"`;
  return kind === "variable" ? `:${value}` : value;
}

/** Gives `?`, `$1` and `${x}` names, reads "text" as text, and drops `...`. */
function repaired(text: string, nameOf: Namer): string {
  const tokens = tokenize(text.replace(/<(\w+)>/g, "{$1}"));
  const inserted = insertedColumns(tokens);
  const numbered = new Map<string, string>();
  let isTest = false;
  const variableFor = (token: Token, at: number): string => {
    if (/\p{L}/u.test(token.value)) return identifier(token.value.replace(/^%\(|\)s$/g, ""), "value");
    const before = tokens[at - 1]?.key ?? "";
    const owner = inserted.get(token) ?? (before === "=" ? tokens[at - 2]?.value : undefined);
    const unowned = ["+", "-", ">=", ">"].includes(before) ? "amount" : `value_${at}`;
    const name = numbered.get(token.value) ?? (owner ? nameOf(owner, isTest, token.value) : unowned);
    if (/\d/.test(token.value)) numbered.set(token.value, name);
    return name;
  };
  const pieces = tokens.map((token, at) => {
    const before = tokens[at - 1]?.key ?? "";
    if (token.key === "where") isTest = true;
    if (token.key === "," && isGap(tokens[at + 1])) return "";
    if (isGap(token) && !COMPARING.includes(before)) return before === "select" ? "*" : "";
    if (token.kind === "placeholder" || isGap(token)) return `:${variableFor(token, at)}`;
    return textOf(token, COMPARING.includes(before) || inserted.has(token));
  });
  return pieces.join(" ").replaceAll(" . ", ".");
}

/** A remark may follow the statement, as in "... FOR UPDATE (locks the row)". */
function parsed(text: string): Statement | SqlError {
  const whole = attempt(() => parseStatement(text));
  const short = text.replace(/\s\((?![^()]*[:=<>'])[^()]*\)\s*$|\s[.;]\s*$/, "");
  return whole instanceof SqlError && short !== text ? parsed(short) : whole;
}

/** An insert that leaves out its values, or its columns too, still says which table gets a row. */
const NO_VALUES = /^INSERT\s+INTO\s+\S+\s*\((\w+(?:,\s*\w+)*)\)(?=\s*$|\s+ON\b)/i;
const NO_COLUMNS =
  /^(INSERT\s+INTO\s+[\w.`"]+)(?:\s*(?:VALUES|\(?(?:\.{3}|…)\)?))*(?=\s*$|\s+(?:\([\w ]*\)$|ON\b|RETURNING\b))/i;

export function parseDraftSql(text: string, nameOf: Namer): Statement | SqlError {
  const withValues = text.replace(NO_VALUES, (whole, names) => `${whole} VALUES (${names.replace(/[^,]+/g, "?")})`);
  return parsed(repaired(withValues.replace(NO_COLUMNS, "$1 DEFAULT VALUES"), nameOf));
}
