import { fencingToken } from "../holds/fencing-token.js";
import { versionColumn } from "../races/version-column.js";
import type { Technique } from "../technique.js";
import { advisoryLock } from "./advisory-lock.js";
import { serializable } from "./isolation-level.js";
import { rowLock } from "./row-lock.js";
import { sharedLock } from "./shared-lock.js";
import { singleRunner } from "./single-runner.js";

/** The ways to make a read and its write take turns with others, the narrowest first. */
export const TAKING_TURNS: readonly Technique[] = [
  fencingToken,
  rowLock,
  advisoryLock,
  versionColumn,
  singleRunner,
  serializable,
  sharedLock,
];
