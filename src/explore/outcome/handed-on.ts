import { columnSlot } from "../../analysis/dataflow/slots.js";
import { movesOf, sourceStates } from "../../analysis/lifecycles/uses.js";
import { named, type Operation } from "../../model/design.js";
import type { Difference } from "../observed/differences.js";
import type { Trail } from "../observed/trail.js";
import { historyOf } from "../observed/writes.js";
import type { Lab } from "../prepared-design.js";
import { HANDED_ON } from "./run-allowances.js";

/** The row is in a state whose only way on is to where the whole work ends, and another operation takes it there. */
function isOnDetour({ design, usage }: Lab, difference: Difference, refused: Operation | undefined): boolean {
  const entity = named(design.entities, difference.fact.subject);
  if (difference.kind !== "changed" || !entity) return false;
  const { column, actual, expected } = difference;
  const lifecycle = usage.lifecycleAt(columnSlot(entity.name, column));
  const ways = lifecycle?.transitions.filter(({ from }) => from === actual) ?? [];
  return (
    lifecycle !== undefined &&
    ways.length > 0 &&
    ways.every(({ to }) => to === expected) &&
    movesOf(design, entity, column).some(
      (move) => move.operation !== refused && sourceStates(lifecycle, move)?.includes(String(actual)),
    )
  );
}

/** Whether all the work stands but a refused call, which the design hands on to be made good in another way. */
export function isHandedOn(lab: Lab, trail: Trail, fromWhole: readonly Difference[] = []): boolean {
  const { by, step } = historyOf(trail).events.find(({ kind }) => kind === "fault") ?? {};
  if (trail.world.fault !== "refusal" || step?.kind !== "call") return false;
  const rest = fromWhole.filter(({ kind, fact }) => kind !== "missing" || fact.subject !== step.external);
  const holds = rest.length > 0 && rest.every((each) => isOnDetour(lab, each, by?.program.operation));
  for (const { fact } of holds ? rest : []) lab.allowed.note(HANDED_ON, fact.subject);
  return holds;
}
