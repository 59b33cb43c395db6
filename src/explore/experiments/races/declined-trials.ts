/** Races in which an external says no to both, so that both take the path that handles it. */
import type { Operation } from "../../../model/design.js";
import { allSteps } from "../../../model/steps.js";
import { identityOf } from "../../../simulate/steps/effects.js";
import { eventsOf } from "../../observed/trail.js";
import type { Lab } from "../../prepared-design.js";
import type { Call } from "../../start/data/world.js";
import type { Meeting } from "../../start/pairs/meetings.js";
import { runEveryWay } from "../../start/paths/single-run.js";

/** The externals whose refusal it answers with work of its own. */
function handledBy({ steps }: Operation): string[] {
  return allSteps(steps).flatMap((step) => {
    if (step.kind !== "try") return [];
    const handling = step.handlers.flatMap(({ body }) => allSteps(body));
    const works = handling.some(({ kind }) => !["end", "pass", "let", "again", "rollback"].includes(kind));
    return allSteps(works ? step.body : []).flatMap((call) => (call.kind === "call" ? call.external : []));
  });
}

export function handleOneRefusal(a: Operation, b: Operation): boolean {
  return handledBy(a).some((external) => handledBy(b).includes(external));
}

/** The meeting with a call refused that both would make. A provider gives one answer to one key. */
export function withDecline(lab: Lab, meeting: Meeting): Meeting | undefined {
  const { world } = meeting.loaded;
  const callsOf = ({ operation: name, params }: Call): string[] => {
    const { operation } = lab.machine.program(name);
    return runEveryWay(lab, world, operation, params)
      .flatMap(eventsOf)
      .flatMap((event) => {
        const isNew = event.kind === "call" && event.result !== "repeat";
        return isNew && handledBy(operation).includes(event.effect.external) ? identityOf(event.effect) : [];
      });
  };
  const [mine = [], theirs = []] = meeting.calls.map(callsOf);
  const shared = mine.find((identity) => theirs.includes(identity));
  return shared ? { ...meeting, loaded: { ...meeting.loaded, world: { ...world, refusals: [shared] } } } : undefined;
}
