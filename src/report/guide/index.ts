import type { RuleId } from "../../model/rules.js";
import { CONCURRENCY } from "./concurrency.js";
import { CONSISTENCY } from "./consistency.js";
import { DATA_INTEGRITY } from "./data-integrity.js";
import type { Entry } from "./entry.js";
import { GHOST_STATE } from "./ghost-state.js";
import { RACE_CONDITION } from "./race-condition.js";
import { RETAINED_STATE } from "./retained-state.js";
import { STATE_MACHINE } from "./state-machine.js";

/** The one source of `explain`, of docs/rules.md, and of the test that each example does what it says. */
export const GUIDE: Readonly<Record<RuleId, Entry>> = {
  ...STATE_MACHINE,
  ...CONCURRENCY,
  ...RACE_CONDITION,
  ...DATA_INTEGRITY,
  ...GHOST_STATE,
  ...CONSISTENCY,
  ...RETAINED_STATE,
};
