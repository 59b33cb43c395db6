import { memoised } from "../../model/collections.js";
import { named, type Resource } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { World } from "../../simulate/world.js";
import { isMirrorColumn } from "../declared-rules.js";
import type { Lab } from "../lab.js";
import { columnSlot } from "../slots.js";
import { isBookkeeping, isCopyOrMark, isMachinery, isTransient, isVersion } from "./roles.js";
import { type Lens, type View, viewer } from "./view.js";

function lensOf(lab: Lab, isWork: boolean): Lens {
  const { entities, resources } = lab.design;
  const hiddenColumns = memoised((entity: Entity) => {
    const isHidden = (column: string): boolean =>
      isMirrorColumn(lab.design, entity.name, column) ||
      isBookkeeping(lab, columnSlot(entity.name, column)) ||
      (isWork && isVersion(column));
    return new Set(entity.columns.map(({ name }) => name).filter(isHidden));
  });
  const hidesEntity = memoised((entity: Entity) => isMachinery(lab, entity));
  const hidesResource = memoised(
    (resource: Resource) => isCopyOrMark(lab, resource) || (isWork && isTransient(lab, resource)),
  );
  return {
    hidesTable: (table) => hidesEntity(named(entities, table) as Entity),
    hidesColumn: (table, column) => hiddenColumns(named(entities, table) as Entity).has(column),
    hidesResource: (name) => hidesResource(named(resources, name) as Resource),
    tellsInstances: !isWork,
  };
}

/** A race's outcome: the data and the effects, without mirrors and bookkeeping. */
export const outcomeLens = memoised((lab: Lab): Lens => lensOf(lab, false));

/** A request's work: its outcome, without ephemeral state and version counters. */
export const workLens = memoised((lab: Lab): Lens => lensOf(lab, true));

export const outcomeViewer = memoised((lab: Lab): ((world: World) => View) => viewer(lab.design, outcomeLens(lab)));

export const workViewer = memoised((lab: Lab): ((world: World) => View) => viewer(lab.design, workLens(lab)));
