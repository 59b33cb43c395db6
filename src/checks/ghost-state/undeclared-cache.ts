/** A resource that steps fill from a SELECT may be a mirror that nobody declared. */

import { changesOf } from "../../analysis/access/of-resources.js";
import { type StepUse, stepsOf } from "../../analysis/access/of-tables.js";
import { operationNames } from "../../analysis/resources.js";
import { writesUnder } from "../../analysis/state/mirrors.js";
import { listed, spokenDuration } from "../../analysis/wording.js";
import type { Inquiry } from "../../fixes/flaw.js";
import type { Design, Resource } from "../../model/design.js";
import { ttlOf } from "../../model/lifetimes.js";
import type { Expr, Select } from "../../model/sql.js";
import { type Step, type StepOf, statementOf } from "../../model/steps.js";
import { variable } from "../../sql/build.js";
import { equals } from "../../sql/compose.js";
import { outputName } from "../../sql/output-names.js";
import { printStatement } from "../../sql/print/index.js";
import { andAll, mapStatement, variablesIn } from "../../sql/walk.js";

const KEY = variable("key");

function selected(query: Select, expr: Expr | undefined): Expr | undefined {
  const values = query.items.flatMap((item) => (item.kind === "value" ? [item] : []));
  return values.find((item) => expr?.kind === "variable" && (item.alias ?? outputName(item.expr)) === expr.name)?.expr;
}

/** The query for one entry: just the stored value, with `:key` for the entry's key. */
function entryQuery(query: Select, { place, value }: StepOf<"set">): Select {
  const [key] = place.key;
  const isKey = (expr: Expr): boolean => expr.kind === "variable" && key?.kind === "variable" && expr.name === key.name;
  const narrowed: Select = {
    ...query,
    items: [{ kind: "value", expr: selected(query, value) ?? value }],
    lock: undefined,
  };
  const keyed = mapStatement(narrowed, (expr) => (isKey(expr) ? KEY : expr));
  const keyColumn = variablesIn(keyed).includes("key") ? undefined : selected(query, key);
  return keyColumn ? { ...keyed, where: andAll([keyed.where, equals(keyColumn, KEY)]) } : keyed;
}

function fillingQuery({ operation, step }: StepUse): Select | undefined {
  if (step.kind !== "set") return undefined;
  const steps = stepsOf(operation);
  const query = steps
    .slice(0, steps.indexOf(step))
    .map(statementOf)
    .findLast((statement) => statement?.kind === "select" && selected(statement, step.value));
  if (query?.kind !== "select") return undefined;
  // A cursor feeds the query that moves it on.
  const feedsQuery = (other: Step): boolean =>
    other.kind === "get" && other.place.resource === step.place.resource && variablesIn(query).includes(other.name);
  return steps.some(feedsQuery) ? undefined : entryQuery(query, step);
}

function whatYesFinds(design: Design, resource: Resource, query: Select): string {
  const keepers = new Set(changesOf(design, resource.name).map(({ operation }) => operation));
  const changes = writesUnder(design, query).filter(
    ({ statement }) => statement.kind !== "insert" || hasAggregate(query),
  );
  const forgetful = operationNames(changes.filter(({ operation }) => !keepers.has(operation)));
  if (forgetful.length === 0) return "A yes has its refills checked against races and faults.";
  const ttl = ttlOf(design, resource.name);
  const span = ttl === undefined ? "for good" : `for up to ${spokenDuration(ttl)}`;
  return `A yes would find that ${listed(forgetful)} can leave it stale ${span}.`;
}

/** A new row changes a count or a sum, but not a value that was looked up by key. */
function hasAggregate({ items }: Select): boolean {
  return items.some((item) => item.kind === "value" && item.expr.kind !== "column");
}

function ask(design: Design, resource: Resource, use: StepUse, query: Select): Inquiry {
  const isComplete = variablesIn(query).every((name) => name === "key");
  const edit = { resources: [{ ...resource, mirrors: { span: use.step.span, query } }] };
  return {
    key: ["mirrors", resource.name],
    text: `Is ${resource.name} meant to mirror \`${printStatement(query, design.database)}\`?`,
    why: `${whatYesFinds(design, resource, query)}`,
    span: use.step.span,
    options: [
      isComplete
        ? { key: "A", label: "Yes: declare it under mirrors", edit }
        : { key: "A", label: "Yes: I will declare it under mirrors", tradeOff: "Until then it is not checked." },
      { key: "B", label: "No: it is a snapshot, and may differ from the table" },
    ],
    recommended: "A",
  };
}

export function askAboutUndeclaredCaches(design: Design): Inquiry[] {
  return design.resources.flatMap((resource) => {
    const changes = changesOf(design, resource.name);
    // A counter that is only loaded from a table goes its own way afterwards.
    const isCounter = changes.some(({ step }) => step.kind === "add");
    if (resource.mirrors || isCounter || ["request", "scratch"].includes(resource.lifetime)) return [];
    for (const use of changes) {
      const query = fillingQuery(use);
      if (query) return [ask(design, resource, use, query)];
    }
    return [];
  });
}
