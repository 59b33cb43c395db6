import type { Expr } from "../../../model/sql.js";
import { bare, binary, literal } from "../../../sql/build.js";
import { variablesIn } from "../../../sql/walk.js";
import { identifier } from "../language/phrases.js";
import { splitAt } from "../language/sentence.js";
import type { Reading } from "../steps/reading.js";
import { answer } from "./answer.js";
import { comparison, counted, sufficiency } from "./quantity.js";
import { partsOf, type Reader } from "./reader.js";
import { clash, existence, outcome, rowCount } from "./result.js";
import { expiry, flag, nullness, state } from "./state.js";

/** The first that knows a condition reads it. */
const READERS: readonly Reader[] = [
  answer,
  rowCount,
  clash,
  counted,
  nullness,
  state,
  comparison,
  expiry,
  sufficiency,
  flag,
  existence,
  outcome,
];

function single(reading: Reading, text: string): Expr | undefined {
  for (const reader of READERS) {
    const expr = reader(reading, text);
    if (expr) return expr;
  }
  return undefined;
}

interface Test {
  readonly expr: Expr;
  /** The parts that were not understood, each of which a true-or-false parameter stands for. */
  readonly opaque: readonly string[];
}

export function knownTest(reading: Reading, text: string): Expr | undefined {
  const options = /\b(?:status|state)\b|or equal/i.test(text)
    ? [text]
    : splitAt(text, /\s+(?:or|\|\|)\s+(?!(?:more|higher|greater|above|less|fewer|lower|below)\b(?! than))/gi);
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
    if (parameter.kind === "variable") reading.choices.set(parameter.name, [true, false]);
    return parameter;
  });
  const [first = literal(true), ...rest] = tests;
  return { expr: rest.reduce((left, right) => binary(left, "and", right), first), opaque };
}
