import { uniqueBy } from "../model/collections.js";
import { conflictingTransition } from "./concurrency/conflicting-transition.js";
import { deadlock } from "./concurrency/deadlock.js";
import { duplicateCreation } from "./concurrency/duplicate-creation.js";
import { inconsistentRead } from "./concurrency/inconsistent-read.js";
import { lostUpdate } from "./concurrency/lost-update.js";
import { negativeQuantity } from "./concurrency/negative-quantity.js";
import { uncheckedWrite } from "./concurrency/unchecked-write.js";
import { unownedRelease } from "./concurrency/unowned-release.js";
import { dualWrite, earlyConsumer } from "./consistency/dual-write.js";
import { duplicateEffect } from "./consistency/duplicate-effect.js";
import { lateConsumer, repeatingConsumer } from "./consistency/late-consumer.js";
import { lostMessage } from "./consistency/lost-message.js";
import { multipleWriters } from "./consistency/multiple-writers.js";
import { eventualRead, staleRead } from "./consistency/stale-read.js";
import { versionRegression } from "./consistency/version-regression.js";
import { cascadeBomb } from "./data-integrity/cascade-bomb.js";
import { circularReference } from "./data-integrity/circular-reference.js";
import { junctionDuplicates } from "./data-integrity/junction-duplicates.js";
import { missingDeletePolicy } from "./data-integrity/missing-delete-policy.js";
import { nullableRelation } from "./data-integrity/nullable-relation.js";
import { orphanRecords } from "./data-integrity/orphan-records.js";
import { refusedStatement } from "./data-integrity/refused-statement.js";
import { replacedParent } from "./data-integrity/replaced-parent.js";
import { setNullConflict } from "./data-integrity/set-null-conflict.js";
import { softDeleteGhost } from "./data-integrity/soft-delete-ghost.js";
import { softDeleteUnique } from "./data-integrity/soft-delete-unique.js";
import { partialWrite } from "./ghost-state/partial-write.js";
import { phantomState } from "./ghost-state/phantom-state.js";
import { silentReset } from "./ghost-state/silent-reset.js";
import { stateDesync } from "./ghost-state/state-desync.js";
import { unwiredSync } from "./ghost-state/unwired-sync.js";
import { unwrittenTable } from "./ghost-state/unwritten-table.js";
import { wrongSource } from "./ghost-state/wrong-source.js";
import { CHECKS } from "./index.js";
import { checkThenAct } from "./race-condition/check-then-act.js";
import { deadStep } from "./race-condition/dead-step.js";
import { doubleSpend } from "./race-condition/double-spend.js";
import { eventReordering } from "./race-condition/event-reordering.js";
import { invariantViolation } from "./race-condition/invariant-violation.js";
import { lapsedLease } from "./race-condition/lapsed-lease.js";
import { lostClaim } from "./race-condition/lost-claim.js";
import { oldTimer } from "./race-condition/old-timer.js";
import { staleCache } from "./race-condition/stale-cache.js";
import { unmetExpectation } from "./race-condition/unmet-expectation.js";
import { evictionLeak } from "./retained-state/eviction-leak.js";
import { unboundedState } from "./retained-state/unbounded-state.js";
import { unobservableState } from "./retained-state/unobservable-state.js";
import type { Rule } from "./rule.js";
import { ambiguousTransition } from "./state-machine/ambiguous-transition.js";
import { endlessMessage } from "./state-machine/endless-message.js";
import { illegalTransition } from "./state-machine/illegal-transition.js";
import { implicitState } from "./state-machine/implicit-state.js";
import { missingEffect } from "./state-machine/missing-effect.js";
import { missingInitialState } from "./state-machine/missing-initial-state.js";
import { missingTransition } from "./state-machine/missing-transition.js";
import { resurrection } from "./state-machine/resurrection.js";
import { stuckState } from "./state-machine/stuck-state.js";
import { unenforcedGuard } from "./state-machine/unenforced-guard.js";
import { unreachableState } from "./state-machine/unreachable-state.js";
import { zombieState } from "./state-machine/zombie-state.js";

/** Where several rules recognise one cause, the earliest has it. So the specific ones come first. */
export const RULES: readonly Rule[] = [
  zombieState,
  unreachableState,
  resurrection,
  implicitState,
  missingInitialState,
  ambiguousTransition,
  missingTransition,
  unenforcedGuard,
  refusedStatement,
  deadStep,
  cascadeBomb,
  replacedParent,
  missingDeletePolicy,
  setNullConflict,
  softDeleteGhost,
  softDeleteUnique,
  nullableRelation,
  circularReference,
  junctionDuplicates,
  phantomState,
  unwrittenTable,
  silentReset,
  wrongSource,
  unwiredSync,
  multipleWriters,
  unboundedState,
  evictionLeak,
  unobservableState,
  unmetExpectation,
  invariantViolation,
  versionRegression,
  orphanRecords,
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
  unownedRelease,
  stuckState,
  duplicateEffect,
  repeatingConsumer,
  lostMessage,
  endlessMessage,
  doubleSpend,
  conflictingTransition,
  duplicateCreation,
  lostUpdate,
  lateConsumer,
  checkThenAct,
  lostClaim,
  lapsedLease,
  oldTimer,
  eventualRead,
  dualWrite,
  partialWrite,
];

/** Each rule once, in the order of the manual: by check, then by id. */
export const CATALOGUE: readonly Rule[] = CHECKS.flatMap(({ name }) =>
  uniqueBy(RULES, ({ id }) => id)
    .filter(({ check }) => check === name)
    .sort((a, b) => (a.id < b.id ? -1 : 1)),
);
