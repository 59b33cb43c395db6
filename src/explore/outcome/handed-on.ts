import { columnSlot } from "../../analysis/dataflow/slots.js";
import { movesOf, sourceStates } from "../../analysis/lifecycles/uses.js";
import { named } from "../../model/design.js";
import type { Difference } from "../observed/differences.js";
import type { Trail } from "../observed/trail.js";
import type { Lab } from "../prepared-design.js";
import { HANDED_ON } from "./excused-differences.js";

/** The row is in a state whose only way on is to where the whole work ends, and some step takes it there. */
function isOnDetour({ design, usage }: Lab, difference: Difference): boolean {
  const entity = named(design.entities, difference.fact.subject);
  if (difference.kind !== "changed" || !entity) return false;
  const { column, actual, expected } = difference;
  const lifecycle = usage.lifecycleAt(columnSlot(entity.name, column));
  const ways = lifecycle?.transitions.filter(({ from }) => from === actual) ?? [];
  return (
    lifecycle !== undefined &&
    ways.length > 0 &&
    ways.every(({ to }) => to === expected) &&
    movesOf(design, entity, column).some((move) => sourceStates(lifecycle, move)?.includes(String(actual)))
  );
}

/** Whether all the work stands but a refused call, which the design hands on to be made good in another way. */
export function isHandedOn(lab: Lab, { world }: Trail, fromWhole: readonly Difference[] = []): boolean {
  const rest = fromWhole.filter(({ kind, fact }) => kind !== "missing" || fact.kind !== "effect");
  const holds = world.fault === "refusal" && rest.length > 0 && rest.every((each) => isOnDetour(lab, each));
  for (const { fact } of holds ? rest : []) lab.allowed.note(HANDED_ON, fact.subject);
  return holds;
}
