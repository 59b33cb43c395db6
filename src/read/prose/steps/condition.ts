import { type Comparison, type Expr, OPPOSITES } from "../../../model/sql.js";
import { bare, binary, literal, NOW, not } from "../../../sql/build.js";
import { variablesIn } from "../../../sql/walk.js";
import { identifier, spaced } from "../language/clause.js";
import { splitAt } from "../language/sentence.js";
import { WORDS } from "../language/vocabulary.js";
import { isQuantityName, type Table } from "../schema.js";
import { constantOf, type Field, fieldOf, subjectOf, tableOf, valueNamed } from "./objects.js";
import type { Reading } from "./reading.js";
import { lookUp } from "./reads.js";
import { readResource } from "./resources.js";
import { ROWS, rowOf } from "./row.js";

const COMPARISONS: readonly (readonly [Comparison, RegExp])[] = [
  [">=", />=|≥|\b(?:at least|(?:greater|more) than or equal to|covers?|(?:has )?reache[sd])\b/i],
  ["<=", /<=|≤|\b(?:at most|less than or equal to|within)\b/i],
  ["<>", /!==?|<>|≠|\bdiffers from\b/i],
  [">", /(?<![-=])>|\b(?:(?:greater|more|larger|higher) than|exceeds?|above|over)\b/i],
  ["<", /<|\b(?:(?:less|fewer|lower|smaller) than|below|under)\b/i],
  ["=", /={1,3}|\b(?:equals?(?: to)?|match(?:es)?)\b|\bis(?= (?:not )?(?:\d|zero|null|true|false|["'`]))/i],
];
const NEGATION = /\b(?:not|no|never|cannot)\b|n['’]t\b|^!/i;
const ABSENT = /\b(?:miss(?:ing)?|absent|unique|unknown|new|none|nil|null|empty|first)\b/i;
const PRESENT =
  /\b(?:exist(?:s|ing)?|found|already|duplicates?d?|taken|hit|present|cached|registered|in use|is in|seen)\b/i;
const ENOUGH = /\b(?:enough|sufficient|available|availability|in stock|left|remain(?:s|ing)?|positive)\b/i;
const REQUESTED = /\b(?:request(?:ed)?|req|dto|input)\b/i;
const SHORT = /\b(?:insufficient|out of stock|sold out|exhausted|unavailable|depleted)\b/i;

export function negate(expr: Expr): Expr {
  if (expr.kind === "unary" && expr.op === "not") return expr.operand;
  if (expr.kind === "isNull" || expr.kind === "in") return { ...expr, negated: !expr.negated };
  const op = expr.kind === "binary" && OPPOSITES[expr.op];
  if (!op) return not(expr);
  if (expr.left === ROWS && expr.right.kind === "literal" && expr.right.value === 0)
    return { ...expr, op: expr.op === "=" ? ">" : "=" };
  return { ...expr, op };
}

function unless(negated: boolean, expr: Expr): Expr {
  return negated ? negate(expr) : expr;
}

function currentValue(reading: Reading, { table, name }: Field): Expr {
  return rowOf(reading, table).value(name);
}

type Reader = (reading: Reading, text: string) => Expr | undefined;

const rowCount: Reader = ({ focus }, text) => {
  if (
    !/\b(?:affected|row ?count|rows? (?:were |was |is |are )?(?:updated|changed|matched|inserted|deleted|returned)|(?:0|zero|no) rows?)\b/.test(
      spaced(text),
    )
  )
    return undefined;
  focus.counted?.();
  const none = /(?<![>!]\s?=?\s?)\b(?:0|zero|no|none)\b|(?:!=|<>|<)\s*1/i.test(text);
  return binary(ROWS, none ? "=" : ">", literal(0));
};

const state: Reader = (reading, text) => {
  const spoken = /\b(?:status|state)\b/i.test(spaced(text));
  const knows = (table: Table | undefined): table is Table => table !== undefined && table.statesIn(text).length > 0;
  const named = reading.tablesIn(text);
  const owner =
    named.find(knows) ??
    reading.recent.find(knows) ??
    (spoken ? reading.setting.schema.ownerOfStateIn(text) : undefined);
  // "Payment failed" after a call is about the call, even when `failed` is also a state.
  if (!spoken && reading.focus.worked && (WORDS.failure.test(text) || WORDS.success.test(text))) return undefined;
  const tail =
    /(?:\bis\b|[!=]=*|\bin\b)\s*(?:not\s+|still\s+|already\s+)*(.+)$/i.exec(text.replace(/\s\([\w -]*\)$/, ""))?.[1] ??
    "";
  const quoted = [...tail.matchAll(/[`"']([\w -]+)[`"']/g)].map(([, name = ""]) => name);
  const values =
    quoted.length > 0
      ? quoted
      : spoken && /^\w+(?: or \w+)*$/i.test(tail) && !/valid|allow/i.test(tail)
        ? tail.split(/ or /i)
        : [];
  const [value] = values;
  const table =
    owner ??
    (value && (spoken || named[0]) && !constantOf(value)
      ? (named[0] ?? (reading.focus.entry && reading.recent.length === 0 ? undefined : tableOf(reading, text)))
      : undefined);
  if (!table || (!owner && !spoken && table.columnsIn(text).length > 0)) return undefined;
  const [first, ...others] = (owner?.statesIn(text) ?? values).map(literal);
  const operand = currentValue(reading, { table, name: table.learn(table.stateField) });
  const test: Expr | undefined =
    first &&
    (others.length > 0
      ? { kind: "in", operand, list: [first, ...others], negated: false }
      : binary(operand, "=", first));
  return test && unless(NEGATION.test(text) || /!=|<>|≠/.test(text), test);
};

function sharedValue(reading: Reading, phrase: string): { value: Expr; name: string } | undefined {
  const bound = reading.boundAs(identifier(phrase, ""));
  if (bound) return { value: bare(bound), name: bound };
  const resource = reading.resourceIn(phrase);
  if (resource) return { value: readResource(reading, resource, phrase), name: resource.name };
  if (REQUESTED.test(phrase) || constantOf(phrase)) return undefined;
  // After a look in a cache, "the status" is that of the entry, which has no fields here.
  if (reading.focus.entry && reading.recent.length === 0 && reading.tablesIn(phrase).length === 0) return undefined;
  const field = fieldOf(reading, phrase);
  return field && { value: currentValue(reading, field), name: field.name };
}

const comparison: Reader = (reading, whole) => {
  const text = (/\(([^()]*[=<>][^()]*)\)/.exec(whole)?.[1] ?? whole).replace(/^`([^`]*)`$/, "$1");
  const [op, pattern] = COMPARISONS.find(([, each]) => each.test(text)) ?? [];
  const match = pattern?.exec(text);
  if (!op || !match) return undefined;
  const sides = [text.slice(0, match.index), text.slice(match.index + match[0].length)];
  const [left = "", right = ""] = sides.map((side) =>
    side
      .replace(/\b(?:is|are|does|do|not|still|has|would)\b|n['’]t\b/gi, "")
      .replace(/^[^(]*\(|\)[^)]*$/g, "")
      .trim(),
  );
  if (!right || !left || (WORDS.stateless.test(spaced(left)) && !isQuantityName(left) && !REQUESTED.test(left)))
    return undefined;
  const flipped =
    REQUESTED.test(left) || (!isQuantityName(left) && isQuantityName(right) && !/\b(?:total|max|limit)/i.test(right));
  const shared = sharedValue(reading, flipped ? right : left);
  if (!shared) return undefined;
  const other = valueNamed(reading, flipped ? left : right);
  const negated = NEGATION.test(sides.join(" "));
  if (other.kind === "literal" && other.value === null)
    return { kind: "isNull", operand: shared.value, negated: negated !== (op === "<>") };
  reading.checked.set(shared.name, { amount: other.kind === "variable" && !other.bare ? other : undefined });
  return unless(negated, flipped ? binary(other, op, shared.value) : binary(shared.value, op, other));
};

const sufficiency: Reader = (reading, text) => {
  if (/\b(?:exists?|missing|found)\b/i.test(text)) return undefined;
  const short = SHORT.test(text);
  if (!short && !ENOUGH.test(text) && !(isQuantityName(text) && spaced(text).split(" ").length <= 3)) return undefined;
  const holder = (): Table | undefined =>
    [...reading.tablesIn(text), ...reading.recent, subjectOf(reading)].find((each) => each?.quantity());
  const named = isQuantityName(text.replace(/\bavailab\w+/gi, ""))
    ? sharedValue(
        reading,
        text
          .replace(
            /\b(?:that|has|have|is|are|there|not|no|enough|(?:in)?sufficient|available|availability|left|out of|in)\b/gi,
            "",
          )
          .trim(),
      )
    : undefined;
  const table = named ? undefined : holder();
  const name = named?.name ?? table?.quantity();
  const value = named?.value ?? (table && name ? currentValue(reading, { table, name }) : undefined);
  if (!value || !name || !isQuantityName(name)) return undefined;
  // How much is enough shows only when the amount is taken, so the tree's leaf is filled in then.
  const needed = literal(1);
  const settle = (amount: Expr): void => {
    Reflect.deleteProperty(needed, "value");
    Object.assign(needed, amount);
  };
  reading.checked.set(name, { settle });
  return unless(short !== NEGATION.test(text), binary(value, ">=", needed));
};

const expiry: Reader = (reading, text) => {
  if (!/\bexpired\b/i.test(text)) return undefined;
  const table = reading.tablesIn(text)[0] ?? reading.recent[0];
  const name =
    table?.entity.columns.find((column) => /expir|valid_?until/i.test(column.name))?.name ??
    (table?.open ? table.learn("expires_at") : undefined);
  return table && name
    ? unless(NEGATION.test(text), binary(currentValue(reading, { table, name }), "<", NOW))
    : undefined;
};

const flag: Reader = (reading, text) => {
  const word = /(\w+)\W*$/.exec(text)?.[1] ?? "";
  for (const table of [...reading.tablesIn(text), ...reading.recent]) {
    const name = table.column(`is_${word}`) ?? table.column(word) ?? table.column(`${word}_at`);
    const kind = table.entity.columns.find((column) => column.name === name)?.kind;
    if (!name || (kind !== "boolean" && kind !== "time")) continue;
    const operand = currentValue(reading, { table, name });
    return unless(NEGATION.test(text), kind === "time" ? { kind: "isNull", operand, negated: true } : operand);
  }
  return undefined;
};

const existence: Reader = (reading, text) => {
  const words = spaced(text);
  const isBare = /^(?:(?:not|no)\s+|!)?\w+$/i.test(text) && reading.tablesIn(text).length > 0;
  const absent = ABSENT.test(words) || (/\bavailable\b/.test(words) && !reading.focus.found);
  if (!absent && !PRESENT.test(words) && !isBare && !(/^no\s/.test(words) && reading.tablesIn(text).length > 0))
    return undefined;
  const isCache = /\b(?:cached?|hit|miss)\b/.test(words);
  const named = isCache ? undefined : reading.tablesIn(text)[0];
  const held = named && reading.focus.rows.get(named);
  if (!named && WORDS.stateless.test(words) && !reading.focus.found) return undefined;
  // "Already paid" is about a row that was read, and not about whether there is one.
  if (
    /\balready\b/.test(words) &&
    !/\b(?:exists?|registered|taken|in use)\b/.test(words) &&
    reading.focus.rows.get(named ?? (reading.recent[0] as Table))?.byPrimaryKey
  )
    return undefined;
  const found = held?.loaded
    ? held.found()
    : !named && reading.focus.found
      ? reading.focus.found()
      : isCache
        ? undefined
        : lookUp(reading, text)?.found();
  return found && unless(absent !== (NEGATION.test(text) || /!=/.test(text)), found);
};

const outcome: Reader = ({ focus }, text) => {
  const words = spaced(text);
  const isNo = /^(?:not|no|false)$/.test(words);
  const failed = isNo || WORDS.failure.test(words) !== NEGATION.test(text);
  if (
    !isNo &&
    !/^(?:so|yes|true|it (?:is|does)(?: not)?)$/.test(words) &&
    !WORDS.failure.test(words) &&
    !WORDS.success.test(words)
  )
    return undefined;
  const topic = WORDS.stateless.exec(words.replace(/result|response|request/g, ""))?.[0];
  // "Authorization fails" is about the last call when that call was to authorize.
  const isOfAttempt = !topic || spaced(focus.attempted ?? "").includes(topic.slice(0, 7));
  const worked =
    (words.split(" ").length <= 3 ? focus.question : undefined) ?? (isOfAttempt ? focus.worked?.() : undefined);
  return worked && unless(failed, worked);
};

const READERS: readonly Reader[] = [rowCount, state, comparison, expiry, sufficiency, flag, existence, outcome];

function single(reading: Reading, text: string): Expr | undefined {
  for (const reader of READERS) {
    const expr = reader(reading, text);
    if (expr) return expr;
  }
  return undefined;
}

export interface Test {
  readonly expr: Expr;
  /** The parts that were not understood, each of which a true-or-false parameter stands for. */
  readonly opaque: readonly string[];
}

/** The parts of a condition that AND joins. */
export function partsOf(text: string): string[] {
  return splitAt(text.trim().replace(/^\((.*)\)$|[?:.]$/, "$1"), /,?\s+(?:and|&&?|but)\s+/gi);
}

export function knownTest(reading: Reading, text: string): Expr | undefined {
  const options = /\b(?:status|state)\b|or equal/i.test(text) ? [text] : splitAt(text, /\s+(?:or|\|\|)\s+/gi);
  const [first, ...rest] = options.map((option) => single(reading, option));
  return rest.reduce((left, right) => left && right && binary(left, "or", right), first);
}

/** A later part of the condition may need a query, which would change `rows`. */
function pinned(reading: Reading, test: Expr): Expr {
  if (!variablesIn(test).includes("rows")) return test;
  const name = reading.bind("holds");
  reading.emit({ kind: "let", name, value: test });
  return bare(name);
}

export function testOf(reading: Reading, text: string): Test {
  const opaque: string[] = [];
  const parts = partsOf(text);
  const tests = parts.map((part, at) => {
    const known = knownTest(reading, part);
    if (known) return at < parts.length - 1 ? pinned(reading, known) : known;
    opaque.push(part);
    const name = identifier(part === "not" ? "check fails" : part, "condition");
    const parameter = reading.parameter(name);
    if (parameter.kind === "variable") reading.switches.add(parameter.name);
    return parameter;
  });
  const [first = literal(true), ...rest] = tests;
  return { expr: rest.reduce((left, right) => binary(left, "and", right), first), opaque };
}
