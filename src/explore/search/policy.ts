import type { Message } from "../../simulate/world.js";

/** Which moves a search may make. */
export interface Policy {
  /** The most actors that are under way at once. With 1, they run one at a time. */
  readonly overlap: number;
  /** Messages are handled in publish order, and before the next request starts. */
  readonly drains?: boolean;
  /** Messages are handled in publish order, but at any time. */
  readonly inPublishOrder?: boolean;
  /** In publish order, a message may still come before an earlier one for which this holds. */
  readonly mayOvertake?: (later: Message, earlier: Message) => boolean;
  /** Requests start in the order given, and all of them before any message is handled. */
  readonly requestsFirst?: boolean;
  /** A client that says it retries sends a failed request once more. */
  readonly retries?: boolean;
  /** One lock, claim or deadline may run out while it is held. */
  readonly expiry?: boolean;
  /** A poll that would find nothing waits until nothing else can move. For runs that settle with that poll. */
  readonly defersIdlePolls?: boolean;
  /** Each actor runs ahead until it meets another. That spares states, and gives trails that are harder to read. */
  readonly runsAhead?: boolean;
  /** An actor goes on from a call before anybody else moves. For runs in which calls under one key agree. */
  readonly putsOffCalls?: boolean;
  /** Visits every state: no order is skipped, and no two actors count as the same. */
  readonly unreduced?: boolean;
  /** States that differ only in variables that nothing will read count as one. */
  readonly forgets?: boolean;
}
