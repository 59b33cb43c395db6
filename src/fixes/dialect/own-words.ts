import { type DesignRefusal, refusalsIn } from "../../analysis/refusals.js";
import type { Edit } from "../../model/edit.js";
import { replaceSteps, type Step } from "../../model/steps.js";
import { printStatement } from "../../sql/print/index.js";
import type { Technique } from "../technique.js";
import { holdingWriteLock } from "./sqlite/immediate.js";

function editOf({ operation, step, rewritten, sequel, entity, beginsImmediate }: DesignRefusal): Edit | undefined {
  if (entity) return { entities: [entity] };
  if (!operation || !rewritten) return undefined;
  const replace = (each: Step): Step[] | undefined => {
    if (each !== step) return undefined;
    if (each.kind === "forRows" && rewritten.kind === "select") return [{ ...each, query: rewritten }];
    if (each.kind !== "sql") return undefined;
    return [{ ...each, statement: rewritten }, ...(sequel ? [{ ...each, statement: sequel }] : [])];
  };
  const held = beginsImmediate && step ? holdingWriteLock(operation.steps, step) : operation.steps;
  return { operations: [{ ...operation, steps: replaceSteps(held, replace) }] };
}

function codeOf({ rewritten, sequel, outline, remedy, caveat, engine }: DesignRefusal): string {
  if (!rewritten) return outline ?? `-- ${remedy}.${caveat ? ` ${caveat}.` : ""}`;
  return [rewritten, ...(sequel ? [sequel] : [])].map((each) => printStatement(each, engine)).join("\n");
}

/** Says what the database refuses in the way that it takes. */
export const ownWords: Technique = ({ span, detail: [cause] }, design) => {
  const refused = refusalsIn(design).find((each) => each.span === span && each.cause === cause);
  if (!refused) return [];
  const { remedy: title, caveat } = refused;
  const tradeOff = caveat ? `${caveat}.` : "Try it on the server: the rest of the audit ran it as it was meant.";
  const edit = editOf(refused);
  const advice = { title, tradeOff, code: codeOf(refused) };
  return edit && refused.entity ? [{ title, tradeOff, edit }] : [...(edit ? [{ title, tradeOff, edit }] : []), advice];
};
