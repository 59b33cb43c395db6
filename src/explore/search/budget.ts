export interface Limits {
  /** The most states that one search may visit. */
  readonly maxStates?: number;
  /** Seconds for all experiments together. */
  readonly timeout?: number;
  /** Called now and then during a long search. */
  readonly onProgress?: (progress: { readonly doing: string; readonly states: number }) => void;
}

const DEFAULT_MAX_STATES = 100_000;
/** Beyond this many requests, the cost of one state counts against the limit. */
const CROWD = 16;
const STATES_BETWEEN_LOOKS = 256;

/** Counts states across experiments, and watches the clock. */
export class Budget {
  readonly maxStates: number;
  states = 0;
  doing = "";
  private nextLook = STATES_BETWEEN_LOOKS;
  private readonly deadline: number;

  constructor(private readonly limits: Limits = {}) {
    this.maxStates = limits.maxStates ?? DEFAULT_MAX_STATES;
    this.deadline = limits.timeout === undefined ? Number.POSITIVE_INFINITY : performance.now() + limits.timeout * 1000;
  }

  /** For many searches together. A lower limit for one search does not lower it. */
  get sharedStates(): number {
    return Math.max(this.maxStates, DEFAULT_MAX_STATES);
  }

  /** For one search. A crowd's states are larger, and each has more moves, so it gets far fewer. */
  statesFor(requests: number): number {
    return Math.floor(this.maxStates * Math.min(1, (CROWD / requests) ** 4));
  }

  get isLate(): boolean {
    return this.limits.timeout !== undefined && performance.now() > this.deadline;
  }

  /** Counts states. False once the time is up. */
  spend(states = 1): boolean {
    this.states += states;
    if (this.states < this.nextLook) return true;
    this.nextLook = this.states + STATES_BETWEEN_LOOKS;
    this.limits.onProgress?.({ doing: this.doing, states: this.states });
    return !this.isLate;
  }
}
