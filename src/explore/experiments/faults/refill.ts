/**
 * A job moves what has gathered to a second place, and saves it from there. A crash leaves it in that place, and the next
 * run rescues it, unless more has gathered meanwhile and is moved on top of it.
 */

import { footprintOf } from "../../../analysis/access/footprint.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { partsOf } from "../../../analysis/dataflow/slots.js";
import type { Design, Operation } from "../../../model/design.js";
import type { AnomalyDetail } from "../../observed/anomaly.js";
import type { Trail } from "../../observed/trail.js";
import { happyPathOf } from "../../outcome/failure-path.js";
import { runOperation } from "../../run.js";
import { trailFrom } from "../../search/search.js";
import { load, slice } from "../../start/data/data.js";
import { dataOf } from "../../start/data/world-to-data.js";
import type { Found, WitnessedDesign } from "../../start/find-witnesses.js";
import type { Witness } from "../../start/witness.js";
import { Trial } from "../trial.js";
import type { Watch } from "../watch-declared-rules.js";
import { judgeEach } from "./fault.js";
import { strikes } from "./fault-points.js";
import { WorkJudge } from "./work-judge.js";

const MOST_FEEDERS = 2;

/** A run of the job, and a request that gives it more to move. */
interface Refill {
  readonly trial: Trial;
  readonly feeder: Found;
  readonly witness: Witness;
}

/** The resources that it empties into others. */
function movedBy(job: Operation, design: Design): string[] {
  if (job.trigger.kind !== "poll" && job.trigger.kind !== "cron") return [];
  const { puts, removes } = footprintOf(job, design);
  return flowOf(job, design).assignments.flatMap(({ slot, term, how }) => {
    const { kind, owner: target } = partsOf(slot);
    if (kind !== "resource" || how !== "update") return [];
    return term.slots
      .map(partsOf)
      .filter(({ kind, owner }) => kind === "resource" && owner !== target && (puts.has(owner) || removes.has(owner)))
      .map(({ owner }) => owner);
  });
}

export function refillsOf({ lab, found }: WitnessedDesign, first: Witness | undefined): Refill[] {
  const moved = first ? movedBy(first.operation, lab.design) : [];
  if (!first || moved.length === 0) return [];
  const feeds = (other: Operation): boolean =>
    other.trigger.kind === "request" && moved.some((name) => footprintOf(other, lab.design).puts.has(name));
  const feeders = [...found.values()].filter(({ search }) => feeds(search.operation));
  return feeders.slice(0, MOST_FEEDERS).flatMap((feeder) => {
    const { operation, params, layers } = first;
    const [witness] = feeder.search.acting();
    const loaded = load(lab, slice(layers, lab.scopeOfAll([operation, feeder.search.operation])));
    if (!witness || !loaded) return [];
    return { trial: new Trial(lab, loaded, layers, [{ operation: operation.name, params }]), feeder, witness };
  });
}

export function strikeAndRefill({ trial, feeder, witness }: Refill, watch: Watch): void {
  const { lab, world } = trial;
  const [[job], [call]] = [trial.operations, trial.calls];
  if (!job || !call) return;
  const params = feeder.search.aimed(dataOf(world), witness);
  const run = (trail: Trail): Trail => runOperation(lab.machine, trail, job, call.params);
  const fed = (trail: Trail): Trail => runOperation(lab.machine, trail, witness.operation, params);
  // One run for what was left, and one for what is new. A poll gets those as the system settles.
  const recovered = (trail: Trail): Trail => (job.trigger.kind === "cron" ? run(run(trail)) : trail);
  const start = trailFrom(world);
  const answered = run(start);
  const wholes = [answered, start].map((trail) => trial.settled(recovered(fed(trail))));
  // A crash leaves the batch wherever another fault could, and no failure path deals with it.
  const crashes = strikes(trial, answered, answered).filter((trail) => trail.world.fault === "crash");
  const struck = crashes.map((trail) => recovered(fed(trail)));
  const work = new WorkJudge(trial, wholes, happyPathOf(lab, wholes));
  // The job has run again, so doing none of the work is no way out, and nothing is left behind from that.
  const judge = (settled: Trail): AnomalyDetail | undefined => {
    const detail = work.judge(settled);
    return detail?.kind === "unfinished" ? { ...detail, leftBehind: [] } : detail;
  };
  judgeEach(trial, watch, { judge }, struck);
}
