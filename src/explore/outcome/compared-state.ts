import { memoised, remembered } from "../../model/collections.js";
import { named } from "../../model/design.js";
import type { World } from "../../simulate/world.js";
import type { Lens } from "../observed/differences.js";
import type { Lab } from "../prepared-design.js";
import { IGNORED, type IgnoredState } from "./ignored-state.js";
import { type View, viewer } from "./view.js";

function lensOf({ design, allowed }: Lab, isWork: boolean): Lens {
  const rules = IGNORED.filter(({ isForWorkOnly }) => isWork || !isForWorkOnly);
  const hider = (): ((subject: string, test: (rule: IgnoredState) => boolean | undefined) => boolean) => {
    const known = new Map<string, boolean>();
    return (subject, test) =>
      remembered(known, subject, () => {
        const rule = rules.find(test);
        if (rule) allowed.note(rule, subject);
        return rule !== undefined;
      });
  };
  const [tables, columns, resources] = [hider(), hider(), hider()];
  return {
    hidesTable: (table) => {
      const entity = named(design.entities, table);
      return entity !== undefined && tables(table, (rule) => rule.table?.(design, entity));
    },
    hidesColumn: (table, column) => columns(`${table}.${column}`, (rule) => rule.column?.(design, table, column)),
    hidesResource: (name) => {
      const resource = named(design.resources, name);
      return resource !== undefined && resources(name, (rule) => rule.resource?.(design, resource));
    },
    tellsInstances: !isWork,
  };
}

/** A race's outcome: the data and the effects, without copies and bookkeeping. */
export const outcomeLens = memoised((lab: Lab): Lens => lensOf(lab, false));

/** A request's work: its outcome, without transient state and versions. */
export const workLens = memoised((lab: Lab): Lens => lensOf(lab, true));

export const outcomeViewer = memoised((lab: Lab): ((world: World) => View) => viewer(lab.design, outcomeLens(lab)));

export const workViewer = memoised((lab: Lab): ((world: World) => View) => viewer(lab.design, workLens(lab)));
