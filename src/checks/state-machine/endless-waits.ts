import { changesOf, publishesTo } from "../../analysis/access/of-resources.js";
import { type StepUse, stepsOf, type TableWrite, writesTo } from "../../analysis/access/of-tables.js";
import { flowOf } from "../../analysis/dataflow/flow.js";
import { columnSlot, partsOf } from "../../analysis/dataflow/slots.js";
import { usageOf } from "../../analysis/dataflow/usage.js";
import { stateFieldsOf } from "../../analysis/lifecycles/fields.js";
import { statesRequiredBy, stateUsesOf, textsOf } from "../../analysis/lifecycles/uses.js";
import { isLock, operationNames } from "../../analysis/resources.js";
import { rolesOf } from "../../analysis/roles/roles.js";
import { structuresOf } from "../../analysis/state/structures.js";
import { assignedTo } from "../../analysis/statements.js";
import { stepsUpTo } from "../../analysis/steps.js";
import { listed } from "../../analysis/wording.js";
import type { Inquiry } from "../../fixes/flaw.js";
import { uniqueBy } from "../../model/collections.js";
import type { Design, Operation, Resource } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { ttlOf } from "../../model/lifetimes.js";
import type { Span } from "../../model/source.js";
import { wordsOf } from "../../read/names.js";
import { allExpressions } from "../../sql/walk.js";

/** A state or a hold that keeps others out until somebody comes, with nothing that ends it if nobody does. */

const PROVISIONAL =
  /^(held|holds?|pending|reserv(ed|ations?)|lock(ed|s)?|claim(ed|s)?|a?waiting|unpaid|unconfirmed|offered|checkout|leased?s?)$/;

function soundsProvisional(name: string): boolean {
  return wordsOf(name).some((word) => PROVISIONAL.test(word));
}

/** It runs only if a caller or another system chooses to. */
function mayNeverCome(design: Design, { trigger }: Operation): boolean {
  return trigger.kind === "request" || (trigger.kind === "queue" && publishesTo(design, trigger.queue).length === 0);
}

/** Whether some step compares a time of the table with the clock, so that an old hold stops counting by itself. */
function lapses(design: Design, { name, columns }: Entity): boolean {
  const usage = usageOf(design);
  return columns.some((column) =>
    usage
      .testsOf(columnSlot(name, column.name))
      .some(({ left, right }) => [left, right].some(({ traits }) => traits.includes("now"))),
  );
}

function requiredStates(use: TableWrite, field: string): string[] | undefined {
  const own = use.statement.kind === "insert" ? undefined : use.statement.where;
  const earlier = stepsUpTo(use).flatMap((step) => (step.kind === "require" ? [step.condition] : []));
  return [own, ...earlier].map((condition) => statesRequiredBy(condition, field)).find((states) => states);
}

/** The number that an operation takes from, where a guard keeps it from running out. */
function quantityTakenBy(design: Design, operation: Operation): string | undefined {
  const usage = usageOf(design);
  const taken = flowOf(operation, design).assignments.find(
    ({ slot, how }) => how !== "insert" && usage.isQuantity(slot) && rolesOf(design).has(slot, "non-negative"),
  );
  return taken && [partsOf(taken.slot).owner, partsOf(taken.slot).name].filter(Boolean).join(".");
}

/** What others go without while a row is in the state that `entry` gives it. */
function blockedBy(design: Design, entity: Entity, field: string, state: string, entry: StepUse): string | undefined {
  const { operation, step } = entry;
  const quantity = quantityTakenBy(design, operation);
  if (quantity) return `what it took from ${quantity} is not there for others`;
  const write = writesTo(design, entity.name).find((use) => use.step === step);
  const namesHolder =
    write?.statement.kind === "update" &&
    write.statement.set.some(({ column, value }) => column !== field && value.kind === "variable");
  const isExclusive = entity.keys.some(({ where }) => where && allExpressions(where).flatMap(textsOf).includes(state));
  const isTaken = namesHolder && requiredStates(write, field)?.includes(state) === false;
  return isTaken || isExclusive ? `${operation.name} turns everybody else away` : undefined;
}

function ask(key: readonly string[], span: Span, waits: string, comers: readonly string[], blocked: string): Inquiry {
  return {
    key: ["timeout", ...key],
    text: `What ends ${waits} if ${listed(comers, "or")} never comes?`,
    why: `Nothing does now, and meanwhile ${blocked}.`,
    span,
    options: [
      {
        key: "A",
        label: "A timeout: I will add it",
        tradeOff:
          "A delayed message, a poll or a lifetime will do. The next audit races it against a caller who comes late.",
      },
      { key: "B", label: "Nothing has to: somebody always comes, or staff end it by hand" },
    ],
    recommended: "A",
  };
}

