import { deadStep } from "../checks/race-condition/dead-step.js";
import { unexamined } from "../checks/runs/coverage.js";
import type { Behaviour } from "../explore/behaviour.js";
import { observationsOf } from "../explore/for-rules.js";
import { unique } from "../model/collections.js";
import type { Design, Operation } from "../model/design.js";
import type { Finding, Shortfall } from "../model/report.js";
import type { Span } from "../model/source.js";
import { allSteps } from "../model/steps.js";

/** What is found in any other operation is only suspected, and fails no run. So what is missed there fails none. */
const isExact = ({ confidence }: Operation): boolean => confidence === "confirmed";

export function shortfallsOf({ operations, unread }: Design, behaviour: Behaviour): Shortfall[] {
  const { coverage } = observationsOf(behaviour);
  const at = (cause: Shortfall["cause"], parts: readonly { readonly span: Span }[]): Shortfall[] =>
    parts.map(({ span: { file, line } }) => ({ cause, file, line }));
  const steps = operations.filter(isExact).flatMap((operation) => allSteps(operation.steps));
  const cut = unique(coverage.cuts.flatMap((each) => each.operations)).filter(isExact);
  return [
    ...at("cut", cut),
    ...at("not-simulated", [
      ...steps.filter(({ kind }) => kind === "unread"),
      ...unread.filter((part) => part.isExact),
    ]),
    ...at(
      "never-ran",
      coverage.unstartable.map(({ scenario }) => scenario),
    ),
    ...at(
      "never-ran",
      unexamined(coverage).filter((operation) => isExact(operation) && !cut.includes(operation)),
    ),
  ];
}

/** What stands behind a guard that nothing passes was never examined either, unless the author has accepted that. */
export function deadStepsIn(findings: readonly Finding[]): Shortfall[] {
  return findings
    .filter(({ rule, confidence }) => rule === deadStep.id && confidence === "confirmed")
    .map(({ file, line }) => ({ cause: "never-ran", file, line }));
}
