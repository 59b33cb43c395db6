import type { Check } from "./check.js";
import { concurrency } from "./concurrency/index.js";
import { consistency } from "./consistency/index.js";
import { dataIntegrity } from "./data-integrity/index.js";
import { ghostState } from "./ghost-state/index.js";
import { raceCondition } from "./race-condition/index.js";
import { retainedState } from "./retained-state/index.js";
import { stateMachine } from "./state-machine/index.js";

/** Each check says where a name raised one of its findings. */
function tellingOfNames({ name, survey }: Check): Check {
  return {
    name,
    survey(context, flaws) {
      const own = survey(context, flaws);
      const places = flaws.flatMap(({ severity, moneyByName = [] }) => (severity === "critical" ? moneyByName : []));
      const said = places.map((place) => `${place} is taken for money by its name, which makes harm to it critical.`);
      return { ...own, assumptions: [...(own.assumptions ?? []), ...said] };
    },
  };
}

/** In the order of the report. */
export const CHECKS: readonly Check[] = [
  stateMachine,
  concurrency,
  raceCondition,
  dataIntegrity,
  ghostState,
  consistency,
  retainedState,
].map(tellingOfNames);
