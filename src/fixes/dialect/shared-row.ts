/** Without locks, requests take turns by all changing one row: the row that they read, or its parent. */

import { statementsOf } from "../../analysis/access/of-tables.js";
import type { Design, Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import type { Step, Steps } from "../../model/steps.js";
import { anchorRow } from "../editing/conditions.js";
import { counterColumn, freshName, withColumn } from "../editing/declarations.js";
import { changed } from "../editing/flow.js";
import { mainWrites } from "../editing/transactions.js";
import { racersOf } from "../flaw.js";
import { anchorsFor } from "../locking/row-lock.js";
import type { Proposal, Technique } from "../technique.js";

interface SharedRow {
  readonly anchor: Entity;
  /** The counter that every turn raises. */
  readonly counter: string;
  /** The condition that picks the anchor's row, and the first step that comes near it. */
  readonly row: Expr;
  readonly first: Step;
}

const MOST_ANCHORS = 2;

function turnOf(design: Design, operation: Operation, anchor: Entity, counter: string): SharedRow | undefined {
  const [turn] = statementsOf(operation).flatMap(({ step, statement }) => {
    const row = anchorRow(design, statement, anchor);
    return row ? [{ anchor, counter, row, first: step }] : [];
  });
  return mainWrites(operation.steps).length > 0 ? turn : undefined;
}

export function onOneRow(
  take: (steps: Steps, turn: SharedRow) => Steps | undefined,
  words: (anchor: string) => Pick<Proposal, "title" | "tradeOff">,
): Technique {
  return ({ site }, design) => {
    if (site.cause === "alone" || site.cause === "fault") return [];
    const proposals = anchorsFor(design, site).flatMap((anchor) => {
      const counter = freshName("turn", anchor.columns);
      const operations = changed(racersOf(site), (operation) => {
        const turn = turnOf(design, operation, anchor, counter);
        return turn && take(operation.steps, turn);
      });
      const entities = [withColumn(anchor, counterColumn(counter, anchor.span))];
      const isTaken = operations.some(({ name }) => name === site.operation?.name);
      return isTaken ? [{ ...words(anchor.name), edit: { entities, operations } }] : [];
    });
    return proposals.slice(0, MOST_ANCHORS);
  };
}
