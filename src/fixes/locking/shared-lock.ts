import { stepsOf } from "../../analysis/access/of-tables.js";
import { pinsOf, tableOf } from "../../analysis/statements.js";
import { isEdge } from "../../analysis/steps.js";
import { type Design, named, type Operation, type Resource } from "../../model/design.js";
import type { Expr } from "../../model/sql.js";
import { resourceOf, type Step, type Steps, statementOf } from "../../model/steps.js";
import { parametersOf } from "../../read/complete/steps/parameters.js";
import { freshName, LOCK_TTL, snakeCase, storedResource } from "../editing/declarations.js";
import { changed, contains } from "../editing/flow.js";
import { racersOf, type Site } from "../flaw.js";
import type { Proposal, Technique } from "../technique.js";

const TRADE_OFF =
  "Requests for the same thing wait for each other. A holder that takes longer than the lock's ttl loses it, and the race is open again.";

function shared(lock: Resource): Resource {
  return { ...lock, in: "cache", ttl: lock.ttl ?? LOCK_TTL };
}

/** A mutex in memory keeps out only the requests of its own instance. */
function sharingLocks(design: Design, racers: readonly Operation[]): Proposal[] {
  const local = racers
    .flatMap(stepsOf)
    .flatMap((step) => (step.kind === "lock" ? (named(design.resources, step.place.resource) ?? []) : []))
    .find((lock) => lock.in === "memory");
  if (!local) return [];
  const title = `Keep ${local.name} in a cache that all instances share, with a ttl`;
  return [{ title, tradeOff: TRADE_OFF, edit: { resources: [shared(local)] } }];
}

function touches(step: Step, subject: string): boolean {
  const statement = statementOf(step);
  return (statement ? tableOf(statement) : resourceOf(step)) === subject;
}

/** What the request names the contested thing by: nothing, where it is not known from the start. */
function keyOf(design: Design, operation: Operation, subject: string): Expr[] {
  const first = stepsOf(operation).find((step) => touches(step, subject));
  const statement = first && statementOf(first);
  const entryKey = first && "place" in first ? first.place.key : [];
  const values = statement ? [...pinsOf(statement).values()] : entryKey;
  const given = parametersOf(operation, design);
  return values.filter((value) => value.kind === "variable" && given.includes(value.name)).slice(0, 1);
}

/** The lock is taken before the first use of the subject, outside any transaction, and held to the end. */
function holding(operation: Operation, subject: string, resource: string, key: readonly Expr[]): Steps | undefined {
  const { steps } = operation;
  const first = stepsOf(operation).find((step) => touches(step, subject));
  if (!first) return undefined;
  const at = steps.findIndex((step) => contains(step, first));
  const edge = steps.slice(0, at).findLastIndex(isEdge);
  const lock = { place: { resource, key }, span: first.span };
  const locked = steps.toSpliced(steps[edge]?.kind === "begin" ? edge : at, 0, { kind: "lock", ...lock });
  return steps.at(-1)?.kind === "end" ? locked : [...locked, { kind: "unlock", ifHeld: true, ...lock }];
}

function addingLock(design: Design, site: Site): Proposal[] {
  const subject = site.resource ?? site.entity;
  const racers = racersOf(site);
  if (!subject || site.resource?.in === "memory") return [];
  const name = freshName(`${snakeCase(subject.name)}_lock`, design.resources, design.entities);
  const keys = new Map(racers.map((racer) => [racer, keyOf(design, racer, subject.name)]));
  const isKeyed = [...keys.values()].every((key) => key.length > 0);
  // One lock for everything, held while another system answers, would make all requests wait in one line.
  const waitsOutside = (racer: Operation): boolean =>
    racer.trigger.kind === "request" && stepsOf(racer).some(({ kind }) => kind === "call");
  if (!isKeyed && !site.resource && racers.some(waitsOutside)) return [];
  const operations = changed(racers, (racer) => holding(racer, subject.name, name, (isKeyed && keys.get(racer)) || []));
  const resources = [shared(storedResource(name, null, subject.span))];
  const title = `Take turns under ${name}, a shared lock with a ttl`;
  return operations.length ? [{ title, tradeOff: TRADE_OFF, edit: { resources, operations } }] : [];
}

export const sharedLock: Technique = ({ site }, design) => {
  if (site.cause !== "race" || site.fault) return [];
  const sharing = sharingLocks(design, racersOf(site));
  return sharing.length ? sharing : addingLock(design, site);
};
