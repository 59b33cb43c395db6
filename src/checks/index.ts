import { conflictingTransition } from "./concurrency/conflicting-transition.js";
import { deadlock } from "./concurrency/deadlock.js";
import { duplicateCreation } from "./concurrency/duplicate-creation.js";
import { inconsistentRead } from "./concurrency/inconsistent-read.js";
import { concurrency } from "./concurrency/index.js";
import { lostUpdate } from "./concurrency/lost-update.js";
import { negativeQuantity } from "./concurrency/negative-quantity.js";
import { uncheckedWrite } from "./concurrency/unchecked-write.js";
import { dualWrite, earlyConsumer } from "./consistency/dual-write.js";
import { duplicateEffect } from "./consistency/duplicate-effect.js";
import { consistency } from "./consistency/index.js";
import { staleRead } from "./consistency/stale-read.js";
import { versionRegression } from "./consistency/version-regression.js";
import { dataIntegrity } from "./data-integrity/index.js";
import { orphaningDelete } from "./data-integrity/orphan-records.js";
import { ghostState } from "./ghost-state/index.js";
import { partialWrite } from "./ghost-state/partial-write.js";
import { stateDesync } from "./ghost-state/state-desync.js";
import { checkThenAct } from "./race-condition/check-then-act.js";
import { doubleSpend } from "./race-condition/double-spend.js";
import { eventReordering } from "./race-condition/event-reordering.js";
import { raceCondition } from "./race-condition/index.js";
import { invariantViolation } from "./race-condition/invariant-violation.js";
import { staleCache } from "./race-condition/stale-cache.js";
import { retainedState } from "./retained-state/index.js";
import type { RunRule } from "./runs/diagnosis.js";
import { illegalTransition } from "./state-machine/illegal-transition.js";
import { stateMachine } from "./state-machine/index.js";
import { missingEffect } from "./state-machine/missing-effect.js";
import { stuckState } from "./state-machine/stuck-state.js";
import type { Check } from "./types.js";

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

/** The rules that read runs. Where several fit one cause the earliest has it, so the specific ones come first. */
export const RUN_RULES: readonly RunRule[] = [
  invariantViolation,
  versionRegression,
  orphaningDelete,
  illegalTransition,
  missingEffect,
  negativeQuantity,
  stateDesync,
  staleCache,
  staleRead,
  inconsistentRead,
  uncheckedWrite,
  earlyConsumer,
  eventReordering,
  deadlock,
  stuckState,
  duplicateEffect,
  doubleSpend,
  conflictingTransition,
  duplicateCreation,
  lostUpdate,
  checkThenAct,
  dualWrite,
  partialWrite,
];
