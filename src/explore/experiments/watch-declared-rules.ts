import { referrersOf } from "../../analysis/access/references.js";
import { mirrorName } from "../../analysis/state/declared-mirrors.js";
import { type Invariant, named } from "../../model/design.js";
import type { Value } from "../../model/sql.js";
import { type Event, isGivenUp } from "../../simulate/events.js";
import { compareValues } from "../../simulate/expression/index.js";
import { offenders, wrongMirrors } from "../declared-rules.js";
import type { Anomaly, AnomalyDetail, Cause } from "../observed/anomaly.js";
import type { Trail } from "../observed/trail.js";
import { historyOf, type Write } from "../observed/writes.js";
import { isPutOff, neverAcknowledged } from "./queue-anomaly.js";
import type { Trial } from "./trial.js";

function fell(before: Value | undefined, after: Value | undefined): boolean {
  return (
    before !== undefined && before !== null && after !== undefined && after !== null && compareValues(after, before) < 0
  );
}

/** Holds the runs of one trial to what the design declares: invariants, mirrors, monotonic values and references. */
export class Watch {
  readonly anomalies: Anomaly[] = [];
  private readonly seen = new Set<string>();
  private readonly always: readonly Invariant[];
  private readonly hasMonotonic: boolean;

  constructor(private readonly trial: Trial) {
    const { scope, lab, world } = trial;
    this.always = scope.invariants.filter(
      (invariant) => invariant.when === "always" && offenders(lab.machine, world, invariant).length === 0,
    );
    this.hasMonotonic = lab.hasMonotonic(scope);
  }

  /** Keeps the first, and so the shortest, of each sort. One that needs no fault is worth more than one that does. */
  report(sort: string, trail: Trail, cause: Cause, observe: () => AnomalyDetail | undefined): void {
    if (this.seen.has(sort) || this.seen.has(sort + trail.world.fault)) return;
    const observation = observe();
    if (!observation || isGivenUp(historyOf(trail).events)) return;
    this.seen.add(sort + (trail.world.fault ?? ""));
    this.anomalies.push({ trial: this.trial, trail, cause, ...observation });
  }

  private fallenColumn({
    kind,
    subject,
    before,
    after,
  }: Pick<Write, "kind" | "subject" | "before" | "after">): string | undefined {
    const { entities, resources } = this.trial.lab.design;
    const hasFallen = (column: string): boolean => fell(before?.[column], after?.[column]);
    if (kind === "row") return named(entities, subject)?.monotonic.find(hasFallen);
    return named(resources, subject)?.monotonic && hasFallen("value") ? "value" : undefined;
  }

  private lowers(event: Event): boolean {
    if (event.kind === "commit")
      return event.changes.some(({ table, before, after }) =>
        this.fallenColumn({ kind: "row", subject: table, before, after }),
      );
    return (
      event.kind === "write" &&
      fell(event.before, event.after) &&
      named(this.trial.lab.design.resources, event.cell.resource)?.monotonic === true
    );
  }

  /** Judges the last move of a trail. */
  move(trail: Trail, cause: Cause): void {
    const { events } = trail;
    // A lap that waits for another request ends in the same state as no lap, so no whole run need show it.
    if (this.trial.lab.reach.isWaiting && cause === "race") this.trial.lab.reach.note(events, false);
    if (this.always.length > 0 && events.some((event) => event.kind === "commit" && event.changes.length > 0)) {
      for (const invariant of this.always) this.invariant(invariant, trail, cause);
    }
    const lowering = this.hasMonotonic ? events.find((event) => this.lowers(event)) : undefined;
    if (!lowering) return;
    this.report(`regression ${lowering.by?.program.operation.name}`, trail, cause, () => {
      const write = historyOf(trail).writes.findLast((other) => this.fallenColumn(other));
      return write && { kind: "regression", write, column: this.fallenColumn(write) ?? "" };
    });
  }

  /** Judges every move after `from`. */
  moves(trail: Trail, cause: Cause, from?: Trail): void {
    if (trail === from || !trail.previous || (this.always.length === 0 && !this.hasMonotonic)) return;
    this.moves(trail.previous, cause, from);
    this.move(trail, cause);
  }

  private invariant(invariant: Invariant, trail: Trail, cause: Cause): void {
    this.report(`invariant ${invariant.name}`, trail, cause, () => {
      const rows = offenders(this.trial.lab.machine, trail.world, invariant);
      return rows.length > 0 ? { kind: "invariant", invariant, rows } : undefined;
    });
  }

  private orphans(trail: Trail, cause: Cause): void {
    const { design } = this.trial.lab;
    const { committed } = trail.world.database;
    const loose = this.trial.scope.tables.flatMap((table) =>
      referrersOf(table, design).filter(({ reference }) => !reference.enforced),
    );
    for (const referrer of loose) {
      const { child, reference } = referrer;
      const { columns, parent, parentColumns } = reference;
      this.report(`orphan ${child.name}.${columns}`, trail, cause, () => {
        const keyOf = (row: Write["before"], names: readonly string[]): string =>
          names.map((name) => row?.[name]).join();
        const live = new Set(committed.rows(parent).map(({ values }) => keyOf(values, parentColumns)));
        const dangling = committed
          .rows(child.name)
          .map(({ values }) => keyOf(values, columns))
          .filter((key) => !live.has(key));
        const isOrphaning = ({ subject, before, after }: Write): boolean =>
          subject === parent && !after && dangling.includes(keyOf(before, parentColumns));
        const deletion = dangling.length > 0 ? historyOf(trail).writes.find(isOrphaning) : undefined;
        return deletion && { kind: "orphan", referrer, deletion };
      });
    }
  }

  /** Judges a run that has settled. What is as wrong with no request at all is not the run's doing. */
  private rest(trail: Trail, cause: Cause): void {
    const { lab, scope } = this.trial;
    const { machine } = lab;
    this.report("unacknowledged", trail, cause, () => neverAcknowledged(lab, trail));
    if (isPutOff(trail)) return;
    for (const invariant of scope.invariants) {
      if (invariant.when === "settled" && offenders(machine, this.trial.idle.world, invariant).length === 0)
        this.invariant(invariant, trail, cause);
    }
    for (const mirror of scope.mirrors) {
      this.report(`mirror ${mirrorName(mirror)}`, trail, cause, () => {
        const [wrong] = wrongMirrors(machine, trail.world, [mirror]);
        return wrong && wrongMirrors(machine, this.trial.idle.world, [mirror]).length === 0
          ? { kind: "mirror", wrong }
          : undefined;
      });
    }
    this.orphans(trail, cause);
  }

  /** Settles a finished run, and judges all that follows it. */
  finish(trail: Trail, cause: Cause): Trail {
    const settled = this.trial.settled(trail);
    const { reach } = this.trial.lab;
    if (reach.isWaiting) reach.note(historyOf(settled).events);
    this.moves(settled, cause, trail);
    this.rest(settled, cause);
    return settled;
  }
}
