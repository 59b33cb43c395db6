/** A rule that a design only takes for granted gives no finding. What breaks it is at stake in a question. */
import type { Violation } from "../checks/rule.js";
import { groupBy } from "../model/collections.js";
import type { Design, Invariant } from "../model/design.js";
import { idOf } from "../model/ids.js";
import type { Finding, Question } from "../model/report.js";
import type { Inspect, Inspection } from "./inspection.js";

function questionId({ name }: Invariant): string {
  return idOf(["implied", name]);
}

/** With the stored answers applied, and without the rules that are `broken`. */
export function withRulesThatHold(design: Design, broken: readonly Invariant[] = []): Design {
  if (!design.invariants.some(({ implied }) => implied)) return design;
  const invariants = design.invariants.flatMap((invariant) => {
    const key = design.answers.find(({ question }) => question === questionId(invariant))?.key;
    if (!invariant.implied) return invariant;
    if (key === "B" || broken.some(({ name }) => name === invariant.name)) return [];
    return key === "A" ? { ...invariant, implied: undefined } : invariant;
  });
  return { ...design, invariants };
}

export interface Breach {
  readonly invariant: Invariant;
  readonly flaws: readonly Violation[];
  readonly inspection: Inspection;
}

/** A broken invariant takes the blame for a run from every other rule, so the design is judged again without it. */
export function inspectStated(design: Design, inspect: Inspect): { stated: Inspection; breaches: Breach[] } {
  const breaches: Breach[] = [];
  for (;;) {
    const inspection = inspect(
      withRulesThatHold(
        design,
        breaches.map(({ invariant }) => invariant),
      ),
    );
    const broken = [...groupBy(inspection.flaws, ({ site }) => site.invariant)].flatMap(([invariant, flaws]) =>
      invariant?.implied ? { invariant, flaws, inspection } : [],
    );
    if (broken.length === 0) return { stated: inspection, breaches };
    breaches.push(...broken);
  }
}

export function askWhetherItHolds(invariant: Invariant, atStake: readonly Finding[]): Question {
  const { name, span } = invariant;
  return {
    id: questionId(invariant),
    text: `The design seems to take for granted that "${name}". Must that hold?`,
    file: span.file,
    line: span.line,
    options: [
      {
        key: "A",
        label: "Yes: it is a rule",
        tradeOff: "What breaks it becomes a finding.",
        edit: { invariants: [{ ...invariant, implied: undefined }] },
        sentence: `This must hold: ${name.replace(/\.$/, "")}.`,
      },
      { key: "B", label: "No: it may be broken" },
    ],
    recommended: "A",
    atStake,
  };
}
