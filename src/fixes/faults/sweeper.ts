import type { Site } from "../../analysis/flaw.js";
import { statesRequiredBy } from "../../analysis/lifecycles/uses.js";
import { assignedTo, writesTo } from "../../analysis/statements.js";
import { type Design, named } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Expr, Statement } from "../../model/sql.js";
import { binary, column, literal, NOW } from "../../sql/build.js";
import { equals, updateOf } from "../../sql/compose.js";
import { allExpressions, andAll, statementsIn } from "../../sql/walk.js";
import { freshName, LOCK_TTL, newColumn, newOperation, withColumn } from "../editing/declarations.js";
import { changedLifecycle, extended } from "../editing/lifecycles.js";
import { editSteps, sqlStep, withStatements } from "../editing/steps.js";
import { offer, type Proposal, type Technique } from "../technique.js";

const LEASE: Expr = binary(NOW, "+", { kind: "interval", amount: literal(10), unit: "minute" });

function enters(statement: Statement, field: string, state: string): boolean {
  const value = assignedTo(statement, field);
  return statement.kind === "update" && value?.kind === "literal" && value.value === state;
}

/** The column that a claim already sets to a time ahead. */
function leaseOf(claim: Statement): string | undefined {
  const isDeadline = (value: Expr): boolean => allExpressions(value).some(({ kind }) => kind === "interval");
  return claim.kind === "update" ? claim.set.find(({ value }) => isDeadline(value))?.column : undefined;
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
  const leasing = (statement: Statement): Statement =>
    statement.kind === "update" && enters(statement, field, state)
      ? { ...statement, set: [...statement.set, { column: lease, value }] }
      : statement;
  return offer(
    `Set ${lease} in the statement that claims the row`,
    "A worker that is only slow loses its row too, so the work must be safe to repeat.",
    editSteps([claim], (step) => [withStatements(step, leasing)]),
  );
}

function sweeping(design: Design, { entity, lifecycle, column: name, state }: Site): Proposal[] {
  const field = lifecycle?.field ?? name;
  if (!entity || field === undefined || state === undefined) return [];
  const claims = writesTo(design, entity.name).filter(({ statement }) => enters(statement, field, state));
  const [claim] = claims;
  const required = claim
    ? statementsIn(claim.statement).flatMap((each) =>
        each.kind === "insert" ? [] : (statesRequiredBy(each.where, field) ?? []),
      )
    : [];
  const back = [
    ...required,
    ...(lifecycle?.transitions.filter(({ to }) => to === state).map(({ from }) => from) ?? []),
  ].find((each) => each !== state);
  if (!claim || back === undefined) return [];
  const lease = leaseOf(claim.statement) ?? freshName("lease_until", entity.columns);
  const leasing = (statement: Statement): Statement =>
    statement.kind === "update" && enters(statement, field, state) && !assignedTo(statement, lease)
      ? { ...statement, set: [...statement.set, { column: lease, value: LEASE }] }
      : statement;
  const lapsed = andAll([equals(column(field), literal(state)), binary(column(lease), "<", NOW)]);
  const sweep = sqlStep(updateOf(entity.name, [{ column: field, value: literal(back) }], lapsed), claim.step.span);
  const poll = newOperation(design, `hand back lapsed ${entity.name}`, { kind: "poll" }, [sweep], claim.operation);
  const leased = named(entity.columns, lease) ? [] : editSteps(claims, (step) => [withStatements(step, leasing)]);
  return [
    {
      title: `Give ${state} a lease, and let a sweeper put lapsed rows back to ${back}`,
      tradeOff: "A worker that is only slow loses its row too, so the work must be safe to repeat.",
      edit: {
        entities: [allowingReturn(withColumn(entity, newColumn(lease, "time", entity.span)), field, state, back)],
        operations: [...leased, poll],
      },
    },
  ];
}

export const sweeper: Technique = ({ site }, design) => {
  const { resource } = site;
  if (!resource || resource.ttl !== undefined) return [...leasingAtOnce(design, site), ...sweeping(design, site)];
  const tradeOff = "A holder that takes longer loses it, so what it guards needs a check in the database too.";
  return [{ title: `Let ${resource.name} expire`, tradeOff, edit: { resources: [{ ...resource, ttl: LOCK_TTL }] } }];
};
