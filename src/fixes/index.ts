import { addState } from "./add-state.js";
import { advice } from "./advice.js";
import { advisoryLock } from "./advisory-lock.js";
import { atomicStep } from "./atomic-step.js";
import { atomicUpsert } from "./atomic-upsert.js";
import { batchDelete } from "./batch-delete.js";
import { breakCycle } from "./break-cycle.js";
import { catchRefused, letItFail } from "./catch-refused.js";
import { checkRows } from "./check-rows.js";
import { compensation } from "./compensation.js";
import { correctState } from "./correct-state.js";
import { coupledEviction } from "./coupled-eviction.js";
import { defaultFilter } from "./default-filter.js";
import { directTransition } from "./direct-transition.js";
import { distinctEvents } from "./distinct-events.js";
import { drainMap } from "./drain-map.js";
import { dropCursor } from "./drop-cursor.js";
import { durableState, reloadAtStartup } from "./durable-state.js";
import { earlyClaim } from "./early-claim.js";
import { entryTransition } from "./entry-transition.js";
import { eventKey } from "./event-key.js";
import { exitTransition } from "./exit-transition.js";
import { fillTable } from "./fill-table.js";
import { flushBeforeReset } from "./flush-before-reset.js";
import { foreignKey } from "./foreign-key.js";
import { gauge } from "./gauge.js";
import { guardAsStep } from "./guard-as-step.js";
import { guardedUpdate } from "./guarded-update.js";
import { idempotencyKey } from "./idempotency-key.js";
import { inbox } from "./inbox.js";
import { initialState } from "./initial-state.js";
import { invalidation } from "./invalidation.js";
import { invariantCheck, invariantGuard } from "./invariant-guard.js";
import { noGapLocks, oneSnapshot, serializable } from "./isolation-level.js";
import { leftJoin } from "./left-join.js";
import { lifetimeTotal } from "./lifetime-total.js";
import { lockOrder } from "./lock-order.js";
import { mirrorConsumer } from "./mirror-consumer.js";
import { mirrorUpdate } from "./mirror-update.js";
import { missingEffect } from "./missing-effect.js";
import { movedChild } from "./moved-child.js";
import { nonNegativeGuard } from "./non-negative-guard.js";
import { oneTransaction } from "./one-transaction.js";
import { orderedQueue } from "./ordered-queue.js";
import { outbox } from "./outbox.js";
import { outboxRelay } from "./outbox-relay.js";
import { pairKey } from "./pair-key.js";
import { parentFirst } from "./parent-first.js";
import { partialUniqueKey } from "./partial-unique-key.js";
import { readPrimary, readSource } from "./read-primary.js";
import { redelivery } from "./redelivery.js";
import { removeState } from "./remove-state.js";
import { removeTransition } from "./remove-transition.js";
import { requireReference } from "./require-reference.js";
import { restrictDelete } from "./restrict-delete.js";
import { rowLock } from "./row-lock.js";
import { sendFirst } from "./send-first.js";
import { setNull } from "./set-null.js";
import { settleChildren } from "./settle-children.js";
import { sharedLock } from "./shared-lock.js";
import { singleCron, singleRunner } from "./single-runner.js";
import { singleWriter } from "./single-writer.js";
import { sizeBound } from "./size-bound.js";
import { softDelete } from "./soft-delete.js";
import { statusGuard } from "./status-guard.js";
import { sweeper } from "./sweeper.js";
import type { Technique } from "./types.js";
import { uniqueKey } from "./unique-key.js";
import { versionColumn } from "./version-column.js";
import { versionGuard } from "./version-guard.js";

/** For one flaw, earlier techniques are tried first. */
export const TECHNIQUES: readonly Technique[] = [
  exitTransition,
  directTransition,
  entryTransition,
  removeState,
  removeTransition,
  correctState,
  addState,
  initialState,
  distinctEvents,
  guardAsStep,
  softDelete,
  setNull,
  batchDelete,
  restrictDelete,
  foreignKey,
  settleChildren,
  pairKey,
  partialUniqueKey,
  defaultFilter,
  leftJoin,
  requireReference,
  breakCycle,
  fillTable,
  outboxRelay,
  mirrorConsumer,
  singleWriter,
  gauge,
  singleCron,
  redelivery,
  readPrimary,
  readSource,
  dropCursor,
  checkRows,
  invariantGuard,
  uniqueKey,
  versionGuard,
  orderedQueue,
  nonNegativeGuard,
  catchRefused,
  letItFail,
  guardedUpdate,
  atomicUpsert,
  idempotencyKey,
  inbox,
  eventKey,
  statusGuard,
  atomicStep,
  drainMap,
  rowLock,
  invariantCheck,
  parentFirst,
  noGapLocks,
  lockOrder,
  oneSnapshot,
  sweeper,
  earlyClaim,
  sendFirst,
  oneTransaction,
  compensation,
  outbox,
  advisoryLock,
  versionColumn,
  singleRunner,
  serializable,
  sharedLock,
  missingEffect,
  invalidation,
  movedChild,
  mirrorUpdate,
  flushBeforeReset,
  lifetimeTotal,
  reloadAtStartup,
  durableState,
  coupledEviction,
  sizeBound,
  advice,
];
