import { footprintOf } from "../../../analysis/access/footprint.js";
import { memoised } from "../../../model/collections.js";
import type { Design, Operation } from "../../../model/design.js";
import { allSteps } from "../../../model/steps.js";
import type { Event } from "../../../simulate/events.js";
import { withoutCells } from "../../../simulate/outside-events.js";
import { mayLag, sentBy } from "../../../sql/stores.js";
import type { Anomaly, AnomalyDetail, AnomalyOf } from "../../observed/anomaly.js";
import { masked } from "../../observed/differences.js";
import type { Trail } from "../../observed/trail.js";
import { historyOf, isDeed } from "../../observed/writes.js";
import { outcomeViewer } from "../../outcome/compared-state.js";
import { differencesOf } from "../../outcome/difference.js";
import { runOperation } from "../../run.js";
import { trailFrom } from "../../search/search.js";
import { load, slice } from "../../start/data/data.js";
import type { Call } from "../../start/data/world.js";
import { freeze } from "../../start/data/world-to-data.js";
import type { Found } from "../../start/find-witnesses.js";
import { Trial } from "../trial.js";
import type { Watch } from "../watch-declared-rules.js";

/** Whether an operation has a read that may be answered from an older state. */
export const lagsIn = memoised((design: Design) =>
  memoised(({ steps }: Operation): boolean =>
    allSteps(steps).some(
      (step) => ("replica" in step && step.replica === true) || sentBy(step).some((each) => mayLag(design, each)),
    ),
  ),
);

/** What one operation's callers were told. */
function answersIn(events: readonly Event[], operation: Operation): string {
  const own = events.filter(({ by }) => by?.program.operation === operation);
  return JSON.stringify(
    own.flatMap((event) => {
      if (event.kind === "show") return [event.label, masked(event.value)];
      return event.kind === "end" ? [event.ending] : [];
    }),
  );
}

function misledByReplica(trial: Trial, settled: Trail, prompt: readonly Trail[]): AnomalyDetail | undefined {
  const { lab } = trial;
  const { events } = historyOf(settled);
  const read = events.find((event) => event.kind === "sql" && event.lagging);
  const reader = read?.by;
  if (!read || !reader) return undefined;
  const { operation } = reader.program;
  const deeds = events
    .filter((event) => event.by === reader && isDeed(event))
    .map((event) => events.indexOf(event) < events.indexOf(read));
  const mustSee =
    operation.readYourWrites === true ||
    deeds.includes(true) ||
    (operation.trigger.kind === "queue" && reader.seat === undefined);
  const viewOf = outcomeViewer(lab);
  const [differences = []] = prompt
    .map(({ world }) => differencesOf(lab.design, viewOf(settled.world), viewOf(world)))
    .sort((a, b) => a.length - b.length);
  const answersDiffer =
    operation.trigger.kind === "request" &&
    prompt.every((other) => answersIn(historyOf(other).events, operation) !== answersIn(events, operation));
  const isHarmed = differences.length > 0 ? mustSee || deeds.includes(false) : mustSee && answersDiffer;
  return isHarmed ? { kind: "misled", read, differences } : undefined;
}

/** The requests take turns, while replicas may answer from any earlier state. */
export function lagReplicas(trial: Trial, watch: Watch, calls: readonly Call[]): void {
  const policy = { overlap: 1, requestsFirst: true, drains: true };
  const prompt: Trail[] = [];
  trial.explore(policy, { onWorld: (trail, isFinal) => isFinal && prompt.push(trial.settled(trail)) }, calls);
  const judge = (last: Trail): void => {
    if (!historyOf(last).events.some((event) => event.kind === "sql" && event.lagging)) return;
    const settled = watch.finish(last, "replica");
    watch.report("misled", settled, "replica", () => misledByReplica(trial, settled, prompt));
  };
  // A miss that the primary makes good ends in the same state as a hit, so no whole run need show it.
  const onMove = ({ events }: Trail): void => trial.lab.reach.note(events, false);
  trial.explore(policy, { onMove, onWorld: (trail, isFinal) => isFinal && judge(trail) }, calls, true);
}

/** From data in which a cache entry was left wrong: does a reader write or do something else because of it? */
export function feedStaleEntry({ trial, trail, wrong }: AnomalyOf<"mirror">, { search }: Found): Anomaly[] {
  if (!(trial instanceof Trial)) return [];
  const { lab } = trial;
  const { operation, scope } = search;
  const resource = wrong.cell?.resource;
  if (resource === undefined || !footprintOf(operation, lab.design).gets.has(resource)) return [];
  const { start, plain } = freeze(lab.machine, trail.world, trial.start);
  const stale = {
    ...start,
    resources: {
      ...start.resources,
      [resource]: [{ key: wrong.key, value: plain({ value: wrong.actual }).value ?? null }],
    },
  };
  const layers = { top: stale, below: trial.layers };
  const viewOf = outcomeViewer(lab);
  return search.best().flatMap((witness): Anomaly[] => {
    const base = slice(layers, scope);
    const params = search.aimed(base, witness);
    const loaded = load(lab, base);
    if (!loaded) return [];
    const reading = new Trial(lab, loaded, layers, [{ operation: operation.name, params }]);
    const runFrom = (world: Trail["world"]): Trail =>
      reading.settled(runOperation(lab.machine, trailFrom(world), operation, params));
    const [misled, informed] = [
      runFrom(loaded.world),
      runFrom(withoutCells(loaded.world, (cell) => cell.resource === resource)),
    ];
    const { events } = historyOf(misled);
    const read = events.find((event) => event.kind === "get" && event.present && event.cell.resource === resource);
    const differences = differencesOf(lab.design, viewOf(misled.world), viewOf(informed.world));
    const hasActed = viewOf(misled.world).key !== viewOf(reading.idle.world).key;
    return read && hasActed && differences.length > 0
      ? [{ kind: "misled", read, differences, trial: reading, trail: misled, cause: "replica" }]
      : [];
  });
}
