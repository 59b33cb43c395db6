/** Operations that do the same thing to a row, and so are likely to owe the same work elsewhere. */

import { footprintOfStep, tablesWritten } from "../../analysis/access/footprint.js";
import { changesResource } from "../../analysis/access/of-resources.js";
import { stepsOf, type TableWrite, writesTo } from "../../analysis/access/of-tables.js";
import { movesOf, spelledIn, textsOf } from "../../analysis/lifecycles/uses.js";
import { softDeletesOf } from "../../analysis/relations/soft-deletes.js";
import { isLock, isPeriodic } from "../../analysis/resources.js";
import { assignedTo } from "../../analysis/statements.js";
import { isEffect } from "../../analysis/steps.js";
import { groupBy } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { USUAL_STATUS_FIELDS } from "../../model/status-names.js";
import { resourceOf, type Step } from "../../model/steps.js";

export interface Siblings {
  readonly entity: Entity;
  /** The state that they all move a row to; undefined when they each end its life. */
  readonly state?: string;
  /** One write for each operation. */
  readonly paths: readonly TableWrite[];
}

/** One write for each operation. One that also creates the row or moves it elsewhere does its other work for that. */
function pathsAmong(
  writes: readonly TableWrite[],
  stages: ReadonlyMap<Operation, readonly TableWrite[]>,
): TableWrite[] {
  return [...groupBy(writes, ({ operation }) => operation)]
    .filter(([operation, own]) => stages.get(operation)?.every((stage) => own.includes(stage)) ?? true)
    .map(([, [first]]) => first);
}

function arrivals(design: Design, entity: Entity): { write: TableWrite; state: string; isEnd: boolean }[] {
  const fields = entity.lifecycles.length > 0 ? entity.lifecycles.map(({ field }) => field) : USUAL_STATUS_FIELDS;
  return fields.flatMap((field, index) => {
    const lifecycle = entity.lifecycles[index];
    return movesOf(design, entity, field).flatMap((write) =>
      textsOf(assignedTo(write.statement, field))
        .map((text) => (lifecycle ? spelledIn(lifecycle, text) : text))
        .map((state) => ({ write, state, isEnd: lifecycle?.terminal.includes(state) ?? false })),
    );
  });
}

export function siblingsOf(design: Design, entity: Entity): Siblings[] {
  const moves = arrivals(design, entity);
  const marks = entity.softDelete === undefined ? [] : softDeletesOf(design, entity);
  const ends = [...moves.filter(({ isEnd }) => isEnd).map(({ write }) => write), ...marks];
  // A job that purges finished rows ends nothing: their life was over already.
  const deletes = writesTo(design, entity.name).filter(
    ({ operation, statement }) => statement.kind === "delete" && !(ends.length > 0 && isPeriodic(operation)),
  );
  const inserts = writesTo(design, entity.name).filter(({ statement }) => statement.kind === "insert");
  const stages = groupBy([...inserts, ...moves.map(({ write }) => write)], ({ operation }) => operation);
  const byState = groupBy(
    moves.filter(({ isEnd }) => !isEnd),
    ({ state }) => state,
  );
  return [
    ...[...byState].map(([state, alike]) => ({
      entity,
      state,
      paths: pathsAmong(
        alike.map(({ write }) => write),
        stages,
      ),
    })),
    { entity, paths: pathsAmong([...ends, ...deletes], stages) },
  ].filter(({ paths }) => paths.length > 1);
}

/** The state that a step writes, or the effect that it makes. */
function piecesOf(design: Design, step: Step): string[] {
  if (step.kind === "publish") return [`publish ${step.queue}`];
  if (step.kind === "call") return isEffect(design, step) ? [`call ${step.external}`] : [];
  const resource = resourceOf(step);
  if (resource !== undefined) return changesResource(step) && !isLock(design, resource) ? [resource] : [];
  return tablesWritten(footprintOfStep(step, design));
}

/** What an operation does beside writing the entity's own row, with the steps that do it. */
export function sideWork(design: Design, operation: Operation, entity: Entity): Map<string, readonly Step[]> {
  const work = stepsOf(operation).flatMap((step) => piecesOf(design, step).map((piece) => ({ piece, step })));
  const byPiece = groupBy(work, ({ piece }) => piece);
  byPiece.delete(entity.name);
  return new Map([...byPiece].map(([piece, uses]) => [piece, uses.map(({ step }) => step)]));
}
