import { type Design, named, type Operation } from "../../model/design.js";
import { type Column, type Entity, primaryKeyOf, type TableRole } from "../../model/entity.js";
import { allSteps } from "../../model/steps.js";
import { footprintOf, footprintOfStep, resourcesWritten, tablesIn, tablesWritten } from "../access/footprint.js";
import { usersOfTable } from "../access/of-tables.js";
import { referrersOf } from "../access/references.js";
import { columnSlot, keySlot, partsOf, type Slot } from "../dataflow/slots.js";
import { isConstant, valuesOf } from "../dataflow/terms.js";
import type { Usage } from "../dataflow/usage.js";
import { isMirrorColumn, mirrorsOf } from "../state/declared-mirrors.js";
import { isOnFailurePath } from "./failure-steps.js";
import { isUsedAsOutbox, sends } from "./outbox.js";

/** The roles of tables, from what the steps do with them. No name is looked at. */

export function holdsMessageIds(usage: Usage, slot: Slot): boolean {
  const isMessageId = (source: Slot): boolean =>
    partsOf(source).kind === "field" && partsOf(source).name === "message_id";
  return usage.writesTo(slot).some(({ term }) => term.slots.some(isMessageId));
}

class Use {
  private readonly fillers: readonly Operation[];
  private readonly readers: readonly Operation[];

  constructor(
    private readonly design: Design,
    private readonly usage: Usage,
    private readonly entity: Entity,
  ) {
    const users = usersOfTable(design, entity.name);
    this.fillers = users.filter((operation) => footprintOf(operation, design).inserts.has(entity.name));
    this.readers = users.filter((operation) => footprintOf(operation, design).reads.has(entity.name));
  }

  private slotOf({ name }: { readonly name: string }): Slot {
    return columnSlot(this.entity.name, name);
  }

  /** A mark that a message was handled is no work, or a table and its inbox would each excuse the other. */
  private doesOtherWork(operation: Operation): boolean {
    const { design, entity, usage } = this;
    const footprint = footprintOf(operation, design);
    const isMark = (table: string): boolean =>
      named(design.entities, table)?.columns.every((column) => {
        const slot = columnSlot(table, column.name);
        return column.kind === "time" || column.serial || holdsMessageIds(usage, slot);
      }) === true;
    return (
      tablesWritten(footprint).some((table) => table !== entity.name && !isMark(table)) ||
      resourcesWritten(footprint).some((name) => !holdsMessageIds(usage, keySlot(name, 0)))
    );
  }

  /** Nothing refers to its rows, and no rule of the design is about them. */
  private get standsAlone(): boolean {
    const { design, entity } = this;
    const queries = [...design.invariants.map(({ never }) => never), ...mirrorsOf(design).map(({ query }) => query)];
    return (
      referrersOf(entity.name, design).length === 0 &&
      !queries.some((query) => tablesIn(query, design).includes(entity.name))
    );
  }

  /** It only remembers which messages were handled. Whether their work was done shows elsewhere. */
  get isInbox(): boolean {
    const { entity, usage, fillers, readers } = this;
    const data = entity.columns.filter(
      (column) => column.kind !== "time" && !column.serial && !usage.isKeyColumn(this.slotOf(column)),
    );
    const isKeyedByMessage = entity.columns.some((column) => holdsMessageIds(usage, this.slotOf(column)));
    if (isKeyedByMessage && data.length === 0) return true;
    const guardsWork = (operation: Operation): boolean =>
      operation.trigger.kind === "queue" && (this.doesOtherWork(operation) || sends(this.design, operation));
    const isLabel = (column: Column): boolean =>
      usage.writesTo(this.slotOf(column)).every(({ how, term }) => how === "insert" && isConstant(term));
    const isOwn = readers.every((reader) => fillers.includes(reader) || reader.trigger.kind !== "request");
    const isKeyed = entity.keys.some(
      ({ kind, columns }) => kind !== "index" && !columns.some((name) => named(entity.columns, name)?.serial),
    );
    const holdsNothing = data.length === 0 || (isKeyedByMessage && data.every(isLabel));
    return (
      fillers.length > 0 &&
      fillers.every(guardsWork) &&
      isOwn &&
      isKeyed &&
      holdsNothing &&
      entity.references.every(({ inferred }) => inferred) &&
      referrersOf(entity.name, this.design).length === 0
    );
  }

  /** Nothing reads it or changes its rows, and it is written where things go wrong, or by several operations in their own words. */
  get isLog(): boolean {
    const { entity, design, usage, fillers } = this;
    if (this.readers.length > 0 || !this.standsAlone || entity.lifecycles.length > 0) return false;
    const recordsFailure = (operation: Operation): boolean =>
      allSteps(operation.steps).some(
        (step) => footprintOfStep(step, design).inserts.has(entity.name) && isOnFailurePath(operation, step),
      );
    const isLabel = (column: Column): boolean => {
      const writes = usage.writesTo(this.slotOf(column));
      return writes.length > 0 && writes.every(({ term }) => isConstant(term) && typeof valuesOf(term)[0] === "string");
    };
    const holdsAmount = entity.columns.some((column) => usage.isAmount(this.slotOf(column)));
    return !holdsAmount && (fillers.some(recordsFailure) || (fillers.length > 1 && entity.columns.some(isLabel)));
  }
}

export function tableRoleByUse(design: Design, usage: Usage, entity: Entity): TableRole {
  const use = new Use(design, usage, entity);
  if (use.isInbox) return "inbox";
  if (isUsedAsOutbox(design, entity)) return "outbox";
  return use.isLog ? "log" : "data";
}

/** Every column but its key copies other data, and its rows are made as they are needed. */
export function isReadModel(design: Design, entity: Entity): boolean {
  const isKeyOrCopy = ({ name }: Column): boolean =>
    primaryKeyOf(entity).includes(name) || isMirrorColumn(design, entity.name, name);
  const upserts = (operation: Operation): boolean => {
    const { inserts, updates } = footprintOf(operation, design);
    return inserts.has(entity.name) && (operation.trigger.kind !== "request" || updates.has(entity.name));
  };
  return (
    entity.mirrors.length > 0 && entity.columns.every(isKeyOrCopy) && usersOfTable(design, entity.name).some(upserts)
  );
}
