import type { Dialect, Select } from "../../model/sql.js";
import type { Environment } from "../../simulate/database/types.js";
import type { Decisions, Tracked, TrackedRow } from "./decisions.js";

/** One row of each source, the innermost statement's first. */
export type Sources = readonly { readonly label?: string; readonly row: TrackedRow }[];

export interface TrackedFrame {
  readonly sources: Sources;
  /** The rows that an aggregate runs over. */
  readonly group?: readonly TrackedFrame[];
}

export const NO_SOURCES: TrackedFrame = { sources: [] };

/** What expressions need from the run that they are part of. */
export interface RunContext {
  readonly decisions: Decisions;
  readonly dialect: Dialect;
  readonly environment: Environment;
  variable(name: string): Tracked;
  select(query: Select, outer: TrackedFrame): readonly TrackedRow[];
}
