/** The allowances that hold for a whole run. Each is applied by the experiment that compares such runs. */
import type { Allowance } from "../observed/coverage.js";

export const ANY_ROW: Allowance = {
  name: "any row",
  when: "a worker uses `SKIP LOCKED`",
  allows: "another of the waiting rows to be taken",
};

export const NEXT_RUN: Allowance = {
  name: "next run",
  when: "after a fault",
  allows: "work that a cron's next period finishes, or a row that the next request reuses",
};

export const FALLBACK: Allowance = {
  name: "fallback",
  when: "a lookup or a cache read fails before any work is done, and the request catches that",
  allows: "the work that it does instead, unless the answer would have stopped it",
};

export const CHORE: Allowance = {
  name: "chore",
  when: "a request clears away rows whose time has passed",
  allows: "that clearing to stand by itself, or to be finished by the next request",
};

export const DROPPED: Allowance = {
  name: "dropped",
  when: "a cron's guarded write matches nothing in a race",
  allows: "work that its next period does",
};

export const STOPPED: Allowance = {
  name: "stopped",
  when: "a worker saves each lap of a `while`, or of a loop that is written out, under a guard, and stops since another request has changed that row",
  allows: "the laps that it had done, but no payment and no repeat",
};

export const BATCH: Allowance = {
  name: "batch",
  when: "a request comes between two rows of a poll's loop",
  allows: "the outcome of a run that had found only the earlier rows, and left the others to the next",
};

export const CONTEST: Allowance = {
  name: "contest",
  when: "messages about different rows only compete for something, such as the last unit",
  allows: "either of them to come first",
};

export const HANDED_ON: Allowance = {
  name: "handed on",
  when: "a refusal leaves a row in a state whose only way on is to where the whole work ends",
  allows: "the rest of the work to stand, and the call to be missing",
};

export const WATCHER: Allowance = {
  name: "watcher",
  when: "the design's own failure path ran, and one of a message's subscribers only acts on a level, such as low stock, in data of its own",
  allows: "that subscriber's work to stand without the rest",
};

export const CLIENT_KEY: Allowance = {
  name: "client key",
  when: "a client that retries makes up the idempotency key of a call",
  allows: "two requests under one key to be taken as equal",
};
