import { basename } from "node:path";
import type { Design, Operation } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import { InputError, type Span } from "../../model/source.js";
import { allSteps, statementOf } from "../../model/steps.js";
import { compact } from "../../sql/build.js";
import type { Merged } from "../merge/index.js";
import { NameIndex, spellingKey } from "../names.js";
import { withRedisResources } from "../redis/complete.js";
import type { Context } from "./context.js";
import { foreignKeysIn, onItsEngine, storesOf, withoutIdleMarks } from "./engines.js";
import { completeResource, resolveInvariant } from "./queries.js";
import { checkQueues } from "./queues.js";
import { Remarks } from "./remarks.js";
import { addGivenColumns, Scenarios } from "./scenarios.js";
import { Catalog, type CatalogTable } from "./schema/catalog.js";
import { withKinds } from "./schema/column-kinds.js";
import { addStateField, finishEntity, keysOf, resolveEntity } from "./schema/entities.js";
import { referencesOf } from "./schema/references.js";
import { States } from "./schema/states.js";
import { Services } from "./services.js";
import { linksOf } from "./steps/links.js";
import { bindOperation, resolveOperation } from "./steps/operations.js";
import { foreignSpellings } from "./steps/spellings.js";

/** Where a design's facts came from. */
interface Origin {
  readonly file: string;
  readonly included: readonly string[];
  /** The text that is written in the format itself, where a wrong name is an error. */
  readonly declared: readonly Span[];
  textAt(span: Span): string;
}

function completeEntities(context: Context): Entity[] {
  const { tables } = context.catalog;
  // Resolving one table may infer another, which then joins the list.
  const resolved: { table: CatalogTable; entity: Entity }[] = [];
  for (const table of tables) resolved.push({ table, entity: resolveEntity(table, context) });
  const related = resolved.map(({ table, entity }) => ({
    table,
    entity: { ...entity, references: referencesOf(entity, table, context) },
  }));
  return related.map(({ table, entity }) => {
    const isUsed = table.columns.length > entity.lifecycles.length || !entity.lifecycles.length;
    return finishEntity({ ...entity, keys: keysOf(entity, table, context) }, table, isUsed, context);
  });
}

function assumeDatabase(operations: readonly Operation[], remarks: Remarks): void {
  const first = operations.find(({ steps }) => allSteps(steps).some(statementOf));
  if (first) remarks.assume(first.span, "The design names no database: PostgreSQL is assumed.");
}

/** Resolves every name and fills in what the drafts leave out. Throws an InputError with every wrong name. */
export function complete(drafted: Merged, origin: Origin): Design {
  const remarks = new Remarks(origin.declared);
  const merged = { ...drafted, ...withRedisResources(drafted, remarks) };
  const catalog = new Catalog(merged.entities, remarks, NameIndex.of(merged.views));
  const { title = basename(origin.file), isolation, instances } = merged.settings;
  const { storeOf, ...engines } = storesOf(merged.settings, merged.entities, remarks);
  const { database, stores } = engines;
  const services = new Services(merged.queues, merged.externals);
  const textOf: Context["textOf"] = ({ span }) => origin.textAt(span);
  const context = {
    engines,
    storeOf,
    catalog,
    services,
    remarks,
    textOf,
    resources: NameIndex.of(merged.resources, spellingKey),
  };
  for (const table of catalog.tables)
    for (const lifecycle of table.entity.lifecycles) addStateField(table, lifecycle, context);
  const resolved = merged.operations.map((operation) => resolveOperation(operation, context));
  const invariants = merged.invariants.flatMap((invariant) => resolveInvariant(invariant, resolved, context));
  const resources = merged.resources.map((resource) => completeResource(resource, context));
  addGivenColumns(merged.scenarios, context);
  const foreignKeys = merged.settings.foreignKeys ?? foreignKeysIn(resolved);
  const entities = completeEntities(context).map((entity) => onItsEngine(entity, engines, foreignKeys));
  const stored = { ...engines, entities };
  const operations = resolved.map((operation) => withoutIdleMarks(bindOperation(operation, stored, context), stored));
  const isAssumed = !merged.settings.database && !stores;
  if (isAssumed) assumeDatabase(operations, remarks);
  const refused = [...merged.refused, ...foreignSpellings(operations, stored, origin.textAt)];
  const named: Design = {
    ...compact({
      file: origin.file,
      included: origin.included,
      title,
      database,
      stores,
      foreignKeys,
      isolation,
      instances,
    }),
    ...{ entities, resources, operations, invariants, answers: merged.answers, accepted: merged.accepted },
    queues: services.finishQueues(remarks),
    externals: services.finishExternals(remarks),
    unread: [...merged.unread, ...remarks.unread],
    ...(refused.length > 0 && { refused }),
    ...(isAssumed && { databaseAssumed: true }),
    ...{ scenarios: [], assumptions: [], warnings: [] },
  };
  checkQueues(named, context);
  const links = linksOf(named);
  const states = new States(named, links);
  const spelled = states.apply(withKinds(named, links));
  const checker = new Scenarios(spelled, states, context);
  const scenarios = merged.scenarios.map((scenario) => checker.complete(scenario));
  const assumptions = [...merged.assumptions, ...remarks.assumptions];
  if (remarks.problems.length) throw new InputError(remarks.problems);
  return { ...spelled, scenarios, assumptions, warnings: [...merged.warnings, ...remarks.warnings] };
}
