import { markDeleted } from "../../analysis/relations/soft-deletes.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { type Entity, primaryKeyOf, type Relation } from "../../model/entity.js";
import type { Expr } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { binary, column, literal, not } from "../../sql/build.js";
import { deleteFrom, equals, existsIn, isNotNull, selectFrom } from "../../sql/compose.js";
import { newOperation } from "../editing/declarations.js";
import { softDeleteParent } from "../editing/soft-deletion.js";
import { sqlStep } from "../editing/steps.js";
import type { Technique } from "../technique.js";

const BATCH = 1000;

/** Each run deletes one batch of the marked parents' children, then the parents that have none left. */
function purge(design: Design, parent: Entity, { child, reference }: Relation, childKey: string): Operation {
  const { span } = reference;
  const link = equals(
    column(reference.columns[0] ?? "", child.name),
    column(reference.parentColumns[0] ?? "", parent.name),
  );
  const isMarked = isNotNull(column(markDeleted(parent).column, parent.name));
  const doomed = existsIn(parent.name, binary(link, "and", isMarked));
  const batch = { ...selectFrom(child.name, [column(childKey)], doomed), limit: literal(BATCH) };
  const inBatch: Expr = { kind: "inQuery", operand: column(childKey), query: batch, negated: false };
  const steps: Step[] = [
    sqlStep(
      design.database === "mysql"
        ? { ...deleteFrom(child.name, doomed), limit: literal(BATCH) }
        : deleteFrom(child.name, inBatch),
      span,
    ),
    sqlStep(deleteFrom(parent.name, binary(isMarked, "and", not(existsIn(child.name, link)))), span),
  ];
  return {
    ...newOperation(design, `purge deleted ${parent.name}`, { kind: "poll" }, steps, { span }),
    singleton: true,
  };
}

export const batchDelete: Technique = ({ site: { relations = [] } }, design) => {
  const [relation] = relations;
  if (relation?.reference.columns.length !== 1) return [];
  const [key, ...restOfKey] = primaryKeyOf(relation.child);
  const edit = softDeleteParent(design, relations);
  const parent = named(edit?.entities ?? [], relation.reference.parent);
  if (!parent || key === undefined || restOfKey.length > 0 || parent.name === relation.child.name) return [];
  return [
    {
      title: `Mark the row of ${parent.name}, and purge its ${relation.child.name} in batches`,
      tradeOff: "The rows linger until the purge has run, and every query must leave marked rows out.",
      edit: { ...edit, operations: [...(edit?.operations ?? []), purge(design, parent, relation, key)] },
    },
  ];
};
