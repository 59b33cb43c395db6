import { Model } from "./model.js";
import { mysql } from "./mysql/engine.js";
import { postgres } from "./postgres/engine.js";
import { type Described, Schema } from "./schema.js";
import type { Database } from "./types.js";

export { isRefusal } from "./refusal.js";

/** A model of the design's database. States and prepared statements belong to the model that made them. */
export function createDatabase(design: Described): Database {
  const schema = new Schema(design);
  return design.database === "mysql" ? new Model(schema, mysql) : new Model(schema, postgres);
}
