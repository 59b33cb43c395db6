/** Which collections are changed together, for the same thing. */
import { groupBy } from "../../model/collections.js";
import type { CodeNode } from "../code.js";
import type { VariableAccess } from "../facts/program.js";
import { partsOf } from "../nodes.js";
import { exclude, isSame } from "./conditions.js";
import { isLasting } from "./life.js";
import type { MemoryPiece } from "./memory.js";

export interface PieceChange {
  readonly piece: MemoryPiece;
  readonly access: VariableAccess;
}

/** Two pieces that one function changes for the same thing. */
export type ChangePair = readonly [PieceChange, PieceChange];

/** A function that touches more than this is a reset of everything, which ties nothing together. */
const MOST_TOUCHES = 60;
const MOST_CALLERS = 8;

function identifiersOf({ key, innerKey, value }: VariableAccess): (CodeNode | undefined)[] {
  return [key?.node, innerKey?.node, value?.kind === "name" || value?.kind === "member" ? value : undefined];
}

function areForOneThing(a: VariableAccess, b: VariableAccess): boolean {
  const { symbols } = a.site.routine.unit;
  // Two loops may each have a `key` of their own.
  const isOne = (one: CodeNode | undefined, other: CodeNode | undefined): boolean =>
    isSame(one, other) && (!one || !other || symbols.get(one) === symbols.get(other));
  // One key may be a part of the other.
  const isPart = (part: CodeNode | undefined, whole: CodeNode | undefined): boolean =>
    (whole?.kind === "make" || whole?.kind === "operation") && partsOf(whole).some((each) => isOne(part, each));
  if (!exclude(a.site, b.site) && (isPart(a.key?.node, b.key?.node) || isPart(b.key?.node, a.key?.node))) return true;
  return (
    !exclude(a.site, b.site) && identifiersOf(a).some((one) => identifiersOf(b).some((other) => isOne(one, other)))
  );
}

/** What a helper does under the key that it is given, as each of its callers does it. */
export function atCallers(access: VariableAccess): VariableAccess[] {
  const { key, site } = access;
  const named = key?.unit.symbols.get(key.node);
  const at = named?.kind === "variable" ? site.routine.parameters.indexOf(named) : -1;
  return site.routine.callers.slice(0, at < 0 ? 0 : MOST_CALLERS).flatMap(({ call, site: from, isGuess }) => {
    const node = isGuess ? undefined : call?.args[at];
    return node ? [{ ...access, site: from, key: { node, unit: from.routine.unit }, value: undefined }] : [];
  });
}

export function touchesOf(
  memory: readonly MemoryPiece[],
  pick: (piece: MemoryPiece) => readonly VariableAccess[],
): PieceChange[] {
  return memory
    .filter(({ life }) => isLasting(life))
    .flatMap((piece) =>
      pick(piece)
        .filter(({ guess }) => guess !== "among")
        .map((access) => ({ piece, access })),
    );
}

/** For each piece, the first pair with each of its siblings. `underAnyKey` asks only that one run changes both. */
export function pairsOf(
  touches: readonly PieceChange[],
  underAnyKey = false,
): Map<MemoryPiece, Map<MemoryPiece, ChangePair>> {
  const pairs = new Map<MemoryPiece, Map<MemoryPiece, ChangePair>>();
  for (const group of groupBy(touches, ({ access }) => access.site.routine).values()) {
    for (const a of group.length > MOST_TOUCHES ? [] : group) {
      const known = pairs.get(a.piece) ?? new Map<MemoryPiece, ChangePair>();
      pairs.set(a.piece, known);
      for (const b of group)
        if (
          a.piece !== b.piece &&
          !known.has(b.piece) &&
          (underAnyKey ? !exclude(a.access.site, b.access.site) : areForOneThing(a.access, b.access))
        )
          known.set(b.piece, [a, b]);
    }
  }
  return pairs;
}
