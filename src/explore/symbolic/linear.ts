/** A whole number that the start of a run is free in: an amount that was sent, or a value in a given row. */
export interface Unknown {
  /** Its value until a solution gives it another. */
  readonly initial: number;
  /** The lowest value that makes sense for it, unless a guard asks for a lower one. */
  readonly least: number;
  readonly kind: "parameter" | "stored" | "derived";
  /** The tables, resources and externals that hold something made of it. */
  readonly homes: Set<string>;
}

/** A constant, plus so many of each unknown. */
export interface Linear {
  readonly constant: number;
  readonly terms: ReadonlyMap<Unknown, number>;
}

/** The form is zero, or at least zero. */
export interface Condition {
  readonly form: Linear;
  readonly is: "zero" | "not negative";
  /** Where it is a part of one way to meet a guard: all the ways. */
  readonly among?: readonly Conjunction[];
}

/** Conditions that hold together. */
export type Conjunction = readonly Condition[];

/** The unknowns that no longer have their initial value. */
export type Values = ReadonlyMap<Unknown, number>;

const NO_TERMS: Linear["terms"] = new Map();
/** Tells "more than" from "at least" where a form has fractions. */
const FINEST = 0.001;

export function unknownOf(kind: Unknown["kind"], initial: number, least: number): Unknown {
  return { kind, initial, least, homes: new Set() };
}

export function constantOf(constant: number): Linear {
  return { constant, terms: NO_TERMS };
}

export function formOf(unknown: Unknown): Linear {
  return { constant: 0, terms: new Map([[unknown, 1]]) };
}

/** `a + times * b`. */
export function plus(a: Linear, b: Linear, times = 1): Linear {
  const constant = a.constant + times * b.constant;
  if (b.terms.size === 0) return { constant, terms: a.terms };
  const terms = new Map(a.terms);
  b.terms.forEach((factor, unknown) => {
    const sum = (terms.get(unknown) ?? 0) + times * factor;
    if (Math.abs(sum) < 1e-12) terms.delete(unknown);
    else terms.set(unknown, sum);
  });
  return { constant, terms };
}

export function scaled(form: Linear, times: number): Linear {
  return plus(constantOf(0), form, times);
}

export function evaluate({ constant, terms }: Linear, values: Values): number {
  let sum = constant;
  terms.forEach((factor, unknown) => {
    sum += factor * (values.get(unknown) ?? unknown.initial);
  });
  // A span of time has more digits than rounding would leave.
  return Number.isInteger(sum) || Math.abs(sum) > 1e6 ? sum + 0 : Number(sum.toPrecision(12));
}

export function zero(form: Linear): Condition {
  return { form, is: "zero" };
}

export function notNegative(form: Linear): Condition {
  return { form, is: "not negative" };
}

export function positive(form: Linear): Condition {
  const isWhole = Number.isInteger(form.constant) && [...form.terms.values()].every(Number.isInteger);
  return notNegative(plus(form, constantOf(isWhole ? 1 : FINEST), -1));
}

/** How far the conditions are from holding. Zero where they hold. */
export function gapOf(conditions: Conjunction, values: Values): number {
  return conditions.reduce((sum, { form, is }) => {
    const value = evaluate(form, values);
    const gap = is === "zero" ? Math.abs(value) : -value;
    return gap > 1e-7 ? sum + gap : sum;
  }, 0);
}

export function unknownsIn(conditions: Conjunction): Set<Unknown> {
  const unknowns = new Set<Unknown>();
  for (const { form } of conditions) for (const unknown of form.terms.keys()) unknowns.add(unknown);
  return unknowns;
}
