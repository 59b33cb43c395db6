import { listed } from "../../analysis/wording.js";
import { type Difference, type Fact, GENERATED, isSameHome } from "../../explore/observed/differences.js";
import type { Write } from "../../explore/observed/writes.js";
import { unique } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { primaryKeyOf } from "../../model/entity.js";
import type { Row, Statement, Value } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { capitalised } from "../../model/wording.js";
import type { EventOf } from "../../simulate/events.js";
import { isGenerated, isTime, PAST } from "../../simulate/generated.js";
import { tablesRead } from "../../sql/scope.js";
import { cellText, itemText } from "./redis/phrases.js";
import { dateText, entryText, valueText } from "./value-text.js";

/** Values, rows and differences in a design's own words. */

export const MOST_CONSEQUENCES = 3;

export function clauses(texts: readonly string[]): string {
  return listed(unique(texts).slice(0, MOST_CONSEQUENCES));
}

/** Beside another time, "past" would not say which is the earlier. */
export function contrasted(value: Value, other: Value): string {
  return value === PAST && isTime(other) && !isGenerated(other) ? dateText(value) : valueText(value);
}

export function factText({ subject, key, family }: Fact): string {
  return family ? cellText(family, subject, key) : entryText(subject, key);
}

/** "orders 1". */
export function rowText(design: Design, table: string, row: Row | undefined): string {
  const entity = named(design.entities, table);
  const key = row && entity ? primaryKeyOf(entity).map((column) => valueText(row[column])) : [];
  return key.length > 0 ? `${table} ${key.join("/")}` : table;
}

/** "orders.status", or a resource's name. */
export function placeText({ kind, subject }: Pick<Write, "kind" | "subject">, column: string): string {
  return kind === "row" ? `${subject}.${column}` : subject;
}

function changeText({ fact, ...change }: Difference & { kind: "changed" }): string {
  const { kind, subject, key } = fact;
  const which = key.includes(GENERATED) ? "a new row" : `row ${key.map(valueText).join("/")}`;
  const row = change.isOneOfSeveral && key.length > 0 ? ` of ${which}` : "";
  const place = kind === "row" ? `${subject}.${change.column}${row}` : factText(fact);
  if (change.expected === GENERATED) return `${place} never gets its new value`;
  if (change.actual === GENERATED) return `${place} gets a new value instead of ${valueText(change.expected)}`;
  return `${place} ends as ${contrasted(change.actual, change.expected)} instead of ${contrasted(change.expected, change.actual)}`;
}

function differenceText(difference: Difference, all: readonly Difference[]): string {
  if (difference.kind === "changed") {
    const { fact, column, actual, expected } = difference;
    const isExchanged = (other: Difference): boolean =>
      other.kind === "changed" &&
      isSameHome(other.fact, fact) &&
      other.column === column &&
      other.actual === expected &&
      other.expected === actual;
    // New rows have no names to tell them apart by.
    return fact.kind === "row" && fact.key.includes(GENERATED) && all.some(isExchanged)
      ? `two new rows of ${fact.subject} get each other's ${column}, ${[actual, expected].map(valueText).sort().join(" and ")}`
      : changeText(difference);
  }
  const { kind, subject } = difference.fact;
  const isMissing = difference.kind === "missing";
  if (kind === "row") {
    const count = (wanted: Difference["kind"]): number =>
      all.filter((other) => other.kind === wanted && isSameHome(other.fact, difference.fact)).length;
    const surplus = count("extra") - count("missing");
    if (surplus === 0) return `${subject} ends with the wrong row`;
    const rows = Math.abs(surplus) === 1 ? "a row" : `${Math.abs(surplus)} rows`;
    return surplus > 0
      ? `${subject} gets ${rows} too many`
      : `${rows} of ${subject} ${surplus < -1 ? "are" : "is"} missing`;
  }
  if (kind === "entry")
    return (
      itemText(difference.fact, isMissing) ?? `${factText(difference.fact)} is ${isMissing ? "missing" : "left set"}`
    );
  if (kind === "message") return `${subject} is ${isMissing ? "never published" : "published for nothing"}`;
  if (isMissing) return `${subject} never takes effect`;
  return `${subject} takes effect ${difference.repeats ? "twice" : "when it should not"}`;
}

