import type { AllowanceUse } from "../outcome/allowances.js";
import type { Route } from "../search/known-routes.js";
import type { Shelf } from "./kept-work.js";
import { LastStarts } from "./last-starts.js";

/** What a whole race came to, as plain data. */
export interface RaceResult {
  readonly states: number;
  readonly allowed: readonly AllowanceUse[];
  /** Says what it showed. Empty where that was nothing. */
  readonly shown: string;
  /** To each overlap that showed something. */
  readonly routes: readonly Route[];
}

export type Entries = readonly (readonly [content: string, result: RaceResult])[];

const MOST_RESULTS = 100_000;

/**
 * The results of races by their content, from one audit to the next. It saves time and changes nothing else: a race that
 * is found here is charged to the budgets as if it had run.
 */
export class Archive {
  private readonly results = new Map<string, RaceResult>();
  private added: [string, RaceResult][] = [];
  /** The starts of pairs and the verdicts on fixes. They stay in this process. */
  shelf: Shelf | undefined;
  lastStarts: LastStarts | undefined;

  /** For a process that is going to audit one design again and again. */
  keepMore(): void {
    this.shelf ??= new Map();
    this.lastStarts ??= new LastStarts();
  }

  get(content: string): RaceResult | undefined {
    return this.results.get(content);
  }

  add(content: string, result: RaceResult): void {
    if (this.added.length < MOST_RESULTS) this.added.push([content, result]);
    this.include([[content, result]]);
  }

  /** Takes in what another thread or process has found. */
  include(entries: Entries): void {
    for (const [content, result] of entries) this.results.set(content, result);
    if (this.results.size <= MOST_RESULTS) return;
    for (const oldest of [...this.results.keys()].slice(0, -MOST_RESULTS / 2)) this.results.delete(oldest);
  }

  all(): Entries {
    return [...this.results];
  }

  /** What was added since the last call. */
  takeNews(): Entries {
    const news = this.added;
    this.added = [];
    return news;
  }
}
