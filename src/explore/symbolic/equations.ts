/** Takes equations out of a system of whole numbers, by Euclid's steps. Branching meets their solutions only by luck. */
import {
  type Condition,
  type Conjunction,
  constantOf,
  evaluate,
  formOf,
  type Linear,
  plus,
  type Unknown,
  unknownOf,
  unknownsIn,
  type Values,
} from "./linear.js";

/** The same system in fewer unknowns, and each of the old ones as a form of those. */
export interface Reduced {
  readonly conditions: Conjunction;
  readonly forms: ReadonlyMap<Unknown, Linear>;
}

function substituted(form: Linear, unknown: Unknown, value: Linear): Linear {
  const factor = form.terms.get(unknown) ?? 0;
  return plus(plus(form, formOf(unknown), -factor), value, factor);
}

export function isWholeEquation({ form, is }: Condition): boolean {
  return is === "zero" && form.terms.size > 0 && [form.constant, ...form.terms.values()].every(Number.isInteger);
}

/** What to put for the unknown of the least factor, so that it goes or the other factors shrink below its own. */
function stepOf({ constant, terms }: Linear, from: Values): [Unknown, Linear] | undefined {
  const [[unknown, least] = [], ...others] = [...terms].sort(([, a], [, b]) => Math.abs(a) - Math.abs(b));
  if (!unknown || !least) return undefined;
  const rest = others.reduce(
    (sum, [other, factor]) => plus(sum, formOf(other), -Math.round(factor / least)),
    constantOf(-Math.round(constant / least)),
  );
  if (others.every(([, factor]) => factor % least === 0)) return constant % least === 0 ? [unknown, rest] : undefined;
  const fresh = unknownOf("derived", evaluate(plus(formOf(unknown), rest, -1), from), Number.NEGATIVE_INFINITY);
  return [unknown, plus(rest, formOf(fresh))];
}

/** Undefined where no whole numbers meet the equations. */
export function withoutEquations(system: Conjunction, from: Values): Reduced | undefined {
  let conditions = system;
  let forms = [...unknownsIn(system)].map((unknown): [Unknown, Linear] => [unknown, formOf(unknown)]);
  for (let equation = conditions.find(isWholeEquation); equation; equation = conditions.find(isWholeEquation)) {
    const step = stepOf(equation.form, from);
    if (!step) return undefined;
    conditions = conditions.map(({ form, is }) => ({ form: substituted(form, ...step), is }));
    forms = forms.map(([unknown, form]) => [unknown, substituted(form, ...step)]);
  }
  return { conditions, forms: new Map(forms) };
}
