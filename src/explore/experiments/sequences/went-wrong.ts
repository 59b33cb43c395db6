/** The runs that a fix is free to change, because they were wrong before it. */

import { ordersWrites } from "../../../analysis/roles/version.js";
import { type Design, named } from "../../../model/design.js";
import type { RowChange } from "../../../simulate/database/types.js";
import type { Event } from "../../../simulate/events.js";
import { offenders } from "../../declared-rules.js";
import type { Played } from "../../observed/probes.js";
import { acts } from "./play.js";
import { stageOf } from "./tree.js";

function isWrongChange(design: Design, { table, before, after }: RowChange): boolean {
  const entity = named(design.entities, table);
  if (!entity || !before || !after) return false;
  const isIllegal = entity.lifecycles.some(
    ({ field, transitions }) =>
      before[field] !== after[field] &&
      !transitions.some(({ from, to }) => from === before[field] && to === after[field]),
  );
  const falls = (name: string): boolean => Number(after[name]) < Number(before[name]);
  return (
    isIllegal ||
    Object.keys(after).some((name) => falls(name) && (ordersWrites(entity, name) || Number(after[name]) < 0))
  );
}

/** A write that finds the row in its target state, or at its own version, is a repeat that a guard may drop. */
function isReplay(design: Design, event: Event): boolean {
  if (event.kind !== "sql" || event.statement.kind === "select" || event.statement.kind === "delete") return false;
  const { statement, answer } = event;
  const entity = named(design.entities, statement.table);
  const marks = ((statement.kind === "update" ? statement.set : statement.onConflict?.set) ?? [])
    .map(({ column }) => column)
    .filter((name) => entity && (ordersWrites(entity, name) || entity.lifecycles.some(({ field }) => field === name)));
  return answer.changes.some(({ before, after }) => before && marks.some((name) => before[name] === after?.[name]));
}

function isWrong(design: Design, event: Event): boolean {
  switch (event.kind) {
    case "sql":
      return event.statement.kind !== "select" && event.answer.count === 0;
    case "commit":
      return event.changes.some((change) => isWrongChange(design, change));
    case "write": {
      const falls = event.after !== undefined && Number(event.after) < Number(event.before ?? 0);
      return falls && (Number(event.after) < 0 || named(design.resources, event.cell.resource)?.monotonic === true);
    }
    case "call":
      return event.result === "repeat";
    case "end":
      return event.ending !== "ok";
    default:
      return event.kind === "hang";
  }
}

/** Whether the run did work although something in it went wrong, or left an invariant broken. */
export function wentWrong(design: Design, played: Played): boolean {
  return (
    acts(played) &&
    (played.events.some((event) => isWrong(design, event)) ||
      design.invariants.some((invariant) => offenders(stageOf(design).machine, played.world, invariant).length > 0))
  );
}

/** The same for a later request of a sequence, which may also be the first one come again. */
export function isSuspect(design: Design, played: Played): boolean {
  return (
    played.followsTimers === true || wentWrong(design, played) || played.events.some((event) => isReplay(design, event))
  );
}
