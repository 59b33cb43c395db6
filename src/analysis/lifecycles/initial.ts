import { unique } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import type { Entity, Lifecycle } from "../../model/entity.js";
import { insertedStates, spelledIn, textsOf } from "./uses.js";

/** The states that a new row can have: those that the lifecycle names, the column's default, and what inserts write. */
export function initialStatesOf(design: Design, entity: Entity, lifecycle: Lifecycle): string[] {
  const byDefault = textsOf(named(entity.columns, lifecycle.field)?.default);
  const inserted = insertedStates(design, entity, lifecycle.field).map(({ state }) => state);
  return unique([...lifecycle.initial, ...[...byDefault, ...inserted].map((state) => spelledIn(lifecycle, state))]);
}
