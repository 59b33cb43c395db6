/** The questions on which flaws hang: what the design leaves open, and what it takes for granted. */
import type { Violation } from "../checks/rule.js";
import { type Design, SEVERITIES } from "../model/design.js";
import type { Finding, Fix, Question } from "../model/report.js";
import type { Silence } from "../model/unstated.js";
import { accepts } from "./decisions.js";
import { flawId } from "./examine.js";
import { findingOf } from "./finding.js";
import { askWhetherItHolds, type Breach, withRulesThatHold } from "./implied-rules.js";
import type { Inspect, Inspection } from "./inspection.js";
import { askAbout, Suppositions, wasRaced } from "./unstated-safeguards.js";

export interface Stakes {
  readonly questions: readonly Question[];
  /** All that hangs on an answer, accepted or not. */
  readonly findings: readonly Finding[];
  /** The other versions of the design that were audited. */
  readonly inspected: readonly Inspection[];
  /** The design with only the safeguards that it states. Undefined where it leaves none open. */
  readonly barest?: Inspection;
  /** By a finding's id, the silence whose "yes" it needs. */
  readonly supposed: ReadonlyMap<string, Silence>;
}

export function byStake(a: Question, b: Question): number {
  const count = ({ atStake = [] }: Question, level: string): number =>
    atStake.filter(({ severity }) => severity === level).length;
  return SEVERITIES.map((level) => count(b, level) - count(a, level)).find((gap) => gap !== 0) ?? a.line - b.line;
}

export function stakesIn(
  design: Design,
  { stated, breaches }: { readonly stated: Inspection; readonly breaches: readonly Breach[] },
  inspect: Inspect,
  fixesIn: (inspection: Inspection) => (flaw: Violation) => readonly Fix[],
): Stakes {
  const broken = breaches.map(({ rule }) => rule);
  const { unstated } = design;
  const suppositions =
    unstated &&
    new Suppositions(
      unstated.silences,
      (denied) => withRulesThatHold(unstated.supposing(new Map(denied.map(({ name }) => [name, false]))), broken),
      (supposed) => inspect(supposed, stated.design),
    );
  const ofRules = breaches.map(({ rule, flaws, inspection }) => {
    const fixesOf = fixesIn(inspection);
    return askWhetherItHolds(
      rule,
      flaws.map((flaw) => findingOf(flaw, fixesOf(flaw), design)),
    );
  });
  const ofSilences = suppositions?.stakes(stated).map((stake) => {
    const fixes = suppositions.fixesOf(stake);
    const unproven = fixes.map((fix) => ({ ...fix, verified: false }));
    return askAbout(
      stake,
      stake.flaws.map((flaw) => findingOf(flaw, wasRaced(stated, flaw) ? fixes : unproven, design)),
    );
  });
  const all = [...(ofSilences ?? []), ...ofRules];
  const counts = (finding: Finding): boolean => !design.accepted.some((acceptance) => accepts(acceptance, finding));
  return {
    questions: all
      .map((question) => ({ ...question, atStake: question.atStake?.filter(counts) }))
      .filter(({ atStake }) => atStake?.length),
    findings: all.flatMap(({ atStake = [] }) => atStake),
    inspected: [...breaches.map(({ inspection }) => inspection), ...(suppositions?.inspected ?? [])],
    barest: suppositions?.denying(suppositions.silences),
    supposed: new Map(
      stated.flaws.flatMap((flaw) => {
        const silence = suppositions?.causeOf(flaw);
        return silence ? [[flawId(flaw), silence]] : [];
      }),
    ),
  };
}
