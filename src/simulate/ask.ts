import { memoised } from "../model/collections.js";
import { type Design, named } from "../model/design.js";
import type { Row, Select, Value } from "../model/sql.js";
import { resourcesRead } from "../sql/scope.js";
import { mapStatement } from "../sql/walk.js";
import { NO_REQUEST } from "./database/table.js";
import type { Environment } from "./database/types.js";
import { freshTime } from "./generated.js";
import type { Machine } from "./machine.js";
import type { Cells, World } from "./world.js";

/** A row for each entry: the parts of its key, and its value. A single value that was never set has its `initial`. */
function entryRows({ resources }: Design, cells: Cells, name: string, keyLength: number): Value[][] {
  const own = [...cells.values()].filter(({ resource, value }) => resource === name && value !== null);
  const initial = named(resources, name)?.initial ?? null;
  if (own.length === 0 && keyLength === 0 && initial !== null) return [[initial]];
  return own.map(({ key, value }) => [...Array.from({ length: keyLength }, (_, at) => key[at] ?? null), value]);
}

/** For a query that reads resources: the same query with their entries in it. */
const filling = memoised((query: Select) => {
  if (resourcesRead(query).length === 0) return undefined;
  const filled = (design: Design, cells: Cells): Select =>
    mapStatement(
      query,
      (expr) => expr,
      (part) => {
        if (part.kind !== "select" || !part.entries) return part;
        const { resource } = part.entries;
        return { ...part, entries: { resource, rows: entryRows(design, cells, resource, part.items.length - 1) } };
      },
    );
  return memoised((design: Design) => memoised((cells: Cells) => filled(design, cells)));
});

/** What a query returns from the committed data, outside any request. */
export function ask(machine: Machine, world: World, query: Select, variables: Row = {}): readonly Row[] {
  const variable = (name: string): Value => (Object.hasOwn(variables, name) ? (variables[name] ?? null) : null);
  const environment: Environment = { ...NO_REQUEST, variable, now: () => freshTime(world.clock, world.ticks) };
  const asked = filling(query)?.(machine.design)(world.cells) ?? query;
  return machine.database.query(world.database.committed, asked, environment).rows;
}
