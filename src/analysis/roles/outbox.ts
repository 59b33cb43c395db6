import type { Design, Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { allSteps, type Step, statementOf } from "../../model/steps.js";
import { wordsOf } from "../../read/names.js";
import { footprintOf, footprintOfStep, resourcesWritten, tablesWritten } from "../access/footprint.js";
import { usersOfTable } from "../access/of-tables.js";
import { referrersOf } from "../access/references.js";

/** What passes a table's rows on, and whether they are there for nothing else. */

export function sends(design: Design, operation: Operation): boolean {
  const { calls, publishes } = footprintOf(operation, design);
  return calls.size + publishes.size > 0;
}

function writesBeyond(design: Design, operation: Operation, table: string): boolean {
  const footprint = footprintOf(operation, design);
  return tablesWritten(footprint).some((other) => other !== table) || resourcesWritten(footprint).length > 0;
}

function passesOn(design: Design, operation: Operation, table: string): boolean {
  return sends(design, operation) || writesBeyond(design, operation, table);
}

function fills(design: Design, operation: Operation, table: string): boolean {
  return footprintOf(operation, design).inserts.has(table);
}

/** The steps that learn something of the table's rows. A write that only picks its own by a condition does not. */
function readsOf(design: Design, { steps }: Operation, table: string): Step[] {
  return allSteps(steps).filter((step) => {
    const statement = statementOf(step);
    const isBlind =
      statement && statement.kind !== "select" && statement.table === table && !statement.returning.length;
    return !isBlind && footprintOfStep(step, design).reads.has(table);
  });
}

/** The operations that take the table's rows on: to a queue, an external or other state. One with an unread step may. */
export function relaysOf(design: Design, { name }: Entity): Operation[] {
  return usersOfTable(design, name).filter((operation) => {
    if (readsOf(design, operation, name).length === 0) return false;
    const takesOn = fills(design, operation, name) ? sends(design, operation) : passesOn(design, operation, name);
    return takesOn || allSteps(operation.steps).some(({ kind }) => kind === "unread");
  });
}

/** Its rows are written beside other work, and only wait to be passed on. Whether they were shows in what the relay does. */
export function isUsedAsOutbox(design: Design, entity: Entity): boolean {
  const { name, lifecycles } = entity;
  const users = usersOfTable(design, name);
  const fillers = users.filter((operation) => fills(design, operation, name));
  const givesRows = (step: Step): boolean => {
    const statement = statementOf(step);
    return statement?.kind === "select" || statement?.kind === "insert" || !!statement?.returning.length;
  };
  const relays = relaysOf(design, entity).filter(
    (relay) =>
      relay.trigger.kind !== "request" &&
      !fillers.includes(relay) &&
      passesOn(design, relay, name) &&
      readsOf(design, relay, name).some(givesRows),
  );
  const onlyTidies = (operation: Operation): boolean => {
    const { updates, reads } = footprintOf(operation, design);
    const isUpsert = fillers.includes(operation) && !updates.has(name) && reads.get(name)?.size === 0;
    return !reads.has(name) || isUpsert || (operation.trigger.kind !== "request" && !passesOn(design, operation, name));
  };
  const publishes = relays.some((relay) => footprintOf(relay, design).publishes.size > 0);
  const isBesideWork = fillers.some((filler) => writesBeyond(design, filler, name));
  const isWorkItself = lifecycles.some(({ states }) => states.length > 2) || referrersOf(name, design).length > 0;
  return (
    relays.length > 0 &&
    !isWorkItself &&
    (isBesideWork || (publishes && fillers.length > 0)) &&
    users.every((user) => relays.includes(user) || onlyTidies(user))
  );
}

/** Nothing reads its rows, and each is written beside other work: all that an outbox without its relay shows. */
export function isOnlyFilledBesideWork(design: Design, { name }: Entity): boolean {
  const users = usersOfTable(design, name);
  const fillers = users.filter((operation) => fills(design, operation, name));
  return (
    fillers.length > 0 &&
    fillers.every((filler) => writesBeyond(design, filler, name)) &&
    users.every((user) => readsOf(design, user, name).length === 0)
  );
}

const SENT_MARK = /^(is_)?(published|sent|relayed|dispatched)(_at)?$/i;

const MESSAGE_TABLE = /(event|message)s?$/i;

export function soundsLikeOutbox({ name }: Entity): boolean {
  return wordsOf(name).some((word) => word.startsWith("outbox"));
}

export function soundsLikeMessagesToSend({ name, columns }: Entity): boolean {
  return MESSAGE_TABLE.test(name) && columns.some((column) => SENT_MARK.test(column.name));
}
