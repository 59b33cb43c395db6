import { addState } from "./add-state.js";
import { batchDelete } from "./batch-delete.js";
import { breakCycle } from "./break-cycle.js";
import { correctState } from "./correct-state.js";
import { defaultFilter } from "./default-filter.js";
import { directTransition } from "./direct-transition.js";
import { distinctEvents } from "./distinct-events.js";
import { entryTransition } from "./entry-transition.js";
import { exitTransition } from "./exit-transition.js";
import { fillTable } from "./fill-table.js";
import { foreignKey } from "./foreign-key.js";
import { gauge } from "./gauge.js";
import { guardAsStep } from "./guard-as-step.js";
import { initialState } from "./initial-state.js";
import { leftJoin } from "./left-join.js";
import { mirrorConsumer } from "./mirror-consumer.js";
import { outboxRelay } from "./outbox-relay.js";
import { pairKey } from "./pair-key.js";
import { partialUniqueKey } from "./partial-unique-key.js";
import { removeState } from "./remove-state.js";
import { removeTransition } from "./remove-transition.js";
import { requireReference } from "./require-reference.js";
import { restrictDelete } from "./restrict-delete.js";
import { setNull } from "./set-null.js";
import { settleChildren } from "./settle-children.js";
import { singleWriter } from "./single-writer.js";
import { softDelete } from "./soft-delete.js";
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
];
