import type { Operation } from "../../model/design.js";
import type { Anomaly } from "../observed/anomaly.js";
import type { Difference } from "../observed/differences.js";
import type { Trail } from "../observed/trail.js";
import { historyOf } from "../observed/writes.js";
import { workViewer } from "../outcome/compared-state.js";
import { differencesOf } from "../outcome/difference.js";
import { happyPathOf } from "../outcome/failure-path.js";
import type { Lab } from "../prepared-design.js";
import { drain, runOperation } from "../run.js";
import { trailFrom } from "../search/search.js";
import type { Found } from "../start/find-witnesses.js";
import { trailsOf, type Witness } from "../start/witness.js";
import { retriesOf, withLostReply } from "./faults/fault-points.js";
import { sharedKeyIn } from "./faults/shared-keys.js";
import { WorkJudge } from "./faults/work-judge.js";
import { letMessagesWait } from "./ordering/waiting-messages.js";
import { Trial } from "./trial.js";
import type { Watch } from "./watch-declared-rules.js";

/** More runs than a poll needs for the few rows of any start. */
const RUNS_TO_REST = 6;

export function trialOf(lab: Lab, witness: Witness): Trial {
  return new Trial(lab, witness, witness.layers, [{ operation: witness.operation.name, params: witness.params }]);
}

function endsOk(run: Trail, operation: Operation): boolean {
  return historyOf(run).events.some(
    (event) => event.kind === "end" && event.ending === "ok" && event.by?.program.operation === operation,
  );
}

/** Runs a witness to rest. A request that turns its caller away must leave no work behind. */
export function runAlone(trial: Trial, watch: Watch, witness: Witness, { search }: Found): void {
  const { lab } = trial;
  if (witness.acts && trial.world.messages.length > 0) letMessagesWait(trial, watch, trial.calls);
  for (const trail of trailsOf(lab, witness)) {
    watch.moves(trail, "alone");
    const settled = watch.finish(trail, "alone");
    watch.report("shared key", settled, "alone", () => sharedKeyIn(lab, settled));
    const end = historyOf(trail).events.find((event) => event.kind === "end");
    if (end?.kind !== "end" || !end.by) continue;
    if (witness.acts || end.ending === "ok")
      watch.anomalies.push({ kind: "solo", attempt: end.by, trial, trail: settled, cause: "alone" });
    if (end.ending === "ok" || !witness.acts || witness.operation.trigger.kind === "poll") continue;
    const happy = happyPathOf(
      lab,
      search
        .best()
        .flatMap((other) => trailsOf(lab, other))
        .filter((run) => endsOk(run, witness.operation)),
    );
    // A message that fails comes again, and a lookup may then let it through. Its work must stand once.
    const isMadeGood = end.ending === "failed" && endsOk(settled, witness.operation);
    const wholes = isMadeGood ? trailsOf(lab, witness).filter((run) => endsOk(run, witness.operation)) : [];
    const complete = wholes.map((whole) => trial.settled(whole));
    watch.report("turned away", settled, "alone", () => new WorkJudge(trial, complete, happy).judge(settled));
  }
}

function isRepeatedEffect(difference: Difference): boolean {
  const { kind, key } = difference.fact;
  return difference.kind === "extra" && difference.repeats && kind === "effect" && key.length > 0;
}

function runUntilRest(lab: Lab, witness: Witness): Anomaly[] {
  const { machine } = lab;
  const { operation: poll, params } = witness;
  const viewOf = workViewer(lab);
  const again = (trail: Trail): Trail => drain(machine, runOperation(machine, trail, poll, params));
  const once = again(trailFrom(witness.world));
  const twice = again(once);
  let [before, last] = [once, twice];
  for (let runs = 2; runs < RUNS_TO_REST; runs++) [before, last] = [last, again(last)];
  if (viewOf(before.world).key === viewOf(last.world).key) return [];
  lab.restless.add(poll);
  const isForRows = historyOf(once).events.some(
    (event) => event.kind === "sql" && event.statement.kind === "select" && event.answer.reads.length > 0,
  );
  const differences = differencesOf(lab.design, viewOf(twice.world), viewOf(once.world)).filter(isRepeatedEffect);
  if (!isForRows || differences.length === 0) return [];
  return [{ kind: "restless", differences, trial: trialOf(lab, witness), trail: twice, cause: "alone" }];
}

/** Finds the polls that never come to rest, and tells the lab. Those that keep repeating an effect are anomalies. */
export function findRestless(lab: Lab, found: ReadonlyMap<Operation, Found>): Anomaly[] {
  return lab.machine
    .operationsOn("poll")
    .flatMap((poll) => found.get(poll)?.search.acting() ?? [])
    .flatMap((witness) => runUntilRest(lab, witness));
}

/** The first run in which sending the request again, after its reply was lost, does more than once does. */
export function harmOfRepeat(lab: Lab, witnesses: readonly Witness[]): Anomaly[] {
  for (const witness of witnesses.filter(({ acts }) => acts)) {
    const trial = trialOf(lab, witness);
    const [answered] = trailsOf(lab, witness);
    const sender = answered?.world.actors[0];
    if (!answered || !sender) continue;
    const once = trial.settled(answered);
    const judge = new WorkJudge(trial, [once], happyPathOf(lab, [once]));
    for (const twice of retriesOf(trial, withLostReply(answered, sender), sender)) {
      const trail = trial.settled(twice);
      const observation = judge.judge(trail);
      if (observation) return [{ ...observation, trial, trail, cause: "fault" }];
    }
  }
  return [];
}
