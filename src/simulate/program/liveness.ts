import { memoised } from "../../model/collections.js";
import type { Row } from "../../model/sql.js";
import type { Instruction, Program } from "./types.js";

/** Where control may go after an instruction, failures included. */
export function followersOf({ next, rescues }: Instruction): number[] {
  return [...next, ...rescues.map((rescue) => rescue.target)];
}

/** For each instruction, the slots that may still be read from there on. */
export const liveSlots = memoised(({ instructions }: Program): readonly (readonly number[])[] => {
  const live = instructions.map((instruction) => new Set(instruction.uses));
  for (let changed = true; changed; ) {
    changed = false;
    for (const [pc, instruction] of [...instructions.entries()].reverse()) {
      const here = live[pc] as Set<number>;
      const size = here.size;
      for (const target of instruction.next) {
        for (const slot of live[target] ?? []) if (!instruction.binds.includes(slot)) here.add(slot);
      }
      for (const { target } of instruction.rescues) for (const slot of live[target] ?? []) here.add(slot);
      changed ||= here.size > size;
    }
  }
  return live.map((slots) => [...slots].sort((a, b) => a - b));
});

/** The slot of a consumer's `message_id`, where no step looks at it. */
export const unreadIdSlot = memoised((program: Program): number | undefined => {
  const slot = program.operation.trigger.kind === "queue" ? program.slots.get("message_id") : undefined;
  return program.instructions.some(({ uses }) => uses.includes(slot ?? -1)) ? undefined : slot;
});

/** A message's id follows the order of publishing, and tells nothing to a consumer that does not look at it. */
export function paramsSeenBy(program: Program | undefined, params: Row): Row {
  if (program && unreadIdSlot(program) === undefined) return params;
  const { message_id: _, ...others } = params;
  return others;
}
