import { remembered } from "../../model/collections.js";
import type { Allowance } from "../observed/coverage.js";

/** An allowance, with something that it was used for. */
export type AllowanceUse = readonly [Allowance, string];

/** The allowances that an audit has used, each with what it was used for. */
export class Allowed {
  readonly used = new Map<Allowance, Set<string>>();
  private readonly byName = new Map<string, Allowance>();
  private recent: Map<string, AllowanceUse> | undefined;

  note(allowance: Allowance, subject: string): void {
    const { name, when, allows } = allowance;
    const first = remembered(this.byName, name, () => ({ name, when, allows }));
    remembered(this.used, first, () => new Set()).add(subject);
    this.recent?.set(`${name} ${subject}`, [first, subject]);
  }

  /** The result of some work, with all that it noted, new or not. */
  during<Result>(work: () => Result): [Result, AllowanceUse[]] {
    const recent = new Map<string, AllowanceUse>();
    this.recent = recent;
    const result = work();
    this.recent = undefined;
    return [result, [...recent.values()]];
  }
}
