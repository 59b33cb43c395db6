/** An event from outside tells of something that has happened, so a job that gave up first does not make it untrue. */

import { publishesTo } from "../../analysis/access/of-resources.js";
import { stepsOf, type TableWrite, writesTo } from "../../analysis/access/of-tables.js";
import { soundsAbandoned } from "../../analysis/lifecycles/names.js";
import { statesRequiredBy, stateUsesOf, textsOf } from "../../analysis/lifecycles/uses.js";
import { isPeriodic } from "../../analysis/resources.js";
import { assignedTo } from "../../analysis/statements.js";
import type { Inquiry } from "../../fixes/flaw.js";
import type { Design, Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { allSteps } from "../../model/steps.js";
import { variablesIn } from "../../sql/walk.js";

/** An update that takes a row from some named states to another. */
interface Move extends TableWrite {
  readonly field: string;
  readonly from: readonly string[];
  readonly to: string;
}

function guardedMovesOf(design: Design, entity: Entity): Move[] {
  return writesTo(design, entity.name).flatMap((write) => {
    const { statement } = write;
    if (statement.kind !== "update") return [];
    return statement.set.flatMap(({ column: field }) => {
      const [from, [to]] = [statesRequiredBy(statement.where, field), textsOf(assignedTo(statement, field))];
      return from && to !== undefined ? { ...write, field, from, to } : [];
    });
  });
}

function comesFromOutside(design: Design, { trigger }: Operation): boolean {
  return trigger.kind === "queue" && publishesTo(design, trigger.queue).length === 0;
}

/** It names that state, or does something of its own where its update matched no row. */
function providesFor(design: Design, entity: Entity, { operation, field }: Move, state: string): boolean {
  const onRows = stepsOf(operation).filter(
    (step) => step.kind === "if" && variablesIn(step.condition).includes("rows"),
  );
  return (
    allSteps(onRows).some(({ kind }) => ["sql", "call", "publish", "fail"].includes(kind)) ||
    stateUsesOf(design, entity, field).some((use) => use.operation === operation && use.state === state)
  );
}

export function askAboutLateEvents(design: Design): Inquiry[] {
  return design.entities.flatMap((entity) => {
    const moves = guardedMovesOf(design, entity);
    const givingUp = moves.filter(({ operation, to }) => isPeriodic(operation) && soundsAbandoned(to));
    const events = moves.filter(({ operation, to }) => comesFromOutside(design, operation) && !soundsAbandoned(to));
    return events.flatMap((event) => {
      const job = givingUp.find(
        ({ field, from, to }) =>
          field === event.field &&
          from.some((state) => event.from.includes(state)) &&
          !providesFor(design, entity, event, to),
      );
      if (!job) return [];
      return {
        key: ["late-event", event.operation.name, entity.name],
        text: `What if the event for ${event.operation.name} comes after ${job.operation.name} has made the row ${job.to}?`,
        why: `As written it is dropped: the row of ${entity.name} never becomes ${event.to}, and nothing undoes what the event told of.`,
        span: event.step.span,
        options: [
          { key: "A", label: "It can: I will undo it, as by a refund, or take the row up again" },
          { key: "B", label: "It cannot, or dropping it does no harm" },
        ],
        recommended: "A",
      };
    });
  });
}
