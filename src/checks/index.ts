import { consistency } from "./consistency/index.js";
import { dataIntegrity } from "./data-integrity/index.js";
import { ghostState } from "./ghost-state/index.js";
import { retainedState } from "./retained-state/index.js";
import { stateMachine } from "./state-machine/index.js";
import type { Check } from "./types.js";

/** In the order of the report. */
export const CHECKS: readonly Check[] = [stateMachine, dataIntegrity, ghostState, consistency, retainedState];
