/** A condition in words as a test of one table's columns, for a WHERE clause or for the row in hand. */
import type { ComparisonOperator, Expr } from "../../../model/sql.js";
import { binary, column, literal, NOW } from "../../../sql/build.js";
import { isIn, negated as opposite, ROWS } from "../../../sql/compose.js";
import { andAll } from "../../../sql/walk.js";
import { splitAt } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import type { FlowBuilder } from "../steps/builder.js";
import { columnOf } from "../steps/objects.js";
import { quotedClauses } from "../steps/quoted-sql.js";
import type { KnownTable } from "../steps/schema.js";
import { valueNamed } from "../steps/values.js";

export const NEGATION = /\b(?:not|no|never|cannot)\b|n['’]t\b|^!|!=|<>/i;

/** The opposite of `rows = 0` is `rows > 0`. */
export function negate(expr: Expr): Expr {
  const isOfAnyRow = expr.kind === "binary" && expr.left === ROWS && (expr.op === "=" || expr.op === ">");
  return isOfAnyRow ? { ...expr, op: expr.op === "=" ? ">" : "=" } : opposite(expr);
}

export const unless = (negated: boolean, expr: Expr): Expr => (negated ? negate(expr) : expr);

/** The parts of a condition that AND joins. */
export function partsOf(text: string): string[] {
  // "For this `a` and `b`" lists columns.
  const startsTest = (rest: string): boolean => !/^`\w+`$/.test(rest) || !/\s(?:for|with|by)\s/.test(text);
  return splitAt(text.trim().replace(/^\((.*)\)$|[?:.]$/, "$1"), /,?\s+(?:and|&&?|but)\s+/gi, startsTest);
}

/** The options of a condition that OR joins, each read by `read`. Nothing unless all are understood. */
export function anyOf(text: string, read: (option: string) => Expr | undefined): Expr | undefined {
  const startsTest = (rest: string): boolean =>
    rest.includes(" ") && !/^(?:equal|more|less|fewer)\b(?! than)/.test(rest);
  const [first, ...rest] = splitAt(text, /\s(?:or|\|\|)\s/gi, startsTest).map(read);
  return rest.reduce((left, right) => left && right && binary(left, "or", right), first);
}

const COMPARISONS: readonly (readonly [ComparisonOperator, RegExp])[] = [
  [">=", />=|≥|\b(?:at least|(?:greater|more) than or equal to|covers?|(?:has )?reache[sd])\b/i],
  ["<=", /<=|≤|\b(?:at most|less than or equal to)\b/i],
  ["<>", /!==?|<>|≠/],
  [">", /(?<![-=])>|\b(?:(?:greater|more|larger|higher) than|exceeds?|above)\b/i],
  ["<", /<|\b(?:(?:less|fewer|lower|smaller) than|below)\b/i],
  ["=", /={1,3}|\b(?:equals?(?: to)?|match(?:es)?)\b|\bis(?= (?:not )?(?:\d|zero|true|false|["'`]))/i],
];

/** The two sides of a comparison in symbols or words. A "not" is a part of the comparison. */
export function comparedIn(
  whole: string,
): { left: string; right: string; test(left: Expr, right: Expr): Expr } | undefined {
  const text = (/\(([^()]*[=<>][^()]*)\)/.exec(whole)?.[1] ?? whole).replace(/^`([^`]*)`$/, "$1");
  const [op, pattern] = COMPARISONS.find(([, each]) => each.test(text)) ?? [];
  const sides = pattern ? text.split(pattern) : [];
  const [left, right] = sides.map((side) =>
    side.replace(/\b(?:is|are|does|do|not|still|has|would)\b|n['’]t\b/gi, "").trim(),
  );
  if (!op || !left || !right || sides.length > 2) return undefined;
  return { left, right, test: (one, other) => unless(NEGATION.test(sides.join(" ")), binary(one, op, other)) };
}

type ColumnTest = (table: KnownTable, text: string) => Expr | undefined;

/** "`used_at` is already set", "has no `owner_id`". */
const unset: ColumnTest = (table, text) => {
  const lacks = /^(?:.*\bha(?:s|ve) )?(?:no )?`\w+`$/i.test(text);
  const isAbsent = lacks || /\b(?:null|empty|unset)\b/i.test(text);
  const name = isAbsent || /\bset$/i.test(text) ? columnOf(table, text) : undefined;
  const negated = lacks ? /\bha(?:s|ve) `/.test(text) : isAbsent === NEGATION.test(text);
  return name ? { kind: "isNull", operand: column(name), negated } : undefined;
};

/** "The order is pending", "status != 'paid'". Where a table's states are not known, they have to be quoted. */
const inState: ColumnTest = (table, text) => {
  const named = table.columnsIn(text).filter((name) => table.statesIn(name).length === 0);
  if (named.some((name) => name !== table.stateField)) return undefined;
  const tail = /(?:\bis\b|[!=]=*)\s*(?:not |still |already )*(.+)$/i.exec(text)?.[1] ?? "";
  const isOfStatus = table.column(table.stateField) || (table.open && WORDS.state.test(text));
  const quoted = isOfStatus ? [...tail.matchAll(/[`"'](\p{L}[\w -]*)[`"']/gu)].map(([, name = ""]) => name) : [];
  const states = table.hasStates ? table.statesIn(text) : quoted;
  return states.length > 0 ? unless(NEGATION.test(text), isIn(table.learn(table.stateField), states)) : undefined;
};

/** "Has expired", "`ends_at` is in the past". */
const inTime: ColumnTest = (table, text) => {
  const [isPast, isAhead] = [/\b(?:expired|in the past|has passed)\b/i.test(text), /\bin the future\b/i.test(text)];
  const named = table.columnsIn(text).find((name) => table.kindOf(name) === "time");
  const name = (isPast || isAhead) && (named ?? table.onlyColumn((each) => /expir|valid_?until/i.test(each)));
  return name ? unless(isPast === NEGATION.test(text), binary(column(name), "<", NOW)) : undefined;
};

/** "Is active", where a column `is_active`, `active` or `active_at` says so. */
const flagged: ColumnTest = (table, text) => {
  const word = /(\w+)\W*$/.exec(text)?.[1] ?? "";
  const name = table.flagNamed(word) ?? table.flagNamed(word.replace(/^(?:un|in)/, "")) ?? "";
  const negated = NEGATION.test(text) !== !table.flagNamed(word);
  if (table.kindOf(name) === "time") return { kind: "isNull", operand: column(name), negated: !negated };
  return table.kindOf(name) === "boolean" ? binary(column(name), "=", literal(!negated)) : undefined;
};

/** A test of a null, a state, a deadline or a flag. */
export const columnTest: ColumnTest = (table, text) =>
  unset(table, text) ?? inState(table, text) ?? inTime(table, text) ?? flagged(table, text);

function single(builder: FlowBuilder, table: KnownTable, text: string): Expr | undefined {
  const sql = /^`([^`]*\W[^`]*)`$/.exec(text)?.[1];
  if (sql) return quotedClauses(builder, table, `WHERE ${sql}`)?.filter;
  const compared = comparedIn(text);
  const name = compared && columnOf(table, compared.left);
  if (!name || name === table.stateField || /\bnull\b/i.test(text)) return columnTest(table, text);
  return compared.test(column(name), valueNamed(builder, compared.right));
}

/** The WHERE clause that a condition on a table's rows stands for. Nothing unless every part is understood. */
export function filterOf(builder: FlowBuilder, table: KnownTable, text: string): Expr | undefined {
  const tests = partsOf(text).map((part) => anyOf(part, (option) => single(builder, table, option)));
  return tests.every(Boolean) ? andAll(tests) : undefined;
}
