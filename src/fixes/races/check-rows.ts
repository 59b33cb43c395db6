import { unique } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Step } from "../../model/steps.js";
import { conjuncts } from "../../sql/walk.js";
import { isSql, stepsAfter, TURNED_AWAY, usesRows } from "../editing/flow.js";
import { checkingWrite } from "../editing/row-checks.js";
import { writingAtOnce } from "../editing/transactions.js";
import { suspectsOf } from "../flaw.js";
import type { Technique } from "../technique.js";

/** An update or delete with a condition beyond its key. */
function isGuarded(design: Design, step: Step): boolean {
  if (!isSql(step, "update") && !isSql(step, "delete")) return false;
  const entity = named(design.entities, step.statement.table);
  return conjuncts(step.statement.where).length > Math.max(1, entity ? primaryKeyOf(entity).length : 0);
}

export const checkRows: Technique = ({ site }, design) => {
  const { operation } = site;
  if (!operation) return [];
  const isIt = (step: Step): boolean => isGuarded(design, step) || step === site.missed;
  const write = suspectsOf(site).find((step) => isIt(step) && !usesRows(stepsAfter(operation.steps, step)[0]));
  if (!write) return [];
  const checked = checkingWrite(design, operation, operation.steps, write);
  return unique([writingAtOnce(checked), checked])
    .filter((steps) => steps !== operation.steps)
    .map((steps) => ({
      title: `Stop when the write matched no row${steps === checked ? "" : ", and undo the rest with it"}`,
      tradeOff: TURNED_AWAY,
      edit: { operations: [{ ...operation, steps }] },
    }));
};
