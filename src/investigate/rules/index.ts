import type { EvidenceRule } from "../rule.js";
import { duplicateEvent } from "./duplicate-event.js";
import { eventReordering } from "./event-reordering.js";
import { illegalTransition } from "./illegal-transition.js";
import { invariantViolation } from "./invariant-violation.js";
import { lagExceeded } from "./lag-exceeded.js";
import { lostEvent } from "./lost-event.js";
import { lostUpdate } from "./lost-update.js";
import { missingOwner } from "./missing-owner.js";
import { sourceDivergence } from "./source-divergence.js";
import { staleCheckpoint } from "./stale-checkpoint.js";
import { staleRefill } from "./stale-refill.js";
import { versionRegression } from "./version-regression.js";

/** In the order of the report and of repair: the data itself before its copies. */
export const EVIDENCE_RULES: readonly EvidenceRule[] = [
  lostUpdate,
  duplicateEvent,
  lostEvent,
  eventReordering,
  versionRegression,
  illegalTransition,
  invariantViolation,
  sourceDivergence,
  staleRefill,
  staleCheckpoint,
  lagExceeded,
  missingOwner,
];
