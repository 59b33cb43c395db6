import { ENGINES } from "../../model/engines/index.js";
import type { BinaryOperator, Dialect, Expr, Select, Value } from "../../model/sql.js";
import { NEEDS_QUOTES, NEEDS_QUOTES_IN } from "../parse/keywords.js";
import { isPlainName } from "../parse/lexer.js";
import { inSqlite } from "./sqlite.js";

/** Hooks for SQL that is sent to a database. They are called in the order of the text, so they can collect parameters. */
export interface PrintHooks {
  readonly variable?: (name: string) => string;
  readonly literal?: (value: Value) => string;
  /** A table, a column or an alias. */
  readonly name?: (name: string) => string;
  /** Takes over a call, where it gives a text. `argument` prints one each time that it is asked. */
  readonly call?: (name: string, argument: (at: number) => string, count: number) => string | undefined;
}

export interface PrintStyle extends PrintHooks {
  readonly dialect: Dialect;
  readonly outsideSql?: boolean;
  readonly bareVariables?: boolean;
  readonly query: (query: Select) => string;
}

type Node<Kind extends Expr["kind"]> = Extract<Expr, { kind: Kind }>;

const LEVEL = { or: 1, and: 2, not: 3, test: 4, concat: 5, sum: 6, product: 7, sign: 8, atom: 9 } as const;
const OPERATOR_LEVEL: Partial<Record<BinaryOperator, number>> = {
  or: LEVEL.or,
  and: LEVEL.and,
  "||": LEVEL.concat,
  "&&": LEVEL.concat,
  "@>": LEVEL.concat,
  "+": LEVEL.sum,
  "-": LEVEL.sum,
  "*": LEVEL.product,
  "/": LEVEL.product,
  "%": LEVEL.product,
};

/** Text, and how tightly its top operator binds. */
type Printed = readonly [text: string, level: number];

export function printLiteral(value: Value): string {
  return typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value).toUpperCase();
}

export function printName(name: string, dialect: Dialect): string {
  // A table that has a namesake in another schema is named with its own.
  const parts = name.split(".");
  if (parts.length === 2 && parts.every(isPlainName)) return parts.map((part) => printName(part, dialect)).join(".");
  const key = name.toLowerCase();
  if (isPlainName(name) && !NEEDS_QUOTES.has(key) && !NEEDS_QUOTES_IN[ENGINES[dialect].base].has(key)) return name;
  const quote = dialect === "mysql" ? "`" : '"';
  return quote + name.replaceAll(quote, quote + quote) + quote;
}

export function nameIn(style: PrintStyle, name: string): string {
  return style.name?.(name) ?? printName(name, style.dialect);
}

/** In parentheses when it binds less tightly than `least`. */
export function show(expr: Expr, style: PrintStyle, least = 0): string {
  const [text, level] = printed(expr, style);
  return level < least ? `(${text})` : text;
}

export function showList(exprs: readonly Expr[], style: PrintStyle): string {
  return exprs.map((expr) => show(expr, style)).join(", ");
}

export function showKeyPart(part: Expr, style: PrintStyle): string {
  if (part.kind === "column") return show(part, style);
  const [column, length] = part.kind === "call" && part.name === "left" ? part.args : [];
  if (style.dialect === "mysql" && column?.kind === "column" && length?.kind === "literal")
    return `${show(column, style)}(${Number(length.value)})`;
  return part.kind === "call" && style.dialect !== "mysql" ? show(part, style) : `(${show(part, style)})`;
}

function printed(expr: Expr, style: PrintStyle): Printed {
  const own = style.dialect === "sqlite" && !style.outsideSql && inSqlite(expr, (part) => show(part, style));
  if (own) return [own, LEVEL.atom];
  const operand = (inner: Expr): string => show(inner, style, LEVEL.concat);
  switch (expr.kind) {
    case "literal": {
      const negative = typeof expr.value === "number" && expr.value < 0;
      return [(style.literal ?? printLiteral)(expr.value), negative ? LEVEL.sign : LEVEL.atom];
    }
    case "unary":
      return unary(expr, style);
    case "binary":
      return binary(expr, style);
    case "isNull":
      return [`${operand(expr.operand)} IS ${expr.negated ? "NOT " : ""}NULL`, LEVEL.test];
    case "in":
    case "inQuery": {
      if (expr.kind === "in" && expr.isAny && style.dialect !== "mysql" && style.dialect !== "sqlite")
        return [
          `${operand(expr.operand)} ${expr.negated ? "<> ALL" : "= ANY"}(${showList(expr.list, style)})`,
          LEVEL.test,
        ];
      const left = `${operand(expr.operand)} ${expr.negated ? "NOT " : ""}IN`;
      return [`${left} (${expr.kind === "in" ? showList(expr.list, style) : style.query(expr.query)})`, LEVEL.test];
    }
    case "between":
      return [`${operand(expr.operand)} BETWEEN ${operand(expr.low)} AND ${operand(expr.high)}`, LEVEL.test];
    case "interval":
      return interval(expr, style);
    default:
      return [atom(expr, style), LEVEL.atom];
  }
}

