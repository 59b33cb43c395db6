import type { SideWork } from "../../analysis/side-work.js";
import type { DeclaredMirror } from "../../analysis/state/declared-mirrors.js";
import type { Invariant, Operation, Scenario } from "../../model/design.js";
import type { Relation } from "../../model/entity.js";
import type { Row, Select, Value } from "../../model/sql.js";
import type { Ending } from "../../model/steps.js";
import type { Event, EventOf } from "../../simulate/events.js";
import type { Attempt, Cell, Message } from "../../simulate/world.js";
import type { Difference } from "./differences.js";
import type { TrialSetup } from "./setup.js";
import type { Trail } from "./trail.js";
import type { Write } from "./writes.js";

/** What it took: one request or a sequence of them, an overlap, a fault, a lagging copy, or an order of delivery. */
export type Cause = "alone" | "race" | "fault" | "replica" | "order";

export type AnomalyDetail =
  | QueueAnomaly
  /** A request ran by itself and the system settled. Rules look at what it did. */
  | { readonly kind: "solo"; readonly attempt: Attempt }
  /** No one-at-a-time order gives this outcome. With no differences, more requests ended ok than in any order. */
  | { readonly kind: "unsound"; readonly differences: readonly Difference[]; readonly orders: readonly Trail[] }
  /** Neither all of the work once, nor none of it. `expected` is the same run with nothing going wrong. */
  | {
      readonly kind: "unfinished";
      readonly differences: readonly Difference[];
      /** What it leaves as against not having run at all. */
      readonly leftBehind: readonly Difference[];
      readonly expected?: Trail;
      /** All that is wrong is that this subscriber has done its work and the rest has not, or the other way round. */
      readonly apart?: SideWork;
    }
  | { readonly kind: "held lock"; readonly resource: string }
  /** A poll makes the same effect on every run. */
  | { readonly kind: "restless"; readonly differences: readonly Difference[] }
  | { readonly kind: "deadlock" }
  /** Two requests read one version of a field, and both overwrote it. */
  | {
      readonly kind: "overwrite";
      readonly column: string;
      readonly read: Event;
      readonly first: Write;
      readonly second: Write;
    }
  /** The values that a request shows never held together. */
  | { readonly kind: "torn"; readonly reads: readonly Event[] }
  | { readonly kind: "invariant"; readonly invariant: Invariant; readonly rows: readonly Row[] }
  /** The request in `seat` does not end as the scenario expects. */
  | {
      readonly kind: "unmet";
      readonly scenario: Scenario;
      readonly seat: number;
      readonly endings: readonly Ending[];
      /** It went through only once a consumer or a poll had done the work of another. */
      readonly isAfterLaterWork?: boolean;
    }
  /** A scenario ends with a row that it rules out. `end` is the data as its query saw them. */
  | {
      readonly kind: "unwanted end";
      readonly scenario: Scenario;
      readonly row: Row;
      readonly query: Select;
      /** With an external's first fitting answer, the scenario ends well. */
      readonly isOtherAnswer: boolean;
    }
  | { readonly kind: "mirror"; readonly wrong: WrongMirror }
  | { readonly kind: "regression"; readonly write: Write; readonly column: string }
  | { readonly kind: "orphan"; readonly referrer: Relation; readonly deletion: Write }
  /** A unique key failed a request that one at a time does not fail. */
  | { readonly kind: "loser"; readonly error: Event }
  | { readonly kind: "reordered"; readonly differences: readonly Difference[] }
  /** Two events from outside end differently in the other order. `isStated` where they say which came first. */
  | { readonly kind: "swapped"; readonly differences: readonly Difference[]; readonly isStated: boolean }
  /** A copy that `loader` kept is written back by `second`, over the edit `first`. */
  | {
      readonly kind: "written back";
      readonly loader: Operation;
      readonly column: string;
      readonly first: Write;
      readonly second: Write;
    }
  /** `release` removes a hold that another request has `taken`. */
  | { readonly kind: "unowned"; readonly taken: Event; readonly release: Event; readonly lapse: Lapse }
  /** A call for one row has the key of an earlier call for another, so it does nothing, yet `write` records it. */
  | { readonly kind: "shared key"; readonly call: EventOf<"call">; readonly write: Write }
  /** An old value, from a replica or a cache, changed what a request did or showed. */
  | { readonly kind: "misled"; readonly read: Event; readonly differences: readonly Difference[] };

export type Anomaly = AnomalyDetail & { readonly trial: TrialSetup; readonly trail: Trail; readonly cause: Cause };

export type AnomalyOf<Kind extends Anomaly["kind"]> = Extract<Anomaly, { kind: Kind }>;

/** How the hold came to be free: it ran out, an operation released it, or the request never had it. */
export type Lapse = "expiry" | Operation | "never held";

export interface WrongMirror {
  readonly mirror: DeclaredMirror;
  /** The row's primary key, or the entry's key. */
  readonly key: readonly Value[];
  readonly row?: Row;
  readonly cell?: Cell;
  readonly actual: Value;
  readonly expected: Value;
}

export type QueueAnomaly =
  /** A consumer went on after its message had been handed to another, and no order of deliveries gives the outcome. */
  | { readonly kind: "overrun"; readonly differences: readonly Difference[]; readonly expected: Trail }
  /** A queue dropped a message for one that said something else. */
  | { readonly kind: "swallowed"; readonly publish: EventOf<"publish">; readonly differences: readonly Difference[] }
  /** A delayed message did `deed`, though `renewal` had since set another time, in `column`, or begun the wait anew. */
  | { readonly kind: "superseded"; readonly deed: Event; readonly renewal: Write; readonly column?: string }
  /** A message comes again for ever. Each delivery has this `end`. */
  | { readonly kind: "unacknowledged"; readonly message: Message; readonly end: EventOf<"end"> };
