import { stepsOf } from "../../analysis/access/of-tables.js";
import { entityOf, pinsOf } from "../../analysis/statements.js";
import type { Design, Operation } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Step } from "../../model/steps.js";
import { parametersOf } from "../../read/complete/steps/parameters.js";
import { column, UUID, variable } from "../../sql/build.js";
import { equals, updateOf } from "../../sql/compose.js";
import { andAll, variablesIn } from "../../sql/walk.js";
import { guarded } from "../editing/conditions.js";
import { freshName, newColumn, withColumn } from "../editing/declarations.js";
import { inBlockOf, isSql, replacing, type SqlStep, stepsBefore } from "../editing/flow.js";
import { checkingWrite } from "../editing/row-checks.js";
import { sqlStep } from "../editing/steps.js";
import { interruptedOf } from "../flaw.js";
import type { Proposal, Technique } from "../technique.js";

/** A holder that has stalled cannot know that it was replaced. The row has to know, and to refuse its write. */

function isRead(step: Step): boolean {
  return isSql(step, "select") || (step.kind === "call" && step.result !== undefined);
}

function fencing(design: Design, operation: Operation, write: SqlStep<"update">): Proposal[] {
  const entity = entityOf(design, write.statement);
  const read = stepsBefore(operation.steps, write).find(isRead);
  const pins = pinsOf(write.statement);
  const key = (entity ? primaryKeyOf(entity) : []).map((name) => ({ name, value: pins.get(name) }));
  const given = parametersOf(operation, design);
  const parts = key.flatMap(({ name, value }) =>
    value && variablesIn(value).every((each) => given.includes(each)) ? equals(column(name), value) : [],
  );
  if (!entity || !read || key.length === 0 || parts.length < key.length) return [];
  const name = freshName("fence", entity.columns);
  const { span } = read;
  const taking: Step[] = [
    { kind: "let", name, value: UUID, span },
    sqlStep(updateOf(entity.name, [{ column: name, value: variable(name) }], andAll(parts)), span),
  ];
  const safe = guarded(write, [equals(column(name), variable(name))]);
  const taken = inBlockOf(replacing(operation.steps, write, safe), read, (block, at) =>
    block.toSpliced(at, 0, ...taking),
  );
  const isLast = stepsOf(operation).findLast(({ kind }) => !["ack", "unlock", "remove"].includes(kind)) === write;
  return [
    {
      title: `Put a fencing token on the row of ${entity.name} before reading, and write only while it is still there`,
      tradeOff: "One more column and one more write. The work of a holder that was replaced is thrown away.",
      edit: {
        entities: [withColumn(entity, newColumn(name, "text", entity.span))],
        operations: [{ ...operation, steps: isLast ? taken : checkingWrite(design, operation, taken, safe) }],
      },
    },
  ];
}

export const fencedRow: Technique = ({ site }, design) => {
  const operation = interruptedOf(site);
  const isReplaced = site.cause === "race" && (site.fault?.kind === "expiry" || site.fault?.kind === "redelivery");
  const writes = operation && isReplaced ? stepsOf(operation).filter((step) => isSql(step, "update")) : [];
  const write = writes.find((step) => step === site.step) ?? writes.at(-1);
  return operation && write ? fencing(design, operation, write) : [];
};