function atom(
  expr: Node<"column" | "variable" | "exists" | "subquery" | "case" | "call" | "cast" | "tuple" | "default">,
  style: PrintStyle,
): string {
  switch (expr.kind) {
    case "column":
      return columnText(expr, style);
    case "variable": {
      const bare = expr.bare && style.bareVariables && !NEEDS_QUOTES.has(expr.name.toLowerCase());
      return style.variable?.(expr.name) ?? (bare ? expr.name : `:${expr.name}`);
    }
    case "exists":
      return `EXISTS (${style.query(expr.query)})`;
    case "subquery":
      return `(${style.query(expr.query)})`;
    case "case": {
      const branches = expr.branches.map(({ when, result }) => `WHEN ${show(when, style)} THEN ${show(result, style)}`);
      return `CASE ${branches.join(" ")}${expr.otherwise ? ` ELSE ${show(expr.otherwise, style)}` : ""} END`;
    }
    case "call":
      return callText(expr, style);
    case "cast":
      if (style.dialect !== "postgres") return `CAST(${show(expr.operand, style)} AS ${expr.type.toUpperCase()})`;
      return `${show(expr.operand, style, LEVEL.atom)}::${expr.type}`;
    case "tuple":
      return `(${showList(expr.items, style)})`;
    case "default":
      return "DEFAULT";
  }
}

function columnText({ table, name }: Node<"column">, style: PrintStyle): string {
  if (table === undefined) return nameIn(style, name);
  if (table !== "excluded") return `${nameIn(style, table)}.${nameIn(style, name)}`;
  return style.dialect === "mysql" ? `VALUES(${nameIn(style, name)})` : `excluded.${nameIn(style, name)}`;
}

function callText({ name, args, distinct }: Node<"call">, style: PrintStyle): string {
  const argument = (at: number): string => show(args[at] ?? { kind: "default" }, style);
  const hooked = style.call?.(name, argument, args.length);
  if (hooked !== undefined) return hooked;
  const unit =
    args[0]?.kind === "literal" && /^\w+$/.test(String(args[0].value)) && String(args[0].value).toUpperCase();
  if (name === "date_part" && unit) return `extract(${unit} FROM ${argument(1)})`;
  if (name === "timestampdiff" && unit) return `timestampdiff(${unit}, ${argument(1)}, ${argument(2)})`;
  if (name === "div" && style.dialect === "mysql") return `((${argument(0)}) DIV (${argument(1)}))`;
  if (name === "last_insert_id" && style.dialect === "postgres" && args.length === 0) return "lastval()";
  if (name === "last_insert_id" && style.dialect === "sqlite" && args.length === 0) return "last_insert_rowid()";
  if (name === "count" && args.length === 0) return "count(*)";
  if (name === "uuid" && style.dialect === "postgres" && !style.outsideSql) return "gen_random_uuid()";
  return `${name}(${distinct ? "DISTINCT " : ""}${showList(args, style)})`;
}

function unary({ op, operand }: Node<"unary">, style: PrintStyle): Printed {
  if (op === "-") {
    const text = show(operand, style, LEVEL.atom);
    return [operand.kind === "literal" && !text.startsWith("(") ? `-(${text})` : `-${text}`, LEVEL.sign];
  }
  return [`NOT ${show(operand, style, LEVEL.concat)}`, LEVEL.not];
}

function binary({ op, left, right }: Node<"binary">, style: PrintStyle): Printed {
  const mysql = style.dialect === "mysql" && !style.outsideSql;
  if (op === "||" && mysql) return [`concat(${showList([left, right], style)})`, LEVEL.atom];
  const level = OPERATOR_LEVEL[op] ?? LEVEL.test;
  const first = show(left, style, level === LEVEL.test ? level + 1 : level);
  const distinctness = op === "is distinct from" || op === "is not distinct from";
  if (distinctness && right.kind === "literal" && typeof right.value === "boolean") {
    return [`${first} IS ${op === "is distinct from" ? "NOT " : ""}${printLiteral(right.value)}`, level];
  }
  const second = show(right, style, level + 1);
  if (mysql && op === "is distinct from") return [`NOT (${first} <=> ${second})`, LEVEL.not];
  if (mysql && (distinctness || op === "ilike")) return [`${first} ${distinctness ? "<=>" : "LIKE"} ${second}`, level];
  if (op === "ilike" && style.dialect === "sqlite" && !style.outsideSql) return [`${first} LIKE ${second}`, level];
  return [`${first} ${op.toUpperCase()} ${second}`, level];
}

function interval({ amount, unit }: Node<"interval">, style: PrintStyle): Printed {
  const count = amount.kind === "literal" && typeof amount.value === "number" ? amount.value : undefined;
  if (style.dialect !== "mysql") {
    if (count === undefined) return [`${show(amount, style, LEVEL.product)} * INTERVAL '1 ${unit}'`, LEVEL.product];
    return [`INTERVAL '${count} ${unit}${count === 1 ? "" : "s"}'`, LEVEL.atom];
  }
  if (unit === "millisecond" && count !== undefined) return [`INTERVAL ${count * 1000} MICROSECOND`, LEVEL.atom];
  const isName = amount.kind === "variable" || (amount.kind === "column" && amount.table === undefined);
  const text = count ?? (isName ? show(amount, style) : `(${show(amount, style)})`);
  return [`INTERVAL ${text} ${unit.toUpperCase()}`, LEVEL.atom];
}
