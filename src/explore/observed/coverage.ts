import type { Operation, Scenario } from "../../model/design.js";
import type { Step } from "../../model/steps.js";

/** An experiment that a budget cut short. */
export interface Cut {
  readonly kind: "alone" | "race" | "fault";
  readonly operations: readonly Operation[];
  /** Some or all of its races were never started. */
  readonly isSkipped?: boolean;
}

/** A step that no run of any experiment made take effect. */
export interface UnreachedStep {
  readonly operation: Operation;
  readonly step: Step;
  /** The `require`, `if`, loop or ending that no run got past, or the step itself where its own condition never held. */
  readonly guard: Step;
  /** The way that the guard would have to go. */
  readonly holds?: boolean;
  /** No values at all get past the guard. Otherwise there may be some that were not found. */
  readonly isDead: boolean;
}

/**
 * What is wrong: an outcome that no one-at-a-time order of the requests and their consumers gives or, after a fault,
 * one that is neither all of a request's work nor none of it. Each exception is an allowance, and the manual prints
 * them all: state that is `IGNORED` for its role, and differences that are `EXCUSED` by what the run did.
 */
export interface Allowance {
  readonly name: string;
  readonly when: string;
  readonly allows: string;
}

/** How far the runs went, and what they took for granted. */
export interface Coverage {
  /** How many requests raced at once. */
  readonly requests: number;
  readonly counts: { readonly pairs: number; readonly trios: number; readonly faulted: number };
  /** How many pairs were not run, since a pair that differs only in names and numbers was. */
  readonly pairsStoodFor: number;
  readonly cuts: readonly Cut[];
  readonly budget: { readonly maxStates: number; readonly isLate: boolean };
  readonly unreached: readonly UnreachedStep[];
  /** The operations with a limit that takes more rows than a start can hold. */
  readonly beyondReach: { readonly operations: readonly Operation[]; readonly mostRows: number };
  /** The scenarios whose rows the database would refuse. */
  readonly unstartable: readonly { readonly scenario: Scenario; readonly reason: string }[];
  /** Each with what it was used for. */
  readonly allowances: ReadonlyMap<Allowance, ReadonlySet<string>>;
  /** Tables that were given rows although steps insert into them, since no run got that far. */
  readonly madeUpTables: ReadonlySet<string>;
  /** Limits on counts of rows that were explored as smaller ones. */
  readonly loweredLimits: readonly { readonly table: string; readonly from: number; readonly to: number }[];
}
