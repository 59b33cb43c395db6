import { memoised, remembered } from "../../model/collections.js";
import { enginesOf } from "../../model/engines/index.js";
import type { Dialect } from "../../model/sql.js";
import { engineOfTable } from "../../sql/stores.js";
import { dynamodb } from "./dynamodb/engine.js";
import { featuresOf } from "./features.js";
import { MemoisedModel } from "./memoised-model.js";
import { mongodb } from "./mongodb/engine.js";
import { mysql } from "./mysql/engine.js";
import { postgres } from "./postgres/engine.js";
import { type Described, Schema } from "./schema.js";
import { sqlite } from "./sqlite/engine.js";
import { CombinedDatabase } from "./stores.js";
import type { Database } from "./types.js";

export { isRefusal } from "./refusal.js";

const MODELS: Readonly<Record<Dialect, (schema: Schema) => Database>> = {
  postgres: (schema) => new MemoisedModel(schema, postgres),
  mysql: (schema) => new MemoisedModel(schema, mysql),
  sqlite: (schema) => new MemoisedModel(schema, sqlite),
  dynamodb: (schema) => new MemoisedModel(schema, dynamodb),
  mongodb: (schema) => new MemoisedModel(schema, mongodb),
};

function modelOf(design: Described): Database {
  const engines = enginesOf(design);
  const schema = new Schema(design, engines[0]);
  if (engines.length === 1) return MODELS[engines[0]](schema);
  const models = new Map(engines.map((engine) => [engine, MODELS[engine](schema.on(engine))]));
  return new CombinedDatabase(models, (table) => engineOfTable(design, table));
}

const modelsOf = memoised((_: Described["entities"]) => new Map<string, Database>());

/**
 * A model of the design's databases. States and prepared statements belong to the model that made them. Versions of a
 * design that differ only in their steps share one, with all that it has worked out.
 */
export function createDatabase(design: Described): Database {
  const { lockedTables, ...features } = featuresOf(design.operations ?? []);
  const setting = JSON.stringify([design.database, [...(design.stores ?? [])], [...lockedTables], features]);
  return remembered(modelsOf(design.entities), setting, () => modelOf(design));
}
