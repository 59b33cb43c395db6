import { type TableWrite, writesTo } from "../../analysis/access/of-tables.js";
import { statesRequiredBy } from "../../analysis/lifecycles/uses.js";
import { assignedTo, columnNamesIn, pinsOf } from "../../analysis/statements.js";
import { listed } from "../../analysis/wording.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { applyEdit } from "../../model/edit.js";
import type { Entity } from "../../model/entity.js";
import type { Assignment, Expr, Statement } from "../../model/sql.js";
import type { NamedExpr, Step } from "../../model/steps.js";
import { parametersOf } from "../../read/complete/steps/parameters.js";
import { binary, column, literal, NOW, variable } from "../../sql/build.js";
import { isIn, selectFrom, updateOf } from "../../sql/compose.js";
import { allExpressions, andAll, conjuncts, statementsIn, variablesIn } from "../../sql/walk.js";
import { naturalKey } from "../delivery/idempotency-key.js";
import { numberedKey } from "../delivery/numbered-key.js";
import { freshName, LOCK_TTL, newColumn, newOperation, withColumn } from "../editing/declarations.js";
import { isSql, replacing } from "../editing/flow.js";
import { unkeyedCalls } from "../editing/idempotency.js";
import { changedLifecycle, extended } from "../editing/lifecycles.js";
import { editSteps, sqlStep, withStatements } from "../editing/steps.js";
import { mainWrites } from "../editing/transactions.js";
import type { Flaw, Site } from "../flaw.js";
import { type Edited, joinEdits, offer, type Proposal, type Technique } from "../technique.js";

const LEASE: Expr = binary(NOW, "+", { kind: "interval", amount: literal(10), unit: "minute" });

const SLOW_WORKER = "A worker that is only slow loses its row too, so the work must be safe to repeat.";
const NO_LEASE_YET = `${SLOW_WORKER} Rows that are claimed already need a lease too.`;

function enters(statement: Statement, field: string, state: string): boolean {
  const value = assignedTo(statement, field);
  return statement.kind === "update" && value?.kind === "literal" && value.value === state;
}

/** The column that a claim already sets to a time ahead. */
function leaseOf(claim: Statement): string | undefined {
  const isDeadline = (value: Expr): boolean => allExpressions(value).some(({ kind }) => kind === "interval");
  return claim.kind === "update" ? claim.set.find(({ value }) => isDeadline(value))?.column : undefined;
}

/** Has each claim that sets no lease yet set this one, where it moves a row into one of the states. */
function leasing(
  claims: readonly TableWrite[],
  field: string,
  states: readonly string[],
  lease: Assignment,
): Operation[] {
  const withLease = (statement: Statement): Statement =>
    statement.kind === "update" &&
    states.some((state) => enters(statement, field, state)) &&
    !assignedTo(statement, lease.column)
      ? { ...statement, set: [...statement.set, lease] }
      : statement;
  return editSteps(claims, (step) => [withStatements(step, withLease)]);
}

function allowingReturn(entity: Entity, field: string, from: string, to: string): Entity {
  const lifecycle = entity.lifecycles.find((each) => each.field === field);
  if (!lifecycle || lifecycle.transitions.some((each) => each.from === from && each.to === to)) return entity;
  return changedLifecycle({ entity, lifecycle }, { transitions: extended({ entity, lifecycle }, [{ from, to }]) });
}

/** A later step sets the deadline that a sweeper waits for, so a crash before it leaves a claim that never lapses. */
function leasingAtOnce(design: Design, { entity, lifecycle, column: name, state, operation }: Site): Proposal[] {
  const field = lifecycle?.field ?? name;
  if (!entity || !operation || field === undefined || state === undefined) return [];
  const writes = writesTo(design, entity.name).filter((write) => write.operation === operation);
  const claim = writes.find(({ statement }) => enters(statement, field, state));
  const later = claim && writes.slice(writes.indexOf(claim) + 1).find(({ statement }) => leaseOf(statement));
  const lease = later && leaseOf(later.statement);
  const value = lease && assignedTo(later.statement, lease);
  if (!claim || !value || assignedTo(claim.statement, lease)) return [];
  return offer(
    `Set ${lease} in the statement that claims the row`,
    SLOW_WORKER,
    leasing([claim], field, [state], { column: lease, value }),
  );
}

/** Each field of a consumer's message, with the column of the claimed row that holds it. */
function messageFor(design: Design, { operation, statement }: TableWrite): NamedExpr[] | undefined {
  const pins = [...pinsOf(statement)];
  const fields = parametersOf(operation, design).map((name) => {
    const [own] = pins.find(([, value]) => value.kind === "variable" && value.name === name) ?? [];
    return own === undefined ? undefined : { name, value: variable(own) };
  });
  return fields.length > 0 && fields.every((field) => field !== undefined) ? fields : undefined;
}

