import type { Operation } from "../../model/design.js";
import type { Statement } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";

/** Where a failure goes: to a `catch`, to the next try of a `retry`, or back to the `parallel` block that the step is a branch of. */
export interface Rescue {
  readonly kind: "catch" | "retry" | "parallel";
  readonly refusedOnly: boolean;
  /** When the handler goes on inside the open transaction. */
  readonly keeps?: "always" | "if refused";
  readonly target: number;
  /** How many frames are open there. */
  readonly depth: number;
}

export interface Instruction {
  /** Absent only for the end of the operation. */
  readonly step?: Step;
  /** The statement that it sends, which may be a subquery lifted out of the step's expression. */
  readonly statement?: Statement;
  /** Others can observe it, so they may act just before it. Local instructions fold into the move before. */
  readonly visible: boolean;
  /** The innermost first. */
  readonly rescues: readonly Rescue[];
  /** Where control may go next, failures apart. */
  readonly next: readonly number[];
  readonly uses: readonly number[];
  readonly binds: readonly number[];
}

/** An operation as a flat list of instructions over numbered variables. */
export interface Program {
  readonly operation: Operation;
  readonly instructions: readonly Instruction[];
  readonly slots: ReadonlyMap<string, number>;
  readonly parameters: readonly string[];
  /** Whether it matters which instance runs it. */
  readonly usesMemory: boolean;
}

/** The slot of `rows`. */
export const ROWS = 0;
