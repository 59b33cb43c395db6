import { rolesOf } from "../../explore/roles/roles.js";
import { unique } from "../../model/collections.js";
import type { Design, Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { wordsOf } from "../../read/names.js";
import { changesResource, isPeriodic } from "../resources.js";
import { isWrite, readsOf, statementsOf, stepsOf, type Write, writesTo } from "../statements.js";

const SENT_MARK = /^(is_)?(published|sent|relayed|dispatched)(_at)?$/i;
const MESSAGE_TABLE = /(event|message)s?$/i;

export function isNamedOutbox(entity: Entity): boolean {
  if (entity.role) return entity.role === "outbox";
  return wordsOf(entity.name).some((word) => word.startsWith("outbox"));
}

function sends(operation: Operation): boolean {
  return stepsOf(operation).some(({ kind }) => kind === "publish" || kind === "call");
}

function writesBeyond(operation: Operation, table: string): boolean {
  return statementsOf(operation).some((use) => isWrite(use) && use.statement.table !== table);
}

export function insertsInto(design: Design, entity: Entity): Write[] {
  return writesTo(design, entity.name).filter(({ statement }) => statement.kind === "insert");
}

function readersOf(design: Design, { name }: Entity): Operation[] {
  const claims = writesTo(design, name).filter(
    ({ statement }) => statement.kind !== "insert" && statement.returning.length > 0,
  );
  return unique([...readsOf(design, name), ...claims].map(({ operation }) => operation));
}

/** The operations that take the table's rows on: to a queue, an external or other state. */
export function relaysOf(design: Design, entity: Entity): Operation[] {
  const fillers = new Set(insertsInto(design, entity).map(({ operation }) => operation));
  return readersOf(design, entity).filter((operation) => {
    const steps = stepsOf(operation);
    const passesOn = sends(operation) || writesBeyond(operation, entity.name) || steps.some(changesResource);
    const isUnknown = steps.some(({ kind }) => kind === "unread");
    return isUnknown || (passesOn && (!fillers.has(operation) || sends(operation)));
  });
}

/** A table that is named so, or that is filled beside other work only to be relayed. */
export function isOutbox(design: Design, entity: Entity): boolean {
  if (isNamedOutbox(entity) || rolesOf(design).ofTable(entity.name) === "outbox") return true;
  if (entity.role) return false;
  const inserts = insertsInto(design, entity);
  if (inserts.length === 0 || !inserts.every(({ operation }) => writesBeyond(operation, entity.name))) return false;
  const readers = readersOf(design, entity);
  if (readers.length > 0) return readers.every((reader) => isPeriodic(reader) && sends(reader));
  return MESSAGE_TABLE.test(entity.name) && entity.columns.some(({ name }) => SENT_MARK.test(name));
}
