import type { StepUse } from "../../analysis/access/of-tables.js";
import type { GuardCondition } from "../../analysis/lifecycles/guards.js";
import { isRowCountChecked } from "../../analysis/steps.js";
import type { Edit } from "../../model/edit.js";
import { type Entity, type Lifecycle, primaryKeyOf, type Transition } from "../../model/entity.js";
import { binary, column, literal, not } from "../../sql/build.js";
import { equals, selectFrom } from "../../sql/compose.js";
import { editSteps, requireOneRow, withCondition } from "./steps.js";

/** Puts the condition into the update, which then turns the request away when it matches no row. */
export function guardUpdate(entity: Entity, use: StepUse, { on, added }: GuardCondition): Edit {
  const check = isRowCountChecked(use) ? [] : [requireOneRow(use.step.span)];
  return {
    operations: editSteps([use], (step) => [withCondition(step, entity.name, on), ...check]),
    entities: added && !entity.inferred ? [{ ...entity, columns: [...entity.columns, added] }] : undefined,
  };
}

/** The guard as an invariant of the state it leads to, where no other way leads there. */
export function guardInvariant(
  entity: Entity,
  lifecycle: Lifecycle,
  { to, guard, span }: Transition,
  { on }: GuardCondition,
): Edit["invariants"] {
  const isOnlyWay = lifecycle.transitions.every((other) => other.to !== to || other.guard === guard);
  if (!isOnlyWay || lifecycle.initial.includes(to)) return undefined;
  const broken = binary(equals(column(lifecycle.field), literal(to)), "and", not(on(entity.name)));
  const never = selectFrom(entity.name, [column(primaryKeyOf(entity)[0] ?? lifecycle.field)], broken);
  return [{ name: `${entity.name} are ${to} only when ${guard}`, span, never, when: "always", severity: "high" }];
}
