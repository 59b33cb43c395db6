import type { Slot } from "../../analysis/dataflow/slots.js";
import type { Operation, Resource } from "../../model/design.js";
import type { Row, Value } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import type { Event, EventOf } from "../../simulate/events.js";
import type { Cell, World } from "../../simulate/world.js";
import type { TrialSetup } from "./setup.js";
import type { Trail } from "./trail.js";
import type { Write } from "./writes.js";

export interface Churn {
  readonly trial: TrialSetup;
  readonly trail: Trail;
  /** The write that made an entry which stays. */
  readonly write: Write;
}

export interface Leak extends Churn {
  /** How the owner lost its key, or that it only updated it, or never had it. */
  readonly way: "eviction" | "update" | "unowned" | "restart" | Operation;
}

export interface Immortal extends Churn {
  /** The same request, sent again, gives it a lifetime or removes it. */
  readonly heals: boolean;
}

/** A step that takes a quantity back to a fixed value. */
export interface Reset {
  readonly slot: Slot;
  readonly operation: Operation;
  readonly step: Step;
}

export interface Loss extends Reset {
  readonly trial: TrialSetup;
  readonly trail: Trail;
  readonly write: Write;
}

export interface Fall {
  readonly trial: TrialSetup;
  readonly trail: Trail;
  readonly before: EventOf<"show">;
  readonly after: EventOf<"show">;
  /** The operation that ran in between. */
  readonly cause: Operation;
}

export interface RestartRun {
  readonly trail: Trail;
  readonly before: Value;
  readonly after: Value;
  /** What keeps the value from being lost. */
  readonly keptBy?: "reload" | "flush";
}

/** What becomes of a value in memory when its process stops. */
export interface Restart {
  readonly resource: Resource;
  readonly trial: TrialSetup;
  readonly write: Write;
  readonly cell: Cell;
  readonly clean: RestartRun;
  readonly crash: RestartRun;
  /** Absent where nothing resets it. */
  readonly afterReset?: RestartRun;
}

export interface SentRequest {
  readonly operation: string;
  readonly params: Row;
  /** Every deadline has passed when it comes. */
  readonly isLater?: boolean;
  /** The external that says no to it. */
  readonly declinedBy?: string;
  /** Which of its possible answers an external gives. The first by default. */
  readonly answer?: number;
}

export interface Played {
  readonly world: World;
  readonly events: readonly Event[];
  readonly endsOk: boolean;
  /** Delayed messages came first, which earlier requests may have put out of date. */
  readonly followsTimers?: boolean;
}

/** A request, what it did, and the requests that were tried after it. */
export interface Branch {
  readonly order: SentRequest;
  readonly from: World;
  readonly played: Played;
  readonly next: Branch[];
}