/** A consumer runs only for a message, and its redelivery was turned away. So a lapsed row needs a new message. */
function resending(
  design: Design,
  entity: Entity,
  claim: TableWrite,
  lease: string,
  lapsed: Expr,
  field: string,
): Edited[] {
  const { operation, step } = claim;
  const fields = messageFor(design, claim);
  if (operation.trigger.kind !== "queue" || !fields || !isSql(step, "update")) return [];
  const parts = conjuncts(step.statement.where);
  const free = parts.find((part) => columnNamesIn(part).includes(field));
  if (!free) return [];
  const where = andAll(parts.map((part) => (part === free ? binary(free, "or", lapsed) : part)));
  const set = assignedTo(step.statement, lease)
    ? step.statement.set
    : [...step.statement.set, { column: lease, value: LEASE }];
  const { span } = step;
  const { queue } = operation.trigger;
  const query = selectFrom(
    entity.name,
    fields.flatMap(({ value }) => variablesIn(value)).map((name) => column(name)),
    lapsed,
  );
  const loop: Step = { kind: "forRows", query, body: [{ kind: "publish", queue, fields, span }], span };
  const poll = newOperation(design, `resend lapsed ${entity.name}`, { kind: "poll" }, [loop], operation);
  const steps = replacing(operation.steps, step, { ...step, statement: { ...step.statement, set, where } });
  return [
    {
      title: `Let the claim take over a row whose lease has lapsed, and let a sweeper send ${queue} again for it`,
      tradeOff: named(entity.columns, lease) ? SLOW_WORKER : NO_LEASE_YET,
      edit: {
        entities: named(entity.columns, lease) ? [] : [withColumn(entity, newColumn(lease, "time", entity.span))],
        operations: [{ ...operation, steps }, poll],
      },
    },
  ];
}

/** The states that one run of the claim's operation takes a row through and out of again, if this is one of them. */
function stagesOf({ operation, statement }: TableWrite, field: string, state: string): string[] {
  const entered = unique(
    mainWrites(operation.steps).flatMap((step) => {
      const value =
        isSql(step, "update") && step.statement.table === statement.table && assignedTo(step.statement, field);
      return value && value.kind === "literal" && operation.steps.includes(step) ? [String(value.value)] : [];
    }),
  ).slice(0, -1);
  return entered.includes(state) ? entered : [state];
}

/** Handing a row back runs its calls again, so one that is not safe to repeat needs a key first. */
function safeToRepeat(design: Design, flaw: Flaw, worker: Operation, proposal: Edited): Proposal[] {
  const edited = applyEdit(design, proposal.edit);
  const operation = named(edited.operations, worker.name) ?? worker;
  const calls = unkeyedCalls(edited, operation);
  if (calls.length === 0) return [proposal];
  // No caller need come again, so a row that was paid for would stay open.
  const pays = calls.some(({ external }) => named(design.externals, external)?.effect === "payment");
  if (pays && worker.trigger.kind === "request") return [];
  return [naturalKey, numberedKey]
    .flatMap((technique) => technique({ ...flaw, site: { operation } }, edited))
    .flatMap((keyed) =>
      "edit" in keyed
        ? [{ ...proposal, title: `${proposal.title}; give its call a key`, edit: joinEdits(proposal.edit, keyed.edit) }]
        : [],
    );
}

function sweeping(design: Design, flaw: Flaw): Proposal[] {
  const { entity, lifecycle, column: name, state: stuck } = flaw.site;
  const field = lifecycle?.field ?? name;
  if (!entity || field === undefined || stuck === undefined) return [];
  const entering = (states: readonly string[]): TableWrite[] =>
    writesTo(design, entity.name).filter(({ statement }) => states.some((state) => enters(statement, field, state)));
  const [own] = entering([stuck]);
  const stages = own ? stagesOf(own, field, stuck) : [];
  const [state = stuck] = stages;
  const [claim] = entering([state]);
  const required = claim
    ? statementsIn(claim.statement).flatMap((each) =>
        each.kind === "insert" ? [] : (statesRequiredBy(each.where, field) ?? []),
      )
    : [];
  const back = [
    ...required,
    ...(lifecycle?.transitions.filter(({ to }) => to === state).map(({ from }) => from) ?? []),
  ].find((each) => !stages.includes(each));
  if (!claim || back === undefined) return [];
  const lease = leaseOf(claim.statement) ?? freshName("lease_until", entity.columns);
  const lapsed = binary(isIn(field, stages), "and", binary(column(lease), "<", NOW));
  const cleared = named(entity.columns, lease) ? [] : [{ column: lease, value: literal(null) }];
  const sweep = sqlStep(
    updateOf(entity.name, [{ column: field, value: literal(back) }, ...cleared], lapsed),
    claim.step.span,
  );
  const poll = newOperation(design, `hand back lapsed ${entity.name}`, { kind: "poll" }, [sweep], claim.operation);
  const leased = named(entity.columns, lease)
    ? []
    : leasing(entering(stages), field, stages, { column: lease, value: LEASE });
  const withLease = withColumn(entity, newColumn(lease, "time", entity.span));
  const handingBack = {
    title: `Give ${listed(stages)} a lease, and let a sweeper put lapsed rows back to ${back}`,
    tradeOff: named(entity.columns, lease) ? SLOW_WORKER : NO_LEASE_YET,
    edit: {
      entities: [stages.reduce((at, stage) => allowingReturn(at, field, stage, back), withLease)],
      operations: [...leased, poll],
    },
  };
  const isConsumer = claim.operation.trigger.kind === "queue";
  return (isConsumer ? resending(design, entity, claim, lease, lapsed, field) : [handingBack]).flatMap((proposal) =>
    safeToRepeat(design, flaw, claim.operation, proposal),
  );
}

export const sweeper: Technique = (flaw, design) => {
  const { site } = flaw;
  const { resource } = site;
  if (!resource || resource.ttl !== undefined) return [...leasingAtOnce(design, site), ...sweeping(design, flaw)];
  const tradeOff = "A holder that takes longer loses it, so what it guards needs a check in the database too.";
  return [{ title: `Let ${resource.name} expire`, tradeOff, edit: { resources: [{ ...resource, ttl: LOCK_TTL }] } }];
};
