import { stepsOf } from "../../analysis/access/of-tables.js";
import { assignedTo, boundColumns, pinsOf, tableOf } from "../../analysis/statements.js";
import type { Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import type { Steps } from "../../model/steps.js";
import { binary, column, literal, variable } from "../../sql/build.js";
import { equals, selectFrom, updateOf } from "../../sql/compose.js";
import { locking, textOf } from "../editing/conditions.js";
import * as flow from "../editing/flow.js";
import { lockingTogether } from "../editing/lock-order.js";
import { sqlStep } from "../editing/steps.js";
import { inOneTransaction } from "../editing/transactions.js";
import { mirrorAt } from "../flaw.js";
import type { Technique } from "../technique.js";
import { linkOf, summandOf } from "./tally.js";

/** The steps with the counts of both parents kept, where an update gives a counted row another parent. */
function countingBoth(operation: Operation, entity: Entity, mirror: Entity["mirrors"][number]): Steps | undefined {
  const [link, child] = [linkOf(mirror.query), tableOf(mirror.query)];
  const updates = stepsOf(operation).filter((step) => flow.isSql(step, "update"));
  const move = link && updates.find(({ statement }) => statement.table === child && assignedTo(statement, link.own));
  const target = move && assignedTo(move.statement, link.own);
  if (!target || summandOf(mirror.query)?.length !== 0) return undefined;
  const { span, statement } = move;
  const [known] = flow
    .stepsBefore(operation.steps, move)
    .filter((step) => flow.isSql(step, "select") && tableOf(step.statement) === child)
    .flatMap((step) => [...boundColumns(step)].filter(([, { name }]) => name === link.own));
  const pinned = pinsOf(statement).get(link.own) ?? (known && variable(known[0]));
  const alias = `old_${link.own}`;
  const query = selectFrom(statement.table, [], statement.where);
  const read = sqlStep(locking({ ...query, items: [{ kind: "value", expr: column(link.own), alias }] }), span);
  const counting = (parent: Expr, op: "+" | "-"): Steps => {
    const where = equals(column(link.field), parent);
    const isKept = updates.some(
      (step) =>
        step.statement.table === entity.name &&
        assignedTo(step.statement, mirror.column) &&
        textOf(pinsOf(step.statement).get(link.field) ?? literal(null)) === textOf(parent),
    );
    const set = [{ column: mirror.column, value: binary(column(mirror.column), op, literal(1)) }];
    return isKept ? [] : [sqlStep(updateOf(entity.name, set, where), span)];
  };
  const counts = [...counting(pinned ?? variable(alias), "-"), ...counting(target, "+")];
  if (counts.length === 0) return undefined;
  const before = pinned ? [] : [read];
  const counted = flow.insertingAfter(flow.replacing(operation.steps, move, ...before, move), move, ...counts);
  const isSure = known && pinsOf(statement).get(link.own) === undefined;
  return inOneTransaction(isSure ? counted : flow.checkingRows(counted, move), [...before, move, ...counts]);
}

export const movedChild: Technique = ({ site }, design) => {
  const { entity, operation } = site;
  const mirror = mirrorAt(site);
  const steps = entity && mirror && operation && countingBoth(operation, entity, mirror);
  if (!steps) return [];
  const title = `Count the move in ${entity.name}.${mirror.column} of both the old row and the new one`;
  const tradeOff = `Such writes now wait for each other on two rows of ${entity.name}.`;
  const ordered = lockingTogether(design, { ...operation, steps }, entity.name);
  // Two moves in opposite directions would otherwise wait for each other.
  return [...(ordered ? [ordered] : []), steps].map((each) => ({
    title,
    tradeOff,
    edit: { operations: [{ ...operation, steps: each }] },
  }));
};
