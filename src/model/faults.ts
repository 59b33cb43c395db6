export type FaultKind =
  /** The process dies between two steps. */
  | "crash"
  /** A statement, call or publish fails once, with no effect. */
  | "failure"
  /** A call takes effect, and its caller never hears. */
  | "timeout"
  /** A call is refused for good. */
  | "refusal"
  /** A request's answer is lost, so the client sends it again. */
  | "lost reply"
  /** A handled message comes again. */
  | "redelivery"
  /** A step fails on every delivery of a message, until the queue gives up. */
  | "outage"
  /** A lock or a claim runs out while it is held. */
  | "expiry";

/** Nothing has failed: the same work merely comes twice. */
export function isMereRepeat(fault: FaultKind | undefined): boolean {
  return fault === "lost reply" || fault === "redelivery";
}
