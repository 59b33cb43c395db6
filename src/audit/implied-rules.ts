/** An invariant or a scenario that is only implied gives no finding. What breaks it is at stake in a question. */
import type { Violation } from "../checks/rule.js";
import { groupBy } from "../model/collections.js";
import type { Design, Invariant, Scenario } from "../model/design.js";
import type { Edit } from "../model/edit.js";
import { idOf } from "../model/ids.js";
import type { Finding, Question } from "../model/report.js";
import type { Inspect, Inspection } from "./inspection.js";

type DesignRule = Invariant | Scenario;

function isScenario(rule: DesignRule): rule is Scenario {
  return "requests" in rule;
}

const TOPIC = "implied";

function questionId({ name }: DesignRule): string {
  return idOf([TOPIC, name]);
}

/** With the stored answers applied, and without the rules that are `broken`. */
export function withRulesThatHold(design: Design, broken: readonly DesignRule[] = []): Design {
  const { invariants, scenarios, answers } = design;
  if (![...invariants, ...scenarios].some(({ implied }) => implied)) return design;
  const held = <Each extends DesignRule>(rule: Each): Each | undefined => {
    if (!rule.implied) return rule;
    const key = answers.find(({ question }) => question === questionId(rule))?.key;
    if (key === "B" || broken.some(({ name }) => name === rule.name)) return undefined;
    return key === "A" ? { ...rule, implied: undefined } : rule;
  };
  return {
    ...design,
    invariants: invariants.flatMap((invariant) => held(invariant) ?? []),
    // Its requests may still show other flaws, or be the only way to a step.
    scenarios: scenarios.map((scenario) => held(scenario) ?? { ...scenario, expect: undefined, never: undefined }),
  };
}

export interface Breach {
  readonly rule: DesignRule;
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
        breaches.map(({ rule }) => rule),
      ),
    );
    const broken = [...groupBy(inspection.flaws, ({ site }) => site.invariant ?? site.scenario)].flatMap(
      ([rule, flaws]) => (rule?.implied ? { rule, flaws, inspection } : []),
    );
    breaches.push(...broken);
    if (broken.every(({ rule }) => isScenario(rule))) {
      const flaws = inspection.flaws.filter(({ site }) => !site.scenario?.implied);
      return { stated: broken.length > 0 ? { ...inspection, flaws } : inspection, breaches };
    }
  }
}

function stating(rule: DesignRule): Edit {
  return isScenario(rule)
    ? { scenarios: [{ ...rule, implied: undefined }] }
    : { invariants: [{ ...rule, implied: undefined }] };
}

export function askWhetherItHolds(rule: DesignRule, atStake: readonly Finding[]): Question {
  const { name, span } = rule;
  return {
    id: questionId(rule),
    topic: TOPIC,
    text: `The design seems to take for granted that "${name}". Must that hold?`,
    file: span.file,
    line: span.line,
    options: [
      {
        key: "A",
        label: "Yes: it is a rule",
        tradeOff: "What breaks it becomes a finding.",
        edit: stating(rule),
        sentence: `This must hold: ${name.replace(/\.$/, "")}.`,
      },
      { key: "B", label: "No: it may be broken" },
    ],
    recommended: "A",
    atStake,
  };
}
