import { deadStep } from "../checks/race-condition/dead-step.js";
import { unexamined } from "../checks/runs/coverage.js";
import { observationsOf } from "../explore/for-rules.js";
import { unique, uniqueBy } from "../model/collections.js";
import type { Operation } from "../model/design.js";
import type { Finding, Shortfall } from "../model/report.js";
import type { Span } from "../model/source.js";
import { allSteps } from "../model/steps.js";
import type { Explored } from "./examine.js";

/** What is found in any other operation is only suspected, and fails no run. So what is missed there fails none. */
const isExact = ({ confidence }: Operation): boolean => confidence === "confirmed";

function at(cause: Shortfall["cause"], parts: readonly { readonly span: Pick<Span, "file" | "line"> }[]): Shortfall[] {
  return parts.map(({ span: { file, line } }) => ({ cause, file, line }));
}

function shortfallsOfRuns({ design: { operations, unread }, behaviour }: Explored): Shortfall[] {
  const { coverage } = observationsOf(behaviour);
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

/** What was not examined in any version of a design. `findings` are those that the author has not accepted. */
export function shortfallsOf(versions: readonly Explored[], findings: readonly Finding[]): Shortfall[] {
  // What stands behind a guard that nothing passes was never examined either.
  const dead = findings.filter(({ rule, confidence }) => rule === deadStep.id && confidence === "confirmed");
  const all = [
    ...versions.flatMap(shortfallsOfRuns),
    ...at(
      "never-ran",
      dead.map((span) => ({ span })),
    ),
  ];
  return uniqueBy(all, (each) => JSON.stringify(each));
}
