/** A right fix can bring the next flaw with it: a new transaction deadlocks, or a repeat no longer sends the message. */
import { type Design, named } from "../../model/design.js";
import { applyEdit } from "../../model/edit.js";
import { changed } from "../editing/flow.js";
import { lockingInOrder, lockOrderOf } from "../editing/lock-order.js";
import { deferrable, throughOutbox } from "../editing/outbox.js";
import { transactionsIn } from "../editing/transactions.js";
import { type Edited, joinEdits } from "../technique.js";

function withLocksInOrder(design: Design, { title, tradeOff, edit, ordersLocks }: Edited): Edited[] {
  if (ordersLocks) return [];
  const holders = (edit.operations ?? []).filter(({ steps }) => transactionsIn(steps).length === 1);
  const edited = applyEdit(design, edit);
  const operations = changed(holders, (each) => lockingInOrder(edited, each, lockOrderOf(edited, holders)));
  return operations.length > 0
    ? [{ title: `${title}, with the rows locked in one order`, tradeOff, edit: joinEdits(edit, { operations }) }]
    : [];
}

function withOutbox(design: Design, { title, tradeOff, edit }: Edited): Edited[] {
  const edited = applyEdit(design, edit);
  const operation = edit.operations?.find(({ name }) => named(design.operations, name));
  const isRelayed = edit.operations?.some(({ name }) => !named(design.operations, name));
  const outbox = operation && !isRelayed && throughOutbox(edited, operation, deferrable(edited, operation));
  const later = `${tradeOff} The effects happen a little later, and the relay may repeat them.`;
  return outbox
    ? [{ title: `${title}, and send its effects through an outbox`, tradeOff: later, edit: joinEdits(edit, outbox) }]
    : [];
}

export function refinementsOf(design: Design, proposal: Edited): Edited[] {
  return [...withLocksInOrder(design, proposal), ...withOutbox(design, proposal)];
}
