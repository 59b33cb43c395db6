import { type Enclosure, framesOf } from "../facts/program.js";
import type { MemoryPiece } from "../map/memory.js";
import type { Removal } from "../map/removal.js";
import type { PieceChange } from "../map/siblings.js";
import { entryTestOf } from "../map/signs.js";

/** Whether the sibling's entry only marks a passing state of a thing, whose end still removes it from the other. */
export function mayGoLater(
  forgotten: MemoryPiece,
  evicted: MemoryPiece,
  { access, bound, isSweep }: Removal,
  drops: readonly PieceChange[],
): boolean {
  const { routine } = access.site;
  // A path that drops a key from a third collection too ends what the key stands for.
  const isTeardown = drops.some((drop) => drop.access.site.routine === routine && drop.piece !== evicted);
  if (isTeardown || bound === "cap" || !bound) return false;
  // So does one where the sibling loses entries for no other reason, unless an entry's own callback takes it out.
  const ends = new Set([
    routine,
    ...drops.flatMap((drop) => (drop.piece === forgotten ? [drop.access.site.routine] : [])),
  ]);
  const goesOtherwise = evicted.removals.some((other) => other.bound && !ends.has(other.access.site.routine));
  if ((routine.name || isSweep) && !goesOtherwise) return false;
  const isOfSibling = entryTestOf(evicted.variable);
  const needsSibling = (frame: Enclosure): boolean =>
    frame.kind === "loop"
      ? frame.over.some(({ variable }) => variable === evicted.variable)
      : frame.kind === "branch" && isOfSibling(frame.node.test);
  return forgotten.removals.some((other) => other.bound && !framesOf(other.access.site).some(needsSibling));
}
