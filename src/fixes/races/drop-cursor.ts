import { stepsOn } from "../../analysis/access/of-resources.js";
import { stepsOf } from "../../analysis/access/of-tables.js";
import { boundColumns, entityOf } from "../../analysis/statements.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Statement } from "../../model/sql.js";
import { mapBlocks, resourceOf, type Step, type Steps } from "../../model/steps.js";
import { column } from "../../sql/build.js";
import { deleteFrom, equals } from "../../sql/compose.js";
import { andAll, conjuncts, variablesIn } from "../../sql/walk.js";
import { describeEdit } from "../../write/describe.js";
import { changed } from "../editing/flow.js";
import { sqlStep, withStatements } from "../editing/steps.js";
import { racersOf } from "../flaw.js";
import type { Technique } from "../technique.js";

/** A resource that remembers the last serial key that a loop has handled. */
interface Cursor {
  readonly resource: string;
  readonly advance: Step;
  /** What takes the place of `advance`. */
  readonly deletion: Step;
}

function cursorsOf(design: Design, operation: Operation): Cursor[] {
  return stepsOf(operation).flatMap((loop) => {
    const entity = loop.kind === "forRows" ? entityOf(design, loop.query) : undefined;
    if (loop.kind !== "forRows" || !entity || entity.retention === "keep") return [];
    return loop.body.flatMap((advance) => {
      if (advance.kind !== "set" || advance.value.kind !== "variable") return [];
      const key = named(entity.columns, boundColumns(loop).get(advance.value.name)?.name ?? "");
      const deletion = key && sqlStep(deleteFrom(entity.name, equals(column(key.name), advance.value)), advance.span);
      return key?.serial && deletion ? [{ resource: advance.place.resource, advance, deletion }] : [];
    });
  });
}

function withoutCursor(operation: Operation, { resource, advance, deletion }: Cursor): Steps {
  const names = stepsOf(operation).flatMap((step) =>
    step.kind === "get" && resourceOf(step) === resource ? [step.name] : [],
  );
  const unfiltered = (statement: Statement): Statement => {
    if (statement.kind !== "select") return statement;
    const kept = conjuncts(statement.where).filter((part) => !variablesIn(part).some((name) => names.includes(name)));
    return { ...statement, where: andAll(kept) };
  };
  const inBlock = (block: Steps): Steps =>
    block.flatMap((step) => {
      if (resourceOf(step) === resource) return step === advance ? [deletion] : [];
      return [mapBlocks(withStatements(step, unfiltered), inBlock)];
    });
  return inBlock(operation.steps);
}

/** Serial keys are given out in one order and committed in another, so a cursor can pass a row for good. */
export const dropCursor: Technique = ({ site }, design) => {
  const [cursor] = racersOf(site).flatMap((operation) => cursorsOf(design, operation));
  if (!cursor) return [];
  const users = unique(stepsOn(design, cursor.resource).map(({ operation }) => operation));
  const title = `Delete each row once it is handled, in place of following ${cursor.resource}`;
  const tradeOff = "The table no longer keeps a history. Where it must, mark the rows instead.";
  const edit = { operations: changed(users, (operation) => withoutCursor(operation, cursor)) };
  // The cursor's own value changes, which can keep the edit from being verified; it is still the advice to give.
  return [
    { title, tradeOff, edit },
    { title, tradeOff, code: describeEdit(design, edit) },
  ];
};
