import { mainSteps } from "../../../analysis/steps.js";
import { named, type Operation } from "../../../model/design.js";
import type { Step } from "../../../model/steps.js";
import type { Lab } from "../../prepared-design.js";

/** The steps that a thorough set of runs makes take effect. Those of a `catch` wait for a fault. */
export function goalsOf(steps: Operation["steps"], lab: Lab): Step[] {
  const isGoal = (step: Step): boolean =>
    ["sql", "forRows", "while", "set", "add", "publish", "show"].includes(step.kind) ||
    (step.kind === "call" && named(lab.design.externals, step.external)?.effect !== "none");
  return mainSteps(steps).filter(isGoal);
}
