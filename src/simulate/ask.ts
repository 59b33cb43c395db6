import type { Row, Select, Value } from "../model/sql.js";
import { NO_REQUEST } from "./database/table.js";
import type { Environment } from "./database/types.js";
import { freshTime } from "./generated.js";
import type { Machine } from "./machine.js";
import type { World } from "./world.js";

/** What a query returns from the committed data, outside any request. */
export function ask(machine: Machine, world: World, query: Select, variables: Row = {}): readonly Row[] {
  const variable = (name: string): Value => (Object.hasOwn(variables, name) ? (variables[name] ?? null) : null);
  const environment: Environment = { ...NO_REQUEST, variable, now: () => freshTime(world.clock, world.ticks) };
  return machine.database.query(world.database.committed, query, environment).rows;
}
