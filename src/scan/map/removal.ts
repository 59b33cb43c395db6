import type { StateBound } from "../../model/scan.js";
import type { Variable, VariableAccess } from "../facts/program.js";
import type { Uses } from "./aliases.js";
import type { Phases } from "./phases.js";

/** Why a removal is no bound. */
export type Weakness =
  | "shutdown"
  | "startup"
  | "uncalled"
  | "on-read"
  | "on-demand"
  | "refresh"
  | "on-success"
  | "on-change"
  | "on-answer"
  | "at-end"
  | "on-cancel"
  | "on-request"
  | "on-failure"
  | "on-return";

export interface Removal {
  readonly access: VariableAccess;
  readonly bound?: StateBound;
  readonly weakness?: Weakness;
  /** The line by which its function can end without it. */
  readonly escapesAt?: number;
  /** It goes through the collection, and picks what to remove. */
  readonly isSweep: boolean;
}

export interface Subject extends Uses {
  readonly variable: Variable;
  readonly isList: boolean;
  /** A set has none that could say when it expires. */
  readonly hasValues: boolean;
  /** Where it grows in service. */
  readonly growths: readonly VariableAccess[];
  readonly phases: Phases;
}
