import { named, type Operation } from "../../model/design.js";
import { worldWith } from "../../simulate/world.js";
import { Trial } from "../experiments/trial.js";
import { isEcho } from "../observed/setup.js";
import type { Lab } from "../prepared-design.js";
import { load, slice } from "../start/data/data.js";
import { contentOf } from "./content-keys.js";

/** The same requests from the same start, in a design with an edit made. Undefined where they no longer fit it. */
export function trialAfterEdit(lab: Lab, old: Trial): Trial | undefined {
  const now = ({ name }: Operation): Operation | undefined => named(lab.design.operations, name);
  const isSentAlike = (operation: Operation): boolean => {
    const [edited, { parameters }] = [now(operation), old.lab.machine.programOf(operation)];
    return (
      edited !== undefined &&
      contentOf(edited.trigger) === contentOf(operation.trigger) &&
      edited.singleton === operation.singleton &&
      lab.machine.programOf(edited).parameters.every((name) => parameters.includes(name))
    );
  };
  const [before, after] = [old.lab.design, lab.design];
  // These decide who can overlap whom.
  if (before.instances !== after.instances || (isEcho(old) && contentOf(before.queues) !== contentOf(after.queues)))
    return undefined;
  if (!old.scope.operations.every(isSentAlike) || old.world.messages.length > 0) return undefined;
  // Only start data tells which polls never come to rest.
  if (old.scope.operations.some((operation) => old.lab.restless.has(operation))) return undefined;
  const loaded = load(lab, slice(old.layers, lab.scopeOfAll(old.operations.flatMap((each) => now(each) ?? []))));
  if (!loaded) return undefined;
  const world = worldWith(loaded.world, { refusals: old.world.refusals });
  const trial = new Trial(lab, { ...loaded, world }, old.layers, old.calls);
  trial.takesTurns = old.takesTurns;
  return trial;
}
