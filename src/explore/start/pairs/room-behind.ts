/** A guard behind the one that two requests contend at would stop one of them by chance. So it gets room for both. */

import type { Row } from "../../../model/sql.js";
import { isTime } from "../../../simulate/generated.js";
import { solveAnyWay } from "../../symbolic/alternatives.js";
import { heldBy, type PathDecision } from "../../symbolic/decisions.js";
import { type Conjunction, constantOf, notNegative, plus, type Values } from "../../symbolic/linear.js";
import type { Start } from "../data/world.js";

const MOST_BOUNDS = 4;

/** Each request gets through alone, so neither takes more than the greatest number that there is. */
export function roomFor({ tables, resources }: Start, sent: readonly Row[]): number {
  const cells = [...Object.values(tables).flat(), ...sent].flatMap(Object.values);
  const entries = Object.values(resources).flatMap((all) => all.map(({ value }) => value));
  return [...cells, ...entries].reduce<number>(
    (most, value) => (typeof value === "number" && !isTime(value) ? Math.max(most, value) : most),
    1,
  );
}

/** Other values, with this much to spare in each guard that can have it. */
export function withRoom(room: number, behind: readonly PathDecision[], kept: Conjunction, values: Values): Values {
  const met = [...kept];
  return heldBy(behind)
    .filter(({ is }) => is === "not negative")
    .slice(0, MOST_BOUNDS)
    .reduce((before, { form }) => {
      const wanted = notNegative(plus(form, constantOf(room), -1));
      const after = solveAnyWay([wanted], met, before);
      if (after) met.push(wanted);
      return after ?? before;
    }, values);
}
