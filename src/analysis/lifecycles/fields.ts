import { closest, distance } from "fastest-levenshtein";
import { named } from "../../model/design.js";
import type { Entity, Lifecycle } from "../../model/entity.js";
import { isStatusName } from "../../model/status-names.js";

/** A field that holds a state, with the closed lists that the design gives for it. */
export interface StateField {
  readonly entity: Entity;
  readonly field: string;
  readonly lifecycle?: Lifecycle;
  readonly declared?: readonly string[];
  /** By the column's enum or CHECK. */
  readonly allowed?: readonly string[];
}

/** The fields with a lifecycle, and the status columns that only have an enum or CHECK. */
export function stateFieldsOf(entity: Entity): StateField[] {
  const withLifecycle = entity.lifecycles.map((lifecycle) => ({
    entity,
    field: lifecycle.field,
    lifecycle,
    declared: lifecycle.listed
      ? lifecycle.states.filter(({ implicit }) => !implicit).map(({ name }) => name)
      : undefined,
    allowed: named(entity.columns, lifecycle.field)?.allowed,
  }));
  const bare = entity.columns
    .filter(({ name, allowed }) => allowed && isStatusName(name))
    .filter(({ name }) => !entity.lifecycles.some(({ field }) => field === name));
  return [...withLifecycle, ...bare.map(({ name, allowed }) => ({ entity, field: name, allowed }))];
}

/** The listed state that a name is probably a slip for. */
export function nearestState(state: string, known: readonly string[]): string | undefined {
  const nearest = known.length > 0 ? closest(state, known) : undefined;
  const limit = state.length > 6 ? 2 : 1;
  return nearest !== undefined && state.length > 3 && distance(state, nearest) <= limit ? nearest : undefined;
}
