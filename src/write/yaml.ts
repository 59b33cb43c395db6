import {
  type Design,
  type External,
  type Invariant,
  named,
  type Operation,
  type Queue,
  type Resource,
  type Scenario,
  type Trigger,
  WAIT,
} from "../model/design.js";
import type { Dialect } from "../model/sql.js";
import { replaceSteps, type Step, type Steps } from "../model/steps.js";
import { printDuration } from "../read/duration.js";
import { parseSteps } from "../read/steps/index.js";
import { printLiteral, printStatement } from "../sql/print/index.js";
import { type Spelling, spellingOf } from "../sql/stores.js";
import { byName, type Data, type DataMap, printData, stated } from "./data.js";
import { tableExtras } from "./ddl.js";
import { entityData } from "./entity-data.js";
import { printSteps } from "./steps.js";

export function resourceData(resource: Resource, dialect: Dialect): DataMap {
  return stated({
    in: resource.in,
    initial: resource.initial ?? undefined,
    mirrors: resource.mirrors && printStatement(resource.mirrors.query, dialect),
    ephemeral: resource.ephemeral || undefined,
    lifetime: resource.lifetime === "process" ? undefined : resource.lifetime,
    ttl: resource.ttl === undefined ? undefined : printDuration(resource.ttl),
    cap: resource.cap,
    bounded_by: resource.boundedBy,
    refcounted: resource.refcounted,
    role: resource.roles,
    metric: resource.metric,
    monotonic: resource.monotonic,
    retention: resource.retention,
    owner: resource.owner,
  });
}

export function queueData(queue: Queue): DataMap {
  return stated({
    delivery: queue.delivery,
    ordered: queue.ordered || undefined,
    ordered_by: queue.orderedBy,
    redelivered_after: queue.redeliveredAfter === undefined ? undefined : printDuration(queue.redeliveredAfter),
    max_deliveries: queue.maxDeliveries,
    dead_letter: queue.deadLetter,
    unique_by: queue.uniqueBy,
    unique_until: queue.uniqueUntil,
    commits: queue.commits,
  });
}

export function externalData({ effect, undo, reports, returns, tolerates }: External): DataMap {
  const isDefault = tolerates.join() === (effect === "notification" ? "duplicate" : "");
  return { ...stated({ effect, undo, reports, returns }), ...(!isDefault && { tolerates }) };
}

function triggerData(trigger: Trigger): Data | undefined {
  if (trigger.kind === "queue") return stated({ queue: trigger.queue, batch: trigger.batch });
  if (trigger.kind === "evict") return { evict: trigger.resource };
  return trigger.kind === "request" ? undefined : trigger.kind;
}

/** An unread step has to stay unread, so prose goes inside a call that is not simulated. */
function keptUnread(step: Step): Steps | undefined {
  if (step.kind !== "unread") return undefined;
  const { steps, problems } = parseSteps(step.text, () => step.span);
  const staysUnread =
    !problems.length && steps.length === 1 && steps[0]?.kind === "unread" && !step.text.includes("\n");
  return [
    staysUnread ? step : { ...step, text: `SELECT not_read(${printLiteral(step.text.replace(/[\s\\]+/g, " "))})` },
  ];
}

/** Just its steps, when it has nothing else to say. */
export function operationData(operation: Operation, dialect: Spelling): Data {
  const text = printSteps(replaceSteps(operation.steps, keptUnread), dialect);
  const steps = text && `${text}\n`;
  const details = stated({
    trigger: triggerData(operation.trigger),
    service: operation.service,
    client_retries: operation.clientRetries,
    singleton: operation.singleton,
    sketched: operation.sketched,
    read_your_writes: operation.readYourWrites,
    params: operation.params,
  });
  return Object.keys(details).length ? { ...details, steps } : steps;
}

export function invariantData({ never, when, severity, implied, says }: Invariant, dialect: Dialect): DataMap {
  return stated({
    never: printStatement(never, dialect),
    when: when === "always" ? undefined : when,
    severity: severity === "high" ? undefined : severity,
    implied,
    says,
  });
}

