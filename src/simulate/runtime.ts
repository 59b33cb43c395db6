import type { Design, Operation } from "../model/design.js";
import type { Isolation } from "../model/sql.js";
import type { Step } from "../model/steps.js";
import type { Database } from "./database/types.js";

/** What steps are compiled for and run against. A `Machine` is one, and also holds the compiled programs. */
export interface Runtime {
  readonly design: Design;
  readonly database: Database;
  readonly isolation: Isolation;
  /** Changes what a step's own expressions compute. Events still name the step as it was written. */
  readonly adjust: (step: Step) => Step;
  consumersOf(queue: string): readonly Operation[];
}
