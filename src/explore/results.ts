import { unique } from "../model/collections.js";
import type { Operation } from "../model/design.js";
import type { Trial } from "./experiments/trial.js";
import { Watch } from "./experiments/watch-declared-rules.js";
import type { Anomaly } from "./observed/anomaly.js";
import type { Cut } from "./observed/coverage.js";

/** What the experiments on one version of a design have shown so far, and which of them were cut short. */
export class Results {
  readonly anomalies: Anomaly[] = [];
  readonly cuts: Cut[] = [];

  shownBy(trial: Trial, experiment: (watch: Watch) => void): Anomaly[] {
    const { budget } = trial.lab;
    const watch = new Watch(trial);
    budget.doing = unique(trial.operations.map(({ name }) => name)).join(" with ");
    if (budget.isLate) trial.isComplete = false;
    else experiment(watch);
    return watch.anomalies;
  }

  record(kind: Cut["kind"], trial: Trial, anomalies: readonly Anomaly[]): void {
    this.anomalies.push(...anomalies);
    if (!trial.isComplete) this.cuts.push({ kind, operations: unique(trial.operations) });
  }

  conduct(kind: Cut["kind"], trial: Trial, experiment: (watch: Watch) => void): void {
    this.record(kind, trial, this.shownBy(trial, experiment));
  }

  /** A budget ran out before some race of these. */
  skip(group: readonly Operation[]): void {
    this.cuts.push({ kind: "race", operations: unique(group), isSkipped: true });
  }
}
