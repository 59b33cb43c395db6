/** The ranges that requests store and keep clear, such as the hours of a booking. */

import { isOrdering } from "../../../analysis/dataflow/comparisons.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { partsOf, type Slot } from "../../../analysis/dataflow/slots.js";
import { memoised } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import type { Row } from "../../../model/sql.js";
import type { Lab } from "../../prepared-design.js";
import { timeStepOf } from "../paths/solved-times.js";
import { rowsOf } from "./data.js";
import type { Start } from "./world.js";

/** A parameter that is stored in one column of a table, after being held against another. */
interface Bound {
  readonly parameter: string;
  readonly table: string;
  readonly column: string;
  readonly opposite: string;
  /** How it is held against the opposite column. */
  readonly op: string;
}

function boundsOf({ design, usage }: Lab, operation: Operation): Bound[] {
  const { parameters, assignments } = flowOf(operation, design);
  const isPoint = (slot: Slot): boolean => partsOf(slot).kind === "column" && !usage.isQuantity(slot);
  return [...parameters].flatMap(([parameter, slot]) => {
    const home = assignments.find((write) => write.term.slots.includes(slot) && isPoint(write.slot))?.slot;
    if (home === undefined) return [];
    const { owner: table, name: column } = partsOf(home);
    const opposites = usage
      .testsOf(slot)
      .filter(isOrdering)
      .flatMap(({ op, right }) => right.slots.map((other) => ({ op, other })))
      .filter(({ other }) => other !== home && isPoint(other) && partsOf(other).owner === table);
    return opposites
      .slice(0, 1)
      .map(({ op, other }) => ({ parameter, table, column, opposite: partsOf(other).name, op }));
  });
}

/** Two parameters that are the ends of one range. */
interface SentRange {
  readonly lower: string;
  readonly upper: string;
  /** The least that it spans. */
  readonly length: number;
}

const sentRangesIn = memoised((lab: Lab) =>
  memoised((operation: Operation): SentRange[] => {
    const { usage, design } = lab;
    const { parameters } = flowOf(operation, design);
    const bounds = boundsOf(lab, operation);
    return bounds.flatMap(({ parameter: lower, table, column, opposite, op }) => {
      const upper = bounds.find(
        (other) => other.table === table && other.column === opposite && other.opposite === column,
      );
      const [from = "", to = ""] = [lower, upper?.parameter ?? ""].map((name) => parameters.get(name));
      const isGuarded = usage.testsOf(from).some(({ right }) => right.slots.includes(to));
      // Rows overlap where `:from < ends AND :to > starts`, and are clear where `:from >= ends OR :to <= starts`.
      if (!upper || !["< >", ">= <="].includes(`${op} ${upper.op}`) || isGuarded) return [];
      return [{ lower, upper: upper.parameter, length: timeStepOf(usage, from) ?? 1 }];
    });
  }),
);

/** The ranges whose ends no step holds against each other. They are taken to end after they begin. */
export function sentRangesOf(lab: Lab, operation: Operation): readonly SentRange[] {
  return sentRangesIn(lab)(operation);
}

/** The parameters, with each of those ranges that is empty or turned round made as short as a real one can be. */
export function withRealRanges(lab: Lab, operation: Operation, params: Row): Row {
  const ends = sentRangesOf(lab, operation).flatMap(({ lower, upper, length }) => {
    const [from, to] = [params[lower], params[upper]];
    return typeof from === "number" && typeof to === "number" && to <= from ? [[upper, from + length]] : [];
  });
  return ends.length > 0 ? { ...params, ...Object.fromEntries(ends) } : params;
}

/**
 * The bounds of the table's first row, moved on to where no row reaches. Undefined where it stores no range. A booking
 * and an extension collide only in such free room, and no guard of either one alone leads there.
 */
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
