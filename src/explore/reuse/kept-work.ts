import type { AllowanceUse } from "../outcome/allowances.js";
import type { Lab } from "../prepared-design.js";
import { load } from "../start/data/data.js";
import { meetingsOf } from "../start/pairs/pair-starts.js";
import { digest } from "./content-keys.js";
import { foundContent } from "./start-content.js";

interface Done {
  readonly result: unknown;
  readonly states: number;
  readonly allowed: readonly AllowanceUse[];
}

export type Shelf = Map<string, Done>;

const MOST_KEPT = 10_000;

/**
 * Keeps the result of some work under the content that it depends on. What an earlier version of this audit has done
 * is free. What an earlier audit has done is charged as if it had run, so that the report is that of a first audit.
 */
export class KeptWork {
  /** Naming content has a cost, so there is a shelf only where the same work is likely to come again. */
  constructor(
    private readonly ofThisAudit?: Shelf,
    private readonly ofEarlierAudits?: Shelf,
  ) {}

  recall<Result>({ budget, allowed }: Lab, content: () => unknown, work: () => Result): Result {
    const shelves = [this.ofThisAudit, this.ofEarlierAudits].filter((shelf) => shelf !== undefined);
    if (shelves.length === 0) return work();
    const key = digest(JSON.stringify(content()));
    const own = this.ofThisAudit?.get(key);
    let done = own ?? this.ofEarlierAudits?.get(key);
    if (done) {
      for (const [allowance, subject] of done.allowed) allowed.note(allowance, subject);
      if (!own) budget.spend(done.states);
    } else {
      const before = budget.states;
      const [result, uses] = allowed.during(work);
      done = { result, states: budget.states - before, allowed: uses };
    }
    for (const shelf of budget.isLate ? [] : shelves) {
      if (shelf.size >= MOST_KEPT) shelf.clear();
      shelf.set(key, done);
    }
    return done.result as Result;
  }

  readonly meetingsOf: typeof meetingsOf = (lab, a, b) =>
    this.recall(
      lab,
      () => ["meetings", foundContent(a), foundContent(b), a === b],
      () => meetingsOf(lab, a, b).map(({ loaded: { start }, layers, calls }) => ({ start, layers, calls })),
    ).flatMap(({ start, layers, calls }) => {
      // A world belongs to the machine that loaded it.
      const loaded = load(lab, start);
      return loaded ? { loaded, layers, calls } : [];
    });
}
