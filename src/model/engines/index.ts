import { unique } from "../collections.js";
import type { Entity } from "../entity.js";
import type { Dialect, Isolation } from "../sql.js";
import { dynamodb } from "./dynamodb.js";
import type { EngineFacts } from "./facts.js";
import { mongodb } from "./mongodb.js";
import { mysql } from "./mysql.js";
import { postgres } from "./postgres.js";
import { sqlite } from "./sqlite.js";

export const ENGINES: Readonly<Record<Dialect, EngineFacts>> = { postgres, mysql, sqlite, dynamodb, mongodb };

export const DIALECTS = Object.keys(ENGINES) as readonly Dialect[];

/** Where a design keeps its tables. */
export interface Stores {
  /** The engine of every table that `stores` does not give another. */
  readonly database: Dialect;
  readonly stores?: ReadonlyMap<string, Dialect>;
}

export function engineOf({ database, stores }: Stores, table: Pick<Entity, "store"> | undefined): Dialect {
  return (table?.store === undefined ? undefined : stores?.get(table.store)) ?? database;
}

/** The engines that hold a table, or else the design's own. */
export function enginesOf(design: Stores & { readonly entities: readonly Entity[] }): [Dialect, ...Dialect[]] {
  const [first = design.database, ...rest] = design.stores
    ? unique(design.entities.map((entity) => engineOf(design, entity)))
    : [];
  return [first, ...rest];
}

/** The level that a transaction, or a statement outside one, runs at. */
export function levelOn(engine: Dialect, stated: Isolation | undefined): Isolation {
  const { hasLevels, isolation } = ENGINES[engine];
  return (hasLevels && stated) || isolation;
}
