import { type Design, named } from "../../model/design.js";
import { type Difference, type Fact, isNotification, isSameHome } from "../observed/differences.js";
import type { View } from "./view.js";

function without(facts: readonly Fact[], others: readonly Fact[]): Fact[] {
  const counts = new Map<string, number>();
  for (const { text } of others) counts.set(text, (counts.get(text) ?? 0) + 1);
  return facts.filter(({ text }) => {
    const left = counts.get(text) ?? 0;
    counts.set(text, left - 1);
    return left <= 0;
  });
}

function isSameThing(a: Fact, b: Fact): boolean {
  return (a.kind === "row" || a.kind === "entry") && isSameHome(a, b) && a.key.join() === b.key.join();
}

/** An absent entry holds its resource's initial value, or 0 where the other side holds a number. */
function againstAbsent(design: Design, fact: Fact, isActual: boolean): Difference | undefined {
  const value = fact.values.value ?? null;
  if (fact.kind !== "entry" || typeof value !== "number") return undefined;
  const initial = named(design.resources, fact.subject)?.initial ?? 0;
  if (value === initial) return undefined;
  return {
    kind: "changed",
    fact,
    column: "value",
    actual: isActual ? value : initial,
    expected: isActual ? initial : value,
  };
}

export function differencesOf(design: Design, actual: View, expected: View): Difference[] {
  if (actual.key === expected.key) return [];
  const missing = without(expected.facts, actual.facts);
  const extra = without(actual.facts, expected.facts);
  const differences = extra.flatMap((fact): Difference[] => {
    const index = missing.findIndex((other) => isSameThing(fact, other));
    const [twin] = index < 0 ? [] : missing.splice(index, 1);
    if (!twin)
      return [
        againstAbsent(design, fact, true) ?? {
          kind: "extra",
          fact,
          repeats: expected.facts.some(({ text }) => text === fact.text),
        },
      ];
    const first = actual.facts.find((other) => isSameHome(other, fact));
    const isOneOfSeveral = first !== fact || extra.some((other) => other !== fact && isSameHome(other, fact));
    return Object.entries(fact.values)
      .filter(([column, value]) => twin.values[column] !== value)
      .map(([column, value]) => ({
        kind: "changed",
        fact,
        column,
        actual: value,
        expected: twin.values[column] ?? null,
        isOneOfSeveral,
      }));
  });
  return [
    ...differences,
    ...missing.map((fact): Difference => againstAbsent(design, fact, false) ?? { kind: "missing", fact }),
  ];
}

/** Lower for differences that matter less, so that a run is compared with the reference nearest to it. */
export function weightOf(design: Design, differences: readonly Difference[]): number {
  return differences.reduce((sum, difference) => sum + (isNotification(design, difference) ? 1 : 100), 0);
}
