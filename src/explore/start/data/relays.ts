import { footprintOf } from "../../../analysis/access/footprint.js";
import type { Operation } from "../../../model/design.js";
import type { Message } from "../../../simulate/world.js";
import { isIdleIn } from "../../idle-polls.js";
import type { Trail } from "../../observed/trail.js";
import { wholeView } from "../../outcome/view.js";
import type { Lab } from "../../prepared-design.js";
import { drain, runOperation } from "../../run.js";

/** Each step of a saga goes through the outbox again. */
const MOST_ROUNDS = 8;

/** A poll that passes on what others leave in an outbox. */
export function isRelay(lab: Lab, operation: Operation): boolean {
  const { reads, publishes } = footprintOf(operation, lab.design);
  return (
    operation.trigger.kind === "poll" &&
    (publishes.size > 0 || [...reads.keys()].some((table) => lab.roles.ofTable(table) === "outbox"))
  );
}

/** The run, gone on until its outboxes have nothing more. The same trail where they had nothing. */
export function relayed(
  lab: Lab,
  operation: Operation,
  drained: Trail,
  holdsBack?: (message: Message) => boolean,
): Trail {
  const { machine, design } = lab;
  const relays = [operation, ...lab.conflicts.downstreamOf(operation)].filter((each) => isRelay(lab, each));
  const rounds = [drained];
  for (const before of relays.length > 0 ? rounds : []) {
    const after = relays.reduce(
      (at, relay) =>
        isIdleIn(machine, relay, at.world) ? at : drain(machine, runOperation(machine, at, relay), holdsBack),
      before,
    );
    if (after === before || wholeView(design, after.world).key === wholeView(design, before.world).key) return before;
    if (rounds.length < MOST_ROUNDS) rounds.push(after);
  }
  // Some polls find work every time.
  return (isRelay(lab, operation) ? drained : rounds[1]) ?? drained;
}
