import { dataIntegrity } from "./data-integrity/index.js";
import { stateMachine } from "./state-machine/index.js";
import type { Check } from "./types.js";

/** In the order of the report. */
export const CHECKS: readonly Check[] = [stateMachine, dataIntegrity];
