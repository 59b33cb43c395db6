/** A job that loops over rows has a piece of work for each. Giving one up says nothing of the others. */
import type { Design } from "../../model/design.js";
import { allSteps } from "../../model/steps.js";
import type { Event } from "../../simulate/events.js";
import { type Difference, type Fact, masked } from "../observed/differences.js";
import type { Trail } from "../observed/trail.js";
import { historyOf, isWriteOf } from "../observed/writes.js";

function isCallOf({ kind, subject, key }: Fact, event: Event): boolean {
  if (kind !== "effect" || event.kind !== "call") return false;
  return event.effect.external === subject && event.effect.args.map(masked).join() === key.join();
}

/** Without the differences that only the laps before and after the struck one made. */
export function withoutOtherLaps(design: Design, trail: Trail, differences: readonly Difference[]): Difference[] {
  const { events, writes } = historyOf(trail);
  const struck = events.findIndex(({ kind }) => kind === "fault");
  const { by: job, step: failed } = events[struck] ?? {};
  const loops = allSteps(job?.program.operation.steps ?? []).filter(({ kind }) => kind === "forRows");
  const outermost = loops.filter((loop) => !loops.some((other) => other !== loop && allSteps([other]).includes(loop)));
  const inLoops = new Set(allSteps(outermost));
  if (!failed || !inLoops.has(failed)) return [...differences];
  const lapAt = (at: number): number =>
    events.findLastIndex(
      ({ kind, by, step }, index) => index <= at && kind === "pass" && by === job && outermost.some((l) => l === step),
    );
  const isOfOtherLap = (at: number): boolean => {
    const { by, step } = events[at] ?? {};
    return by === job && step !== undefined && inLoops.has(step) && lapAt(at) !== lapAt(struck);
  };
  return differences.filter(({ fact }) => {
    const made = [
      ...writes.flatMap((write) => (isWriteOf(design, fact, write) ? write.at : [])),
      ...events.flatMap((event, at) => (isCallOf(fact, event) ? at : [])),
    ];
    return made.length === 0 || !made.every(isOfOtherLap);
  });
}
