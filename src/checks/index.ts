import type { Check } from "./check.js";
import { concurrency } from "./concurrency/index.js";
import { consistency } from "./consistency/index.js";
import { dataIntegrity } from "./data-integrity/index.js";
import { ghostState } from "./ghost-state/index.js";
import { raceCondition } from "./race-condition/index.js";
import { retainedState } from "./retained-state/index.js";
import { stateMachine } from "./state-machine/index.js";

/** In the order of the report. */
export const CHECKS: readonly Check[] = [
  stateMachine,
  concurrency,
  raceCondition,
  dataIntegrity,
  ghostState,
  consistency,
  retainedState,
];
