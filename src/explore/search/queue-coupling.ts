import { named } from "../../model/design.js";
import { isDelayed, queueOf, takesBatches, timersOf } from "../../model/queues.js";
import type { Machine } from "../../simulate/machine.js";
import type { Program } from "../../simulate/program/types.js";
import { batchFrom } from "../../simulate/queues.js";
import type { Message, World } from "../../simulate/world.js";

export type Batch = readonly [Message, ...Message[]];

/** The message alone and, for a consumer of batches, with all that are waiting. */
export function batchesFrom(machine: Machine, world: World, message: Message): Batch[] {
  const isBatched = takesBatches(machine.program(message.consumer ?? "").operation);
  const rest = isBatched ? batchFrom(machine, world, message).slice(1) : [];
  return rest.length > 0 ? [[message], [message, ...rest]] : [[message]];
}

/**
 * Whether a queue ties work together that shares no data, so that no order of moves can be skipped: by the clock, by
 * what comes in one batch, by a key, an offset or a `cancel`, or by consumers that no step names.
 */
export function areEntangled(machine: Machine, programs: readonly Program[]): boolean {
  const { design } = machine;
  return programs.some(({ operation, instructions }) => {
    const { commits, uniqueBy, deadLetter = "" } = queueOf(design, operation) ?? {};
    const ties = ({ step }: Program["instructions"][number]): boolean =>
      step?.kind === "cancel" ||
      (step?.kind === "publish" && (isDelayed(step) || named(design.queues, step.queue)?.uniqueBy !== undefined));
    return (
      takesBatches(operation) ||
      timersOf(design).includes(operation) ||
      commits === "offset" ||
      uniqueBy !== undefined ||
      machine.consumersOf(deadLetter).length > 0 ||
      instructions.some(ties)
    );
  });
}
