import { remembered } from "../../model/collections.js";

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

/** The allowances that an audit has used, each with what it was used for. */
export class Allowed {
  readonly used = new Map<Allowance, Set<string>>();

  note(allowance: Allowance, subject: string): void {
    remembered(this.used, allowance, () => new Set()).add(subject);
  }
}
