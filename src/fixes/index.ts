import { advice } from "./advice/index.js";
import { fillTable } from "./copies/fill-table.js";
import { invalidation } from "./copies/invalidation.js";
import { mirrorConsumer } from "./copies/mirror-consumer.js";
import { mirrorUpdate } from "./copies/mirror-update.js";
import { movedChild } from "./copies/moved-child.js";
import { outboxRelay } from "./copies/outbox-relay.js";
import { readPrimary, readSource } from "./copies/read-primary.js";
import { singleWriter } from "./copies/single-writer.js";
import { eventKey } from "./delivery/event-key.js";
import { idempotencyKey } from "./delivery/idempotency-key.js";
import { inbox } from "./delivery/inbox.js";
import { orderedQueue } from "./delivery/ordered-queue.js";
import { versionGuard } from "./delivery/version-guard.js";
import { catchRefused, letItFail } from "./faults/catch-refused.js";
import { compensation } from "./faults/compensation.js";
import { earlyClaim } from "./faults/early-claim.js";
import { oneTransaction } from "./faults/one-transaction.js";
import { outbox } from "./faults/outbox.js";
import { redelivery } from "./faults/redelivery.js";
import { sendFirst } from "./faults/send-first.js";
import { sweeper } from "./faults/sweeper.js";
import { addState } from "./lifecycles/add-state.js";
import { correctState } from "./lifecycles/correct-state.js";
import { directTransition } from "./lifecycles/direct-transition.js";
import { distinctEvents } from "./lifecycles/distinct-events.js";
import { entryTransition } from "./lifecycles/entry-transition.js";
import { exitTransition } from "./lifecycles/exit-transition.js";
import { guardAsStep } from "./lifecycles/guard-as-step.js";
import { initialState } from "./lifecycles/initial-state.js";
import { missingEffect } from "./lifecycles/missing-effect.js";
import { removeState } from "./lifecycles/remove-state.js";
import { removeTransition } from "./lifecycles/remove-transition.js";
import { statusGuard } from "./lifecycles/status-guard.js";
import { advisoryLock } from "./locking/advisory-lock.js";
import { noGapLocks, oneSnapshot, serializable } from "./locking/isolation-level.js";
import { lockOrder } from "./locking/lock-order.js";
import { parentFirst } from "./locking/parent-first.js";
import { rowLock } from "./locking/row-lock.js";
import { sharedLock } from "./locking/shared-lock.js";
import { singleCron, singleRunner } from "./locking/single-runner.js";
import { atomicStep } from "./races/atomic-step.js";
import { atomicUpsert } from "./races/atomic-upsert.js";
import { checkRows } from "./races/check-rows.js";
import { drainMap } from "./races/drain-map.js";
import { dropCursor } from "./races/drop-cursor.js";
import { guardedUpdate } from "./races/guarded-update.js";
import { invariantCheck, invariantGuard } from "./races/invariant-guard.js";
import { nonNegativeGuard } from "./races/non-negative-guard.js";
import { uniqueKey } from "./races/unique-key.js";
import { versionColumn } from "./races/version-column.js";
import { batchDelete } from "./relations/batch-delete.js";
import { breakCycle } from "./relations/break-cycle.js";
import { defaultFilter } from "./relations/default-filter.js";
import { foreignKey } from "./relations/foreign-key.js";
import { leftJoin } from "./relations/left-join.js";
import { pairKey } from "./relations/pair-key.js";
import { partialUniqueKey } from "./relations/partial-unique-key.js";
import { requireReference } from "./relations/require-reference.js";
import { restrictDelete } from "./relations/restrict-delete.js";
import { setNull } from "./relations/set-null.js";
import { settleChildren } from "./relations/settle-children.js";
import { softDelete } from "./relations/soft-delete.js";
import { coupledEviction } from "./retention/coupled-eviction.js";
import { durableState, reloadAtStartup } from "./retention/durable-state.js";
import { flushBeforeReset } from "./retention/flush-before-reset.js";
import { gauge } from "./retention/gauge.js";
import { lifetimeTotal } from "./retention/lifetime-total.js";
import { sizeBound } from "./retention/size-bound.js";
import type { Technique } from "./types.js";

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
