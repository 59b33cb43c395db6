import { changesResource } from "../../analysis/access/of-resources.js";
import { statementsOf } from "../../analysis/access/of-tables.js";
import { entityOf } from "../../analysis/statements.js";
import { isEdge, isEffect } from "../../analysis/steps.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { takesBatches } from "../../model/queues.js";
import type { Insert } from "../../model/sql.js";
import { allSteps, resourceOf, type Step, type Steps } from "../../model/steps.js";
import { literal, variable } from "../../sql/build.js";
import { equals, insertInto, ROWS } from "../../sql/compose.js";
import { variablesIn } from "../../sql/walk.js";
import { writesRows } from "../../sql/writes.js";
import { freshName, newColumn, newTable, snakeCase, storedResource } from "../editing/declarations.js";
import { contains, isSql, replacing, stepsBefore } from "../editing/flow.js";
import { attemptKeyName, keyingCalls } from "../editing/idempotency.js";
import { requireOneRow, sqlStep } from "../editing/steps.js";
import { holdingFrom } from "../editing/transactions.js";
import type { Proposal, Technique } from "../technique.js";

function inboxTable(design: Design, operation: Operation): Entity {
  const { trigger, span } = operation;
  const name = trigger.kind === "queue" ? `${snakeCase(trigger.queue)}_inbox` : "idempotency_keys";
  const key = { ...newColumn(attemptKeyName(operation), "text", span), notNull: true };
  const [first] = statementsOf(operation);
  const neighbour = first && entityOf(design, first.statement);
  return newTable(freshName(name, design.entities), [key], neighbour);
}

/** The claim comes first in the transaction of the work. A repeat finds it taken, and ends there. */
function recordingFirst(design: Design, { trigger }: Operation, steps: Steps, claim: Insert): Steps | undefined {
  const work = allSteps(steps).find((step) => writesRows(step) || isEffect(design, step));
  const opening = steps.findIndex((step) => work && contains(step, work));
  const begin = steps.slice(0, opening).findLastIndex(isEdge);
  const first = steps[steps[begin]?.kind === "begin" ? begin + 1 : opening];
  if (!first) return undefined;
  const { span } = first;
  const insert = sqlStep({ ...claim, onConflict: { target: [] } }, span);
  const done: Steps = [
    { kind: "rollback", span },
    { kind: "end", ending: "ok", span },
  ];
  const check: Step =
    trigger.kind === "queue"
      ? requireOneRow(span)
      : { kind: "if", condition: equals(ROWS, literal(0)), body: done, otherwise: [], span };
  const claimed = replacing(steps, first, insert, check, first);
  const held = holdingFrom(claimed, insert);
  return held === claimed && steps[begin]?.kind !== "begin" ? undefined : held;
}

/** In a batch each message has a record of its own, and a repeat skips only itself. */
function recordingEach(steps: Steps, claim: Insert): Steps | undefined {
  const loop = allSteps(steps).find((step) => step.kind === "forBatch");
  if (!loop) return undefined;
  const { span } = loop;
  const work = loop.body.filter((step) => step.kind !== "ack" && !isEdge(step));
  if (allSteps(work).some((step) => step.kind === "ack" || step.kind === "end" || isEdge(step))) return undefined;
  const once: Steps = [
    sqlStep({ ...claim, onConflict: { target: [] } }, span),
    { kind: "if", condition: equals(ROWS, literal(1)), body: work, otherwise: [], span },
  ];
  const isHeld = stepsBefore(steps, loop).findLast(isEdge)?.kind === "begin";
  const held: Steps = isHeld ? once : [{ kind: "begin", span }, ...once, { kind: "commit", span }];
  return replacing(steps, loop, { ...loop, body: [...held, ...loop.body.filter(({ kind }) => kind === "ack")] });
}

/** Where all the work is on one store's entries, that store keeps the record too. */
function inResources(design: Design, operation: Operation): Proposal[] {
  const { steps, span } = operation;
  const [first, last] = [steps.findIndex(changesResource), steps.findLastIndex(changesResource)];
  const work = steps.slice(first, last + 1);
  const stores = new Set(work.map((step) => named(design.resources, resourceOf(step) ?? "")?.in));
  if (first < 0 || stores.size > 1 || !stores.has("storage")) return [];
  const name = freshName(`${snakeCase(operation.name)}_done`, design.resources);
  const place = { resource: name, key: [variable(attemptKeyName(operation))] };
  const once: Step = { kind: "if", condition: equals(ROWS, literal(1)), body: work, otherwise: [], span };
  const body: Steps = [{ kind: "set", place, value: literal(true), ifAbsent: true, span }, once];
  const operations = [{ ...operation, steps: steps.toSpliced(first, work.length, { kind: "atomic", body, span }) }];
  return [
    {
      title: `Record :${attemptKeyName(operation)} in the same atomic step as the work`,
      tradeOff: "It needs a script or a transaction in the store, and old records must be cleared away.",
      edit: { resources: [storedResource(name, null, span)], operations },
    },
  ];
}

/** The check of its row count goes with it. Left behind, it would test whichever statement came before. */
function withoutClaim(steps: Steps, claim: Step): Steps {
  const all = allSteps(steps);
  const next = all[all.indexOf(claim) + 1];
  const isItsCheck = next?.kind === "require" && variablesIn(next.condition).join() === "rows";
  return replacing(isItsCheck ? replacing(steps, next) : steps, claim);
}

export const inbox: Technique = ({ site: { operation } }, design) => {
  const kind = operation?.trigger.kind;
  if (!operation || (kind !== "queue" && kind !== "request")) return [];
  if (!allSteps(operation.steps).some(writesRows)) return inResources(design, operation);
  const key = attemptKeyName(operation);
  const keyed = keyingCalls(design, operation);
  const own = allSteps(keyed)
    .filter((step) => isSql(step, "insert"))
    .find(({ statement }) => variablesIn(statement).join() === key);
  const table = inboxTable(design, operation);
  const claim = own?.statement ?? insertInto(table.name, [{ column: key, value: variable(key) }]);
  const work = own ? withoutClaim(keyed, own) : keyed;
  const steps = takesBatches(operation) ? recordingEach(work, claim) : recordingFirst(design, operation, work, claim);
  if (!steps) return [];
  const what = kind === "queue" ? "the message's id" : `a key from the client, :${key},`;
  return [
    {
      title: `Record ${what} in the same transaction as the work`,
      tradeOff: "A repeat changes nothing and is answered as done. The table grows, so delete its old rows.",
      edit: { entities: own ? [] : [table], operations: [{ ...operation, steps }] },
    },
  ];
};
