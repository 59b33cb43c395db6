/** What a soft delete does to the rows that refer to the marked one: no foreign key acts on it. */
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Entity } from "../../model/entity.js";
import type { Expr, Statement } from "../../model/sql.js";
import { replaceSteps } from "../../model/steps.js";
import { column, literal, not } from "../../sql/build.js";
import { deleteFrom, equals, existsIn, updateOf } from "../../sql/compose.js";
import { andAll, sourcesOf } from "../../sql/walk.js";
import { pinnedValue, statementsOf, type Write } from "../statements.js";
import {
  asOneTransaction,
  editSteps,
  isRowCountChecked,
  requireOneRow,
  sqlStep,
  stepAfter,
  withCondition,
} from "../step-edits.js";
import type { Inquiry, Relation } from "../types.js";
import { listed } from "../wording.js";
import { isLive, markDeleted, softDeletesOf } from "./marks.js";
import { relationsTo } from "./relations.js";

function touches({ operation, statement: own }: Write, table: string): boolean {
  return statementsOf(operation).some(
    ({ statement }) =>
      statement !== own &&
      ((statement.kind !== "select" && statement.table === table) ||
        sourcesOf(statement).some(({ from }) => from === table)),
  );
}

/** The relations to a soft-deleted parent that none of its soft deletes deals with. Kept records simply stay. */
export function undecidedChildren(design: Design, parent: Entity): Relation[] {
  if (parent.softDelete === undefined) return [];
  const deletes = softDeletesOf(design, parent);
  return relationsTo(design, parent.name).filter(
    ({ child, reference }) =>
      !reference.inferred && child.retention !== "keep" && !deletes.some((write) => touches(write, child.name)),
  );
}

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

export function deletesOf(design: Design, relations: readonly Relation[]): Write[] {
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

function childDelete(relation: Relation, parentWhere: Expr | undefined): Statement | undefined {
  const { child } = relation;
  const rows = childrenOf(relation, (key) => pinnedValue(parentWhere, key));
  if (!rows) return undefined;
  return child.softDelete === undefined
    ? deleteFrom(child.name, rows)
    : updateOf(child.name, [markDeleted(child)], rows);
}

/** Deletes the children in the parent's transaction, once its own delete has matched. Only for a delete by key. */
export function deleteChildrenToo(deletes: readonly Write[], relations: readonly Relation[]): Edit | undefined {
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
function withoutStaleRowChecks(deletes: readonly Write[]): (operation: Operation) => Operation {
  const stale = new Set(deletes.filter(isRowCountChecked).map(({ operation, step }) => stepAfter({ operation, step })));
  return (operation) => ({
    ...operation,
    steps: replaceSteps(operation.steps, (step) => (step.kind === "require" && stale.has(step) ? [] : undefined)),
  });
}

export function askAboutLiveChildren(design: Design, parent: Entity, relations: readonly Relation[]): Inquiry {
  const children = listed(unique(relations.map(({ child }) => child.name)));
  const byEditOrWord = (edit: Edit | undefined): { edit: Edit } | { dismisses: true } =>
    edit ? { edit } : { dismisses: true };
  return {
    key: ["on-soft-delete", parent.name],
    text: `When a row of ${parent.name} is soft-deleted, what becomes of its ${children}?`,
    span: relations[0]?.reference.span ?? parent.span,
    options: [
      {
        key: "A",
        label: "They are deleted with it",
        ...byEditOrWord(deleteChildrenToo(deletesOf(design, relations), relations)),
      },
      {
        key: "B",
        label: "The delete is refused while any exist",
        tradeOff: "The caller gets 409.",
        ...byEditOrWord(refuseWhileChildren(design, relations)),
      },
      {
        key: "C",
        label: "They stay as they are",
        tradeOff: "Every reader must cope with a parent that is hidden.",
        dismisses: true,
      },
    ],
    recommended: relations.every(({ reference }) => reference.onDelete === "cascade") ? "A" : "C",
  };
}
