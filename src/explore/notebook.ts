/** What the experiments on one version of a design leave for those on the next, which differs in a few steps. */
import type { Operation } from "../model/design.js";
import { contentOf, trialContent } from "./content.js";
import type { Trial } from "./experiments/trial.js";
import type { Allowed } from "./outcome/theory.js";

function awaitedIn({ lab, scope }: Trial): string {
  return scope.operations.map((operation) => lab.reach.keyOf(operation)).join(";");
}

function castOf(operations: readonly Operation[]): string {
  return JSON.stringify(operations.map(({ name }) => name).sort());
}

/** A race that showed nothing. With fewer invariants to break, it would show nothing either. */
interface Quiet {
  readonly invariants: readonly string[];
  readonly allowed: Allowed;
}

export class Notebook {
  private readonly cut = new Set<string>();
  private readonly telling = new Set<string>();

  constructor(private readonly quiet = new Map<string, Quiet>()) {}

  /** An edit is judged on its own: it takes over no search that was cut short. */
  forEdit(): Notebook {
    return new Notebook(this.quiet);
  }

  /** Runs a race unless its like is known to show nothing. `run` says whether it showed anything. */
  unlessQuiet(trial: Trial, overlap: number, run: () => boolean): void {
    const { allowed } = trial.lab;
    const awaited = awaitedIn(trial);
    const content = trialContent(trial) + overlap + awaited;
    const invariants = trial.scope.invariants.map(contentOf);
    const known = this.quiet.get(content);
    if (known && invariants.every((each) => known.invariants.includes(each))) {
      for (const [allowance, subjects] of known.allowed.used)
        for (const each of subjects) allowed.note(allowance, each);
    } else if (run()) this.telling.add(castOf(trial.operations.slice(0, 2)));
    else if (trial.isComplete && awaitedIn(trial) === awaited) this.quiet.set(content, { invariants, allowed });
  }

  /** Some race of these two has shown something. */
  wasTelling(pair: readonly Operation[]): boolean {
    return this.telling.has(castOf(pair));
  }

  noteCut(trial: Trial): void {
    this.cut.add(castOf(trial.operations));
  }

  /** A search of these operations has already used up its budget, so the report says that they are incomplete. */
  wasCut(trial: Trial): boolean {
    return this.cut.has(castOf(trial.operations));
  }
}