function scenarioData(scenario: Scenario, dialect: Dialect): DataMap {
  const { given, requests, inTurn, waits, expect, never, implied, says } = scenario;
  const resources = Object.entries(given.resources).map(([name, entries]) => {
    const single = entries.find(({ key }) => !key.length);
    return [name, single ? single.value : Object.fromEntries(entries.map(({ key, value }) => [key.join(", "), value]))];
  });
  return stated({
    given: { ...given.tables, ...Object.fromEntries(resources) },
    requests: requests.flatMap(({ operation, params }, seat) => [
      ...(waits?.includes(seat) ? [WAIT] : []),
      { [operation]: params },
    ]),
    in_turn: inTurn,
    expect,
    never: never && printStatement(never, dialect),
    implied,
    says,
  });
}

/** What is only inferred is left to be inferred again, so that it stays an assumption. */
export function designData(whole: Design): DataMap {
  const open = whole.unstated?.silences.map(({ entry, ask, name }) => [name, (entry ?? { ask }) as Data] as const);
  const design = { ...(whole.unstated?.bare() ?? whole), scenarios: whole.scenarios };
  const dialect = design.database;
  const isWritten = (resource: Resource): boolean =>
    !resource.undeclared || JSON.stringify(resourceData(resource, dialect)) !== JSON.stringify({ in: "cache" });
  const pragma =
    design.foreignKeys === undefined ? [] : [`PRAGMA foreign_keys = ${design.foreignKeys ? "ON" : "OFF"};`];
  const asWritten = (operation: Operation): Operation => {
    const { conditional, steps = [] } = named(whole.operations, operation.name) ?? {};
    return operation.steps.length > 0 ? operation : { ...operation, steps: conditional ?? steps };
  };
  const declared = <T extends Queue | External>(items: readonly T[]): T[] => items.filter(({ inferred }) => !inferred);
  return stated({
    logic_audit: 1,
    title: design.title,
    database: design.databaseAssumed ? undefined : dialect,
    stores: Object.fromEntries(design.stores ?? []),
    isolation: design.isolation,
    instances: design.instances,
    unstated: Object.fromEntries(open ?? []),
    schema: [...pragma, ...design.entities.flatMap((entity) => tableExtras(entity, dialect))].join("\n") || undefined,
    entities: byName(design.entities, (entity) => entityData(entity, dialect, { withFields: !entity.inferred })),
    resources: byName(design.resources.filter(isWritten), (resource) => resourceData(resource, dialect)),
    queues: byName(declared(design.queues), queueData),
    externals: byName(declared(design.externals), externalData),
    operations: byName(design.operations, (operation) => operationData(asWritten(operation), spellingOf(design))),
    invariants: byName(design.invariants, (invariant) => invariantData(invariant, dialect)),
    scenarios: byName(design.scenarios, (scenario) => scenarioData(scenario, dialect)),
    answers: Object.fromEntries(design.answers.map(({ question, key }) => [question, key])),
    accepted: design.accepted.map(({ finding, rule, subject, reason }) => stated({ finding, rule, subject, reason })),
  });
}

function commentsOn({ operations, unread, reading }: Design): string[] {
  const guessed = operations.filter(({ confidence }) => confidence === "suspected");
  return [
    ...(reading?.unconfirmed.length ? [`Check all of this: it holds ${reading.file}, which is not confirmed.`] : []),
    ...guessed.map(({ name, span }) => `Check the steps of ${name}: they were read from prose on line ${span.line}.`),
    ...unread.map(({ span, reason }) => `Line ${span.line} was not read and is missing here: ${reason}`),
  ];
}

/** The whole design, its includes too, as one YAML file that reads back as the same design. */
export function printDesign(design: Design): string {
  const comments = commentsOn(design).map((text) => `# ${text.replace(/\s+/g, " ")}\n`);
  return comments.join("") + printData(designData(design));
}
