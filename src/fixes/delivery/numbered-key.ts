/** A key for work that one row can be due more than once: after a decline, or after it was done and undone. */

import { stepsOf } from "../../analysis/access/of-tables.js";
import { boundColumns, entityOf, pinsOf, tableOf, variablesOfStep } from "../../analysis/statements.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Assignment, Expr, Select } from "../../model/sql.js";
import { allSteps, type Handler, type Step, type StepOf, type Steps, statementOf } from "../../model/steps.js";
import { binary, column, literal, variable } from "../../sql/build.js";
import { equals, selectFrom, updateOf } from "../../sql/compose.js";
import { andAll } from "../../sql/walk.js";
import { writesRows } from "../../sql/writes.js";
import { amountsIn, guarded, isLockable, textOf } from "../editing/conditions.js";
import { counterColumn, freshName, snakeCase, withColumn } from "../editing/declarations.js";
import * as flow from "../editing/flow.js";
import { callsToKey, keyingCalls, keyOfRow, storesMoreThan } from "../editing/idempotency.js";
import { sqlStep } from "../editing/steps.js";
import { inOneTransaction, mainWrites } from "../editing/transactions.js";
import type { Proposal, Technique } from "../technique.js";

/** The row that a call is made for, and the column that numbers its tries. */
interface Counter {
  readonly table: string;
  readonly name: string;
  readonly pins: readonly (readonly [column: string, value: Expr])[];
}

function rowOf({ pins }: Counter): Expr[] {
  return pins.map(([name, value]) => equals(column(name), value));
}

function isUnchanged({ name }: Counter): Expr {
  return equals(column(name), variable(name));
}

function nextNumber({ name }: Counter): Assignment {
  return { column: name, value: binary(variable(name), "+", literal(1)) };
}

function isAbout({ table, pins }: Counter, step: Step): boolean {
  const statement = statementOf(step);
  if (!statement || tableOf(statement) !== table) return false;
  return pins.every(([name, value]) => {
    const own = pinsOf(statement).get(name);
    return own
      ? textOf(own) === textOf(value)
      : value.kind === "variable" && boundColumns(step).get(value.name)?.name === name;
  });
}

/** The number is read no later than the check, so that a request whose check is stale has the old one. */
function reading(steps: Steps, call: Step, counter: Counter): Steps {
  const first = flow.stepsBefore(steps, call).find((step) => isAbout(counter, step));
  const query = first && statementOf(first);
  if (first && query?.kind === "select" && isLockable(query)) {
    const more: Select = { ...query, items: [...query.items, { kind: "value", expr: column(counter.name) }] };
    if (first.kind === "sql") return flow.replacing(steps, first, { ...first, statement: more });
    if (first.kind === "forRows") return flow.replacing(steps, first, { ...first, query: more });
  }
  const next = first ?? call;
  const read = sqlStep(selectFrom(counter.table, [column(counter.name)], andAll(rowOf(counter))), next.span);
  return flow.replacing(steps, next, read, next);
}

function raising(handler: Handler, counter: Counter, { span }: Step): Handler {
  const own = handler.body.filter((step) => flow.isSql(step, "update")).find((step) => isAbout(counter, step));
  const set = [nextNumber(counter)];
  const body = own
    ? flow.replacing(handler.body, own, guarded(own, [isUnchanged(counter)], { set: [...own.statement.set, ...set] }))
    : [sqlStep(updateOf(counter.table, set, andAll([...rowOf(counter), isUnchanged(counter)])), span), ...handler.body];
  return { refusedOnly: true, body };
}

/** Only a definite no starts a new try. After a timeout the same key has to be sent again. */
function countingDeclines(
  design: Design,
  operation: Operation,
  steps: Steps,
  call: StepOf<"call">,
  counter: Counter,
): Steps {
  const { span } = call;
  const around = allSteps(steps)
    .filter((step) => step.kind === "try")
    .findLast(({ body }) => allSteps(body).includes(call));
  const [handler] = around?.handlers ?? [];
  if (around && handler) {
    const rest = around.handlers.slice(handler.refusedOnly ? 1 : 0);
    return flow.replacing(steps, around, { ...around, handlers: [raising(handler, counter, call), ...rest] });
  }
  if (operation.trigger.kind !== "request" || named(design.externals, call.external)?.effect !== "payment")
    return steps;
  const rejecting = raising({ refusedOnly: true, body: [{ kind: "end", ending: "rejected", span }] }, counter, call);
  return flow.replacing(steps, call, { kind: "try", body: [call], handlers: [rejecting], span });
}

function countingSuccess(steps: Steps, mark: flow.SqlStep<"update">, counter: Counter): Steps {
  const counted = guarded(mark, [isUnchanged(counter)], { set: [...mark.statement.set, nextNumber(counter)] });
  const checked = flow.checkingRows(flow.replacing(steps, mark, counted), counted);
  const later = allSteps(flow.stepsAfter(checked, counted)).filter(writesRows);
  return later.length > 0 ? inOneTransaction(checked, [counted, ...later]) : checked;
}

export function numberingTries(design: Design, operation: Operation, call: StepOf<"call">): Proposal[] {
  const all = stepsOf(operation);
  const mark = mainWrites(operation.steps)
    .filter((step) => flow.isSql(step, "update"))
    .find((step) => all.indexOf(step) > all.indexOf(call));
  const entity = mark && entityOf(design, mark.statement);
  if (!entity) return [];
  const pins = [...pinsOf(mark.statement)].filter(([name]) => primaryKeyOf(entity).includes(name));
  const row = pins.map(([, value]) => value);
  // A count of seats is taken from by many buyers at once, and each of them has to pay.
  const isShared =
    amountsIn(mark.statement).length > 0 && !mark.statement.set.some(({ value }) => value.kind === "literal");
  if (
    row.length === 0 ||
    row.length < primaryKeyOf(entity).length ||
    isShared ||
    storesMoreThan(design, operation, row)
  )
    return [];
  const used = all.flatMap(variablesOfStep).map((name) => ({ name }));
  const name = freshName(`${snakeCase(call.external.split(".").at(-1) ?? "")}_attempt`, entity.columns, used);
  const counter = { table: entity.name, name, pins };
  const key = keyOfRow(design, operation, call, entity.name, [...row, variable(name)]);
  const keyed = keyingCalls(design, operation, () => key, [call]);
  const keyedCall = allSteps(keyed)
    .filter((step) => step.kind === "call")
    .find((step) => step.key === key);
  if (!keyedCall) return [];
  const declines = countingDeclines(design, operation, reading(keyed, keyedCall, counter), keyedCall, counter);
  return [
    {
      title: `Number the tries in ${entity.name}.${name}, and put the number in the idempotency key`,
      tradeOff:
        "The receiver must honour keys. A retry or a double click sends the same key, and only a definite answer starts a new one.",
      edit: {
        entities: [withColumn(entity, counterColumn(name, entity.span))],
        operations: [{ ...operation, steps: countingSuccess(declines, mark, counter) }],
      },
    },
  ];
}

export const numberedKey: Technique = ({ site: { operation, step } }, design) => {
  const [call, second] = operation ? callsToKey(design, operation, step) : [];
  return operation && call && !second ? numberingTries(design, operation, call) : [];
};
