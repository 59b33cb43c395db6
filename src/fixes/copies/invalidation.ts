import { stepsOf, type TableWrite } from "../../analysis/access/of-tables.js";
import { keepersOf, writesUnder } from "../../analysis/state/mirrors.js";
import { pinsOf, tableOf } from "../../analysis/statements.js";
import { groupBy } from "../../model/collections.js";
import type { Design, Operation, Resource } from "../../model/design.js";
import { ttlOf } from "../../model/lifetimes.js";
import type { Select } from "../../model/sql.js";
import { allSteps, resourceOf, type Step, type Steps } from "../../model/steps.js";
import { variablesIn } from "../../sql/walk.js";
import { isLockable, locking } from "../editing/conditions.js";
import * as flow from "../editing/flow.js";
import { inOneTransaction } from "../editing/transactions.js";
import type { Proposal, Technique } from "../technique.js";
import { fromPrimary } from "./read-primary.js";

const TTL = 60_000;

/** Drops the entry that a write makes wrong; all of them, where the write does not say which. */
function dropping(resource: Resource, query: Select, { step, statement }: TableWrite): Step {
  const { span } = step;
  const [name] = [...pinsOf(query)].filter(([, value]) => variablesIn(value).includes("key")).map(([own]) => own);
  const key = name !== undefined && statement.table === tableOf(query) ? pinsOf(statement).get(name) : undefined;
  return key
    ? { kind: "remove", place: { resource: resource.name, key: [key] }, span }
    : { kind: "clear", resource: resource.name, span };
}

/** The entry goes while the writer holds the row, so that neither a crash nor a waiting reader can bring it back. */
function beforeCommit(steps: Steps, write: Step, drop: Step): Steps {
  return inOneTransaction(flow.insertingAfter(steps, write, drop), [write, drop]);
}

/** A fill holds a share lock on its row until the entry is set. */
function fillingUnderLock(operation: Operation, resource: Resource): Steps {
  const steps = fromPrimary(operation.steps);
  const fill = allSteps(steps).find((step) => step.kind === "set" && step.place.resource === resource.name);
  const read =
    fill &&
    flow
      .stepsBefore(steps, fill)
      .filter((step) => flow.isSql(step, "select"))
      .at(-1);
  if (!read || !isLockable(read.statement)) return operation.steps;
  const locked = { ...read, statement: locking(read.statement, "share") };
  return inOneTransaction(flow.replacing(steps, read, locked), [locked, fill]);
}

function proposalsFor(design: Design, resource: Resource, query: Select): Proposal[] {
  const writes = groupBy(writesUnder(design, query), ({ operation }) => operation);
  const touches = (step: Step): boolean => resourceOf(step) === resource.name && step.kind !== "get";
  const adding = (operation: Operation, steps: Steps, place: typeof beforeCommit): Steps =>
    (writes.get(operation) ?? []).reduce(
      (done, write) => place(done, write.step, dropping(resource, query, write)),
      steps,
    );
  const forgetful = flow.changed([...writes.keys()], (each) =>
    stepsOf(each).some(touches) ? undefined : adding(each, each.steps, flow.insertingAfterCommit),
  );
  const without = ({ steps }: Operation): Steps =>
    allSteps(steps)
      .filter(touches)
      .reduce((left, step) => flow.replacing(left, step), steps);
  const fillers = keepersOf(design, { name: resource.name, span: resource.span, query, resource }).filter(
    (each) => !writes.has(each),
  );
  const locked = [
    ...flow.changed([...writes.keys()], (each) => adding(each, without(each), beforeCommit)),
    ...flow.changed(fillers, (each) => fillingUnderLock(each, resource)),
  ];
  const shared: Resource = resource.in === "memory" && design.instances !== 1 ? { ...resource, in: "cache" } : resource;
  const moved = shared === resource ? "" : " in a shared cache";
  const expiring = {
    title: `${forgetful.length ? "Drop the entry on each write, and let" : "Let"} ${resource.name} expire`,
    tradeOff: "A wrong value can still be served, for up to a minute.",
    edit: { resources: [{ ...resource, ttl: TTL }], operations: forgetful },
  };
  const exact = {
    title: `Drop the entry${moved} before the commit, and fill it under a share lock`,
    tradeOff: "A miss waits for a writer of its row, and the cache is called inside transactions.",
    edit: { resources: [shared], operations: locked },
  };
  const exacts = locked.length ? [exact] : [];
  if (ttlOf(design, resource.name) !== undefined) return exacts;
  return forgetful.length ? [expiring, ...exacts] : [...exacts, expiring];
}

export const invalidation: Technique = ({ site: { resource } }, design) =>
  resource?.mirrors ? proposalsFor(design, resource, resource.mirrors.query) : [];
