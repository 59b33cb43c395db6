/**
 * Two operations that each keep a range clear, as a booking and its extension do, collide only in free room that both
 * reach for. No guard of either one alone leads there.
 */

import type { Operation } from "../../model/design.js";
import type { Row } from "../../model/sql.js";
import { flowOf } from "../flow.js";
import type { Lab } from "../lab.js";
import { partsOf, type Slot } from "../slots.js";
import { isOrdering } from "../usage.js";
import { rowsOf } from "./data.js";
import type { Start } from "./world.js";

/** A parameter that is stored in one column of a table, after being held against another. */
interface Bound {
  readonly parameter: string;
  readonly table: string;
  readonly column: string;
  readonly opposite: string;
}

function boundsOf({ design, usage }: Lab, operation: Operation): Bound[] {
  const { parameters, assignments } = flowOf(operation, design);
  const isPoint = (slot: Slot): boolean => partsOf(slot).kind === "column" && !usage.isQuantity(slot);
  return [...parameters].flatMap(([parameter, slot]) => {
    const home = assignments.find((write) => write.term.slots.includes(slot) && isPoint(write.slot))?.slot;
    if (home === undefined) return [];
    const { owner: table, name: column } = partsOf(home);
    const opposite = usage
      .testsOf(slot)
      .filter(isOrdering)
      .flatMap(({ right }) => right.slots)
      .find((other) => other !== home && isPoint(other) && partsOf(other).owner === table);
    return opposite === undefined ? [] : [{ parameter, table, column, opposite: partsOf(opposite).name }];
  });
}

/** The bounds of the table's first row, moved on to where no row reaches. Undefined where it stores no range. */
export function rangeBeyond(lab: Lab, operation: Operation, start: Start): Row | undefined {
  const moved = boundsOf(lab, operation).flatMap(({ parameter, table, column, opposite }) => {
    const rows = rowsOf(start, table);
    const own = rows[0]?.[column];
    const points = rows.flatMap((row) => [row[column], row[opposite]]).filter((value) => typeof value === "number");
    const span = Math.max(...points) - Math.min(...points);
    return typeof own === "number" && span > 0 ? [[parameter, own + 2 * span] as const] : [];
  });
  return moved.length > 0 ? Object.fromEntries(moved) : undefined;
}
