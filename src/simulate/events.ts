import type { FaultKind } from "../model/faults.js";
import type { RedisCommand } from "../model/redis/commands.js";
import type { Control, Row, Statement, Value } from "../model/sql.js";
import type { Ending, Step } from "../model/steps.js";
import type { Environment, Refusal, RowChange, StatementResult } from "./database/types.js";
import type { Attempt, Cell, Effect, Message, World } from "./world.js";

/** A command of Redis as it was sent, and its answer. */
export interface Exchange {
  readonly command: RedisCommand;
  readonly args: readonly Value[];
  readonly answer: Value;
  readonly error?: string;
  /** It has waited for an EXEC. */
  readonly isQueued?: boolean;
}

export type Happening =
  | { readonly kind: "start" }
  | {
      readonly kind: "sql";
      readonly statement: Statement;
      readonly answer: StatementResult;
      /** The variables as the statement saw them. */
      readonly environment: Environment;
      /** Answered from an older state. */
      readonly lagging?: boolean;
    }
  | { readonly kind: "wait"; readonly table?: string }
  /** `single` for the commit of a statement outside BEGIN. */
  | { readonly kind: "commit"; readonly changes: readonly RowChange[]; readonly single: boolean }
  | { readonly kind: "rollback" }
  | { readonly kind: "control"; readonly control: Control }
  | { readonly kind: "branch"; readonly taken: boolean }
  /** A loop's block begins. `bound` are the values of a list's item and of its fields. */
  | {
      readonly kind: "pass";
      /** Those of the message in hand, in a batch. */
      readonly fields?: Row;
      readonly bound?: readonly Value[];
    }
  /** A `retry` runs its block again. */
  | { readonly kind: "again" }
  /** A `while` needs more laps than are explored. The run is given up, and proves nothing. */
  | { readonly kind: "out of laps" }
  | { readonly kind: "let"; readonly value: Value }
  /** With `whole`, it has looked at all these items of a collection in Redis, and `cell` has the key and the answer. */
  | { readonly kind: "get"; readonly cell: Cell; readonly present: boolean; readonly whole?: readonly Cell[] }
  /** Redis has answered. What the command read and wrote comes just before, unless it `isAlone`. */
  | { readonly kind: "redis"; readonly isAlone: boolean }
  /** `before` or `after` is undefined where the entry is absent. */
  | { readonly kind: "write"; readonly cell: Omit<Cell, "value">; readonly before?: Value; readonly after?: Value }
  /** An entry is given a lifetime, if it is `present`. Without `lifetime` it loses the one that it had. */
  | {
      readonly kind: "lifetime";
      readonly cell: Omit<Cell, "value">;
      readonly lifetime?: number;
      readonly present: boolean;
    }
  /** An entry's own lifetime is over. */
  | { readonly kind: "expired"; readonly cell: Cell }
  /** `isHeld` is false where the lock had run out. */
  | { readonly kind: "unlock"; readonly resource: string; readonly isHeld: boolean }
  | { readonly kind: "lock"; readonly resource: string; readonly outlived: boolean }
  | { readonly kind: "call"; readonly effect: Effect; readonly result: "effect" | "repeat" | "undo" | "nothing" }
  /** With `droppedFor`, the queue had that message already and did not take this one. */
  | { readonly kind: "publish"; readonly message: Message; readonly droppedFor?: Message }
  | { readonly kind: "cancel"; readonly queue: string; readonly count: number }
  /** `skipped` were never acknowledged themselves, and are gone with the offset. */
  | { readonly kind: "ack"; readonly acked: readonly Message[]; readonly skipped: readonly Message[] }
  /** A message has had its last delivery. Without a `target` it is gone. */
  | { readonly kind: "dead letter"; readonly message: Message; readonly target?: string }
  /** The clock moves on to the time that a message waits for. */
  | { readonly kind: "due"; readonly from: number; readonly until: number }
  | { readonly kind: "show"; readonly label: string; readonly value: Value }
  | {
      readonly kind: "error";
      readonly reason: Refusal["reason"] | "deadlock" | "declined";
      readonly detail: string;
      readonly key?: Refusal["key"];
      /** The transaction is still open. */
      readonly survived?: boolean;
    }
  | { readonly kind: "catch" }
  | {
      readonly kind: "fault";
      readonly fault: FaultKind;
      readonly resource?: string;
      /** The queue of a delayed message that a later one gets ahead of. */
      readonly heldUp?: string;
      /** The queue that hands a message to another consumer while this one runs. */
      readonly takenBack?: string;
    }
  | { readonly kind: "end"; readonly ending: Ending }
  /** It waits for something that will never come. */
  | { readonly kind: "hang" }
  | { readonly kind: "restart"; readonly instance: number }
  | { readonly kind: "time" }
  | { readonly kind: "evict"; readonly cell: Cell };

/** What happened, who did it and at which step. The system's own events have no actor. */
export type Event = Happening & { readonly by?: Attempt; readonly step?: Step; readonly exchange?: Exchange };

export type EventOf<Kind extends Event["kind"]> = Extract<Event, { kind: Kind }>;

/** One move: what it did, and the world after it. */
export interface Move {
  readonly events: readonly Event[];
  readonly world: World;
}

export function isGivenUp(events: readonly Event[]): boolean {
  return events.some(({ kind }) => kind === "out of laps");
}