function askAboutStates(design: Design, entity: Entity, field: string): Inquiry[] {
  const movers = writesTo(design, entity.name).filter(
    ({ statement }) => statement.kind === "delete" || (statement.kind === "update" && assignedTo(statement, field)),
  );
  const lifecycle = entity.lifecycles.find((each) => each.field === field);
  const start = textsOf(entity.columns.find(({ name }) => name === field)?.default);
  const byDefault = writesTo(design, entity.name).flatMap((use) =>
    use.statement.kind === "insert" && !use.statement.columns.includes(field)
      ? start.map((state) => ({ ...use, state }))
      : [],
  );
  const entries = [...stateUsesOf(design, entity, field).filter(({ kind }) => kind !== "tests"), ...byDefault];
  return entries.flatMap((entry) => {
    const { state, operation, step } = entry;
    const isTimed = lifecycle?.transitions.some(({ from, after }) => from === state && after !== undefined);
    const exits = movers.filter((use) => use.step !== step && requiredStates(use, field)?.includes(state) !== false);
    const isAwaited = exits.every((use) => use.operation !== operation && mayNeverCome(design, use.operation));
    if (isTimed || !isAwaited || exits.length === 0 || !soundsProvisional(state)) return [];
    const blocked = operation.trigger.kind === "request" && blockedBy(design, entity, field, state, entry);
    const waits = `the state '${state}' of ${entity.name}`;
    return blocked ? ask([entity.name, field, state], step.span, waits, operationNames(exits), blocked) : [];
  });
}

/** A hold that is a row of its own, which a unique key keeps others from adding. */
function askAboutRows(design: Design, entity: Entity): Inquiry[] {
  const writes = writesTo(design, entity.name);
  const insert = writes.find(({ statement }) => statement.kind === "insert");
  const exits = writes.filter(({ statement }) => statement.kind === "delete");
  const isGiven = (name: string): boolean =>
    insert?.statement.kind === "insert" && insert.statement.columns.includes(name);
  const isExclusive = entity.keys.some(({ kind, columns }) => kind !== "index" && columns.every(isGiven));
  const isAwaited = exits.every(({ operation }) => operation !== insert?.operation && mayNeverCome(design, operation));
  if (!insert || exits.length === 0 || !isExclusive || !isAwaited || !soundsProvisional(entity.name)) return [];
  const blocked = `${insert.operation.name} turns everybody else away`;
  return [ask([entity.name], insert.step.span, `a row of ${entity.name}`, operationNames(exits), blocked)];
}

/** A map that has no bound is reported as that. */
function askAboutEntries(design: Design, resource: Resource): Inquiry[] {
  const { name, mirrors, cap } = resource;
  const changes = changesOf(design, name);
  const taking = changes.find(({ step }) => step.kind === "set" && step.ifAbsent);
  const exits = changes.filter(({ step }) => step.kind === "remove" || step.kind === "clear");
  const isReported = structuresOf(design).includes(resource) && cap === undefined && !resource.boundedBy;
  if (!taking || exits.length === 0 || mirrors || isReported || isLock(design, name)) return [];
  if (ttlOf(design, name) !== undefined || !exits.every(({ operation }) => mayNeverCome(design, operation))) return [];
  const blocked = `${taking.operation.name} turns everybody else away`;
  return [ask([name], taking.step.span, `an entry of ${name}`, operationNames(exits), blocked)];
}

export function askAboutTimeouts(design: Design): Inquiry[] {
  // What was not read may be the very job that ends them.
  const isReadWhole = design.operations.every((operation) => stepsOf(operation).every(({ kind }) => kind !== "unread"));
  if (!isReadWhole || design.unread.some(({ mayGuard }) => mayGuard === "worker")) return [];
  const tables = design.entities.filter((entity) => !entity.fedBy && !lapses(design, entity));
  const asked = [
    ...tables.flatMap((entity) =>
      stateFieldsIn(design, entity).flatMap((field) => askAboutStates(design, entity, field)),
    ),
    ...tables.flatMap((entity) => askAboutRows(design, entity)),
    ...design.resources.flatMap((resource) => askAboutEntries(design, resource)),
  ];
  return uniqueBy(asked, ({ key }) => key.join());
}

function stateFieldsIn(design: Design, entity: Entity): string[] {
  const declared = stateFieldsOf(entity).map(({ field }) => field);
  return entity.columns
    .map(({ name }) => name)
    .filter((name) => declared.includes(name) || rolesOf(design).has(columnSlot(entity.name, name), "status"));
}
