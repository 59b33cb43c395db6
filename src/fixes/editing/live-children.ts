import type { TableWrite } from "../../analysis/access/of-tables.js";
import { isLive, markDeleted, softDeletesOf } from "../../analysis/relations/soft-deletes.js";
import { pinnedValue } from "../../analysis/statements.js";
import { isRowCountChecked, stepAfter } from "../../analysis/steps.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Relation } from "../../model/entity.js";
import type { Expr, Statement } from "../../model/sql.js";
import { replaceSteps } from "../../model/steps.js";
import { column, literal, not } from "../../sql/build.js";
import { deleteFrom, equals, existsIn, updateOf } from "../../sql/compose.js";
import { andAll } from "../../sql/walk.js";
import { asOneTransaction, editSteps, requireOneRow, sqlStep, withCondition } from "./steps.js";

/** The live children of the row whose key `parentValue` gives; undefined when it gives none. */
function childrenOf(
  { child, reference }: Relation,
  parentValue: (name: string) => Expr | undefined,
  label?: string,
): Expr | undefined {
  const links = reference.columns.map((name, i) => {
    const value = parentValue(reference.parentColumns[i] ?? "");
    return value && equals(column(name, label), value);
  });
  if (links.length === 0 || links.includes(undefined)) return undefined;
  return andAll([...links, child.softDelete === undefined ? undefined : isLive(child, label)]);
}

export function deletesOf(design: Design, relations: readonly Relation[]): TableWrite[] {
  const parent = named(design.entities, relations[0]?.reference.parent ?? "");
  const isPlain = relations.every(({ child, reference }) => child !== parent && reference.columns.length > 0);
  return parent && isPlain ? softDeletesOf(design, parent).filter(({ step }) => step.kind === "sql") : [];
}

export function refuseWhileChildren(design: Design, relations: readonly Relation[]): Edit | undefined {
  const deletes = deletesOf(design, relations);
  const hasNone = (label: string): Expr[] =>
    relations.map((relation) => {
      const { name } = relation.child;
      return not(
        existsIn(
          name,
          childrenOf(relation, (key) => column(key, label), name),
        ),
      );
    });
  const operations = editSteps(deletes, (step, operation) => [
    withCondition(step, relations[0]?.reference.parent ?? "", (label) => andAll(hasNone(label)) ?? literal(true)),
    ...(isRowCountChecked({ operation, step }) ? [] : [requireOneRow(step.span)]),
  ]);
  return operations.length > 0 ? { operations } : undefined;
}

export function childDelete(relation: Relation, parentWhere: Expr | undefined): Statement | undefined {
  const { child } = relation;
  const rows = childrenOf(relation, (key) => pinnedValue(parentWhere, key));
  if (!rows) return undefined;
  return child.softDelete === undefined
    ? deleteFrom(child.name, rows)
    : updateOf(child.name, [markDeleted(child)], rows);
}

/** Deletes the children in the parent's transaction, once its own delete has matched. Only for a delete by key. */
export function deleteChildrenToo(deletes: readonly TableWrite[], relations: readonly Relation[]): Edit | undefined {
  const followers = new Map(
    deletes.map(({ step, statement }) => [
      step,
      relations.flatMap((each) => (statement.kind === "insert" ? [] : (childDelete(each, statement.where) ?? []))),
    ]),
  );
  if (deletes.length === 0 || [...followers.values()].some(({ length }) => length < relations.length)) return undefined;
  const operations = editSteps(deletes, (step, operation) => {
    const added = followers.get(step)?.map((statement) => sqlStep(statement, step.span)) ?? [];
    return asOneTransaction({ operation, step }, [step, requireOneRow(step.span), ...added]);
  });
  return { operations: operations.map(withoutStaleRowChecks(deletes)) };
}

/** The `require rows` that followed a delete has moved into its transaction. */
function withoutStaleRowChecks(deletes: readonly TableWrite[]): (operation: Operation) => Operation {
  const stale = new Set(deletes.filter(isRowCountChecked).map(({ operation, step }) => stepAfter({ operation, step })));
  return (operation) => ({
    ...operation,
    steps: replaceSteps(operation.steps, (step) => (step.kind === "require" && stale.has(step) ? [] : undefined)),
  });
}
