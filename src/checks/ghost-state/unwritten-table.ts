import { readsOf, stepsOf, writesTo } from "../../analysis/access/of-tables.js";
import { freshWrites, isLock, operationNames } from "../../analysis/resources.js";
import { evidenceOf } from "../../analysis/statements.js";
import { listed, stemsOf } from "../../analysis/wording.js";
import { fillTable } from "../../fixes/copies/fill-table.js";
import type { Flaw, Inquiry } from "../../fixes/flaw.js";
import { groupBy, memoised } from "../../model/collections.js";
import { type Design, named, type Resource } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Guide, Rule, Violation } from "../rule.js";

const guide: Guide = {
  level: "med",
  what: "Operations read a table that none writes, while memory holds what it should. With nothing in memory, the report asks who fills the table.",
  why: "The schema makes the value look saved, and every reader gets an empty table.",
  mend: "Write the table when the value changes, or flush to it periodically.",
  example: `
 entities:
   visits:
     fields: {id: serial primary key}
-resources:
-  visit_count: {in: memory, initial: 0}
 operations:
-  POST /visits: add 1 to visit_count
+  POST /visits: INSERT INTO visits DEFAULT VALUES
   GET /visits: |
     SELECT count(*) AS n FROM visits
     show "Visits" = n`,
};

/** Words that say how a value is held, not what it is. */
const GENERIC = new Set(stemsOf("pending buffer cache map count counter total current local stats by per in memory"));

function telling(name: string): string[] {
  return stemsOf(name).filter((stem) => !GENERIC.has(stem));
}

const unwrittenTables = memoised((design: Design): Entity[] =>
  design.entities.filter(
    ({ name, fedBy }) => !fedBy && readsOf(design, name).length > 0 && writesTo(design, name).length === 0,
  ),
);

/** The resources in memory that gather facts which nobody meant to lose. */
const hoards = memoised((design: Design) => {
  const resources = design.resources.filter(
    (resource) =>
      resource.in === "memory" &&
      !resource.ephemeral &&
      !resource.mirrors &&
      ["process", "component"].includes(resource.lifetime) &&
      !isLock(design, resource.name) &&
      freshWrites(design, resource).length > 0,
  );
  return {
    names: new Set(resources.map(({ name }) => name)),
    byWord: groupBy(resources, ({ name }) => telling(name)[0]),
  };
});

function loadedFrom(design: Design, table: string): Resource | undefined {
  const [name] = readsOf(design, table)
    .filter(({ operation }) => operation.trigger.kind === "startup")
    .flatMap(({ operation, step }) => stepsOf(operation).slice(stepsOf(operation).indexOf(step)))
    .flatMap((step) =>
      step.kind === "set" && hoards(design).names.has(step.place.resource) ? step.place.resource : [],
    );
  return name === undefined ? undefined : named(design.resources, name);
}

function namedLike(design: Design, entity: Entity): Resource | undefined {
  const columns = entity.columns.filter(({ name }) => !/(^|_)id$/i.test(name)).map(({ name }) => name);
  const words = [entity.name, ...columns].flatMap(telling);
  return words
    .flatMap((word) => hoards(design).byWord.get(word) ?? [])
    .find(({ name }) => telling(name).filter((word) => words.includes(word)).length * 2 > telling(name).length);
}

function flawsOf(design: Design, entity: Entity): Flaw[] {
  const loaded = loadedFrom(design, entity.name);
  const resource = loaded ?? namedLike(design, entity);
  const reads = readsOf(design, entity.name);
  const [write] = resource ? freshWrites(design, resource) : [];
  if (!resource || !write) return [];
  const byName = loaded
    ? []
    : [`line ${resource.span.line}: ${resource.name} read as holding what ${entity.name} should`];
  const readings = [...byName, ...evidenceOf([write]).readings];
  return [
    {
      subject: entity.name,
      detail: [],
      span: entity.span,
      severity: "med",
      confidence: readings.length > 0 ? "suspected" : "confirmed",
      readings,
      message: `${entity.name} is read by ${listed(operationNames(reads))}, but nothing writes it: ${write.operation.name} changes only ${resource.name}, in memory. The table is there, and never holds the value.`,
      test: `Run ${write.operation.name}, let the system settle, and assert that ${entity.name} has changed.`,
      site: { entity, resource, ...write },
    },
  ];
}

export const unwrittenTable: Rule = {
  id: "unwritten-table",
  check: "ghost-state",
  guide,
  fixes: [fillTable],
  find: ({ design }) => unwrittenTables(design).flatMap((entity) => flawsOf(design, entity)),
};

/** One question for all the tables that are only read. Prose seldom tells every flow, so it is not held to this. */
export function askWhoFills(design: Design, flaws: readonly Violation[]): Inquiry[] {
  const told = new Set(flaws.filter(({ rule }) => rule === unwrittenTable).map(({ subject }) => subject));
  const tables = unwrittenTables(design).filter(
    ({ name }) =>
      !told.has(name) && readsOf(design, name).some(({ operation }) => operation.confidence === "confirmed"),
  );
  const [first] = tables;
  if (!first) return [];
  const entities = tables.map((entity) => ({ ...entity, fedBy: "something outside this design" }));
  return [
    {
      key: ["who-fills"],
      text: `Who writes to ${listed(tables.map(({ name }) => name))}?`,
      why: "Operations read there and none writes, so they may never find a row.",
      span: first.span,
      options: [
        {
          key: "A",
          label: "Something outside this design, at any time: record it as fed_by",
          tradeOff: "Whatever copies those rows must then read them again.",
          edit: { entities },
        },
        { key: "B", label: "Nobody while the system runs: the rows are seed data" },
        { key: "C", label: "An operation that is not written down yet", tradeOff: "Its races are not examined." },
      ],
      recommended: "A",
    },
  ];
}
