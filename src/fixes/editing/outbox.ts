/** Moves an effect out of an operation, into a row that commits with its writes and a relay that carries it out. */

import { statementsOf, stepsOf } from "../../analysis/access/of-tables.js";
import { boundColumns, entityOf, pinsOf } from "../../analysis/statements.js";
import { isEffect } from "../../analysis/steps.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import { type Entity, primaryKeyOf, type ValueKind } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import { expressionsOfStep, isOutwardStep, type OutwardStep, type Step, type Steps } from "../../model/steps.js";
import { binary, column, literal, variable } from "../../sql/build.js";
import { deleteFrom, equals, insertInto, selectFrom } from "../../sql/compose.js";
import { andAll, subExpressions, variablesIn } from "../../sql/walk.js";
import { substituted } from "./conditions.js";
import { freshName, newColumn, newOperation, newTable, serialKey, snakeCase } from "./declarations.js";
import { contains, replacing } from "./flow.js";
import { sqlStep } from "./steps.js";
import { mainWrites, writingAtOnce } from "./transactions.js";

/** Goes through an outbox in order, and deletes each row once `send` has been done for it. */
export function relaying(outbox: Entity, send: Step): Steps {
  const { name, span } = outbox;
  const all = outbox.columns.map((each) => each.name);
  const key = primaryKeyOf(outbox).length > 0 ? primaryKeyOf(outbox) : all;
  const orderBy = key.map((each) => ({ expr: column(each), descending: false }));
  const query = {
    ...selectFrom(
      name,
      all.map((each) => column(each)),
    ),
    orderBy,
  };
  const done = sqlStep(deleteFrom(name, andAll(key.map((each) => equals(column(each), variable(each))))), span);
  return [{ kind: "forRows", query, body: [send, done], span }];
}

/** What a variable holds, going by a column that it meets. */
export function kindOf(design: Design, operation: Operation, name: string): ValueKind {
  const kinds = statementsOf(operation).flatMap(({ step, statement }) => {
    const columns = entityOf(design, statement)?.columns ?? [];
    const assigned = statement.kind === "update" ? statement.set.map((each) => [each.column, each.value] as const) : [];
    const isIt = (expr: Expr): boolean =>
      subExpressions(expr).some((part) => part.kind === "variable" && part.name === name);
    const met = [...pinsOf(statement), ...assigned].filter(([, value]) => isIt(value)).map(([own]) => own);
    return [boundColumns(step).get(name)?.name ?? "", ...met].flatMap((own) => named(columns, own)?.kind ?? []);
  });
  return kinds.find((kind) => kind !== "unknown") ?? (/id$/i.test(name) ? "integer" : "text");
}

/** A message must outlive the row that it is about, so its columns do not look like references. */
export function columnNameFor(name: string, effect: OutwardStep): string {
  const field =
    effect.kind === "publish"
      ? effect.fields.find(({ value }) => value.kind === "variable" && value.name === name)
      : undefined;
  const own = snakeCase(field?.name ?? name);
  return own === "id" ? "subject_key" : own.replace(/_id$/, "_key");
}

function sending(design: Design, effect: OutwardStep, outbox: string, stored: ReadonlyMap<string, Expr>): Step {
  const from = (expr: Expr): Expr => substituted(expr, stored);
  if (effect.kind === "publish")
    return {
      ...effect,
      fields: effect.fields.map((field) => ({ ...field, value: from(field.value) })),
      ...(effect.at && { at: from(effect.at) }),
    };
  const isRepeatable = named(design.externals, effect.external)?.tolerates.includes("duplicate");
  // Another caller may use the same numbers as keys.
  const isShared =
    design.operations.flatMap(stepsOf).filter((step) => step.kind === "call" && step.external === effect.external)
      .length > 1;
  const rowKey = isShared ? binary(literal(`${outbox}-`), "||", variable("id")) : variable("id");
  const key = effect.key ? from(effect.key) : !isRepeatable && rowKey;
  return { ...effect, args: effect.args.map(from), ...(key && { key }) };
}

/** The outbox and relay for one effect, and the step that takes its place. */
function outboxFor(
  design: Design,
  operation: Operation,
  effect: OutwardStep,
): { table: Entity; relay: Operation; insert: Step } {
  const { span } = effect;
  const carried = unique(expressionsOfStep(effect).flatMap(variablesIn)).map((name) => ({
    name,
    own: columnNameFor(name, effect),
  }));
  const columns = carried.map(({ name, own }) => newColumn(own, kindOf(design, operation, name), span));
  const [write] = statementsOf(operation).filter(({ statement }) => statement.kind !== "select");
  const neighbour = write && entityOf(design, write.statement);
  const name = freshName(
    `${snakeCase(effect.kind === "publish" ? effect.queue : effect.external)}_outbox`,
    design.entities,
  );
  const table = newTable(name, [serialKey(span, design.database), ...columns], neighbour);
  const send = sending(design, effect, name, new Map(carried.map((each) => [each.name, variable(each.own)])));
  const relay = {
    ...newOperation(design, `relay ${name}`, { kind: "poll" }, relaying(table, send), operation),
    singleton: true,
  };
  const insert = sqlStep(
    insertInto(
      name,
      carried.map((each) => ({ column: each.own, value: variable(each.name) })),
    ),
    span,
  );
  return { table, relay, insert };
}

/** The effects whose outcome the operation never looks at. */
export function deferrable(design: Design, operation: Operation): OutwardStep[] {
  const steps = stepsOf(operation);
  return steps
    .filter(isOutwardStep)
    .filter((step) => isEffect(design, step) && (step.kind === "publish" || step.result === undefined))
    .filter((step) => !steps.some((outer) => outer.kind === "try" && contains(outer, step)));
}

/** Undefined where the operation writes no row that the effects could commit with. */
export function throughOutbox(design: Design, operation: Operation, effects: readonly OutwardStep[]): Edit | undefined {
  if (effects.length === 0 || mainWrites(operation.steps).length === 0) return undefined;
  const [entities, relays]: [Entity[], Operation[]] = [[], []];
  let { steps } = operation;
  for (const effect of effects.filter((each) => stepsOf(operation).includes(each))) {
    const { table, relay, insert } = outboxFor(
      { ...design, entities: [...design.entities, ...entities] },
      operation,
      effect,
    );
    entities.push(table);
    relays.push(relay);
    steps = replacing(steps, effect, insert);
  }
  return { entities, operations: [{ ...operation, steps: writingAtOnce(steps) }, ...relays] };
}