/** Without those between stand-ins, such as 'x' and 'y' for free text or a new timestamp, where there is anything else to tell. */
export function notable(differences: readonly Difference[]): readonly Difference[] {
  const isStandIn = (value: Value): boolean =>
    value === null || value === GENERATED || (typeof value === "string" && /^[a-z]\d?$/.test(value));
  const others = differences.filter(
    (each) => each.kind !== "changed" || ![each.actual, each.expected].every(isStandIn),
  );
  return others.length > 0 ? others : differences;
}

/** What is wrong with an outcome, as a clause. */
export function consequence(all: readonly Difference[]): string {
  const differences = notable(all);
  const isSwapped = ({ kind, fact }: Difference): boolean =>
    fact.kind !== "row" &&
    fact.kind !== "entry" &&
    differences.some((other) => isSameHome(other.fact, fact) && other.kind !== kind);
  const swappedText = ({ kind, fact }: Difference): string[] =>
    kind === "extra" ? [`${fact.subject} gets the wrong arguments (${fact.key.map(valueText).join(", ")})`] : [];
  return clauses(
    differences.flatMap((difference) =>
      isSwapped(difference) ? swappedText(difference) : differenceText(difference, differences),
    ),
  );
}

export function runnerOf({ trigger: { kind } }: Operation): { one: string; many: string } {
  if (kind === "request") return { one: "request", many: "requests" };
  return kind === "queue" ? { one: "delivery", many: "deliveries" } : { one: "instance", many: "instances" };
}

/** "two requests", or both operations by name. */
export function both(operation: Operation, rival: Operation): string {
  return operation === rival ? `two ${runnerOf(operation).many}` : `${operation.name} and ${rival.name}`;
}

/** The same at the start of a sentence. A name keeps its own spelling. */
export function bothAsSubject(operation: Operation, rival: Operation): string {
  return operation === rival ? capitalised(both(operation, rival)) : both(operation, rival);
}

/** "another request", or the other operation by name. */
export function other(operation: Operation, rival: Operation): string {
  return operation === rival ? `another ${runnerOf(operation).one}` : rival.name;
}

export function lineOf(step: Step | undefined): string {
  return step ? `line ${step.span.line}` : "its last line";
}

/** "insert into orders". */
export function statementText(statement: Statement): string {
  if (statement.kind === "select") return ["read", ...tablesRead(statement).slice(0, 1)].join(" of ");
  return `${statement.kind} ${{ insert: "into", update: "of", delete: "from" }[statement.kind]} ${statement.table}`;
}

function stepName(step: Step | undefined): string {
  if (step?.redis) return `the ${step.redis.name} on ${lineOf(step)}`;
  if (step?.kind === "call") return step.external;
  if (step?.kind === "publish") return `publishing ${step.queue}`;
  if (step?.kind === "sql") return `the ${statementText(step.statement)} on ${lineOf(step)}`;
  return step?.kind === "commit" ? "the commit" : `the step on ${lineOf(step)}`;
}

/** The fault as a clause: "payments.charge takes effect but times out". */
export function faultText({ fault, step, resource }: EventOf<"fault">): string {
  switch (fault) {
    case "crash":
      return `the process dies before ${stepName(step)}`;
    case "failure":
      return `${stepName(step)} fails`;
    case "outage":
      return `${stepName(step)} fails on every delivery`;
    case "timeout":
      return `${stepName(step)} takes effect but times out`;
    case "refusal":
      return `${stepName(step)} is refused`;
    case "lost reply":
      return "the reply is lost and the client sends the request again";
    case "redelivery":
      return "the message is delivered again";
    case "expiry":
      return `${resource ?? "the deadline"} runs out too soon`;
  }
}
