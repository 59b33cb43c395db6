import { footprintOf, footprintOfStatement, tablesTouched } from "../analysis/access/footprint.js";
import { memoised, unique } from "../model/collections.js";
import type { Operation } from "../model/design.js";
import type { StoredRow } from "../simulate/database/types.js";
import type { Machine } from "../simulate/machine.js";
import { singleSession, transactionSession, type World, worldWith } from "../simulate/world.js";
import { eventsOf } from "./observed/trail.js";
import { runOperation } from "./run.js";
import { findsNothing } from "./search/idle-runs.js";
import { trailFrom } from "./search/search.js";

let rowsNumbered = 0;
const numberOf = memoised((_: StoredRow): number => rowsNumbered++);
const keyOfRows = memoised((rows: readonly StoredRow[]): string => rows.map(numberOf).join());

function withoutActors({ database }: Machine, world: World): World {
  const sessions = world.actors.flatMap((actor) => [singleSession(actor), transactionSession(actor)]);
  const rested = sessions.reduce((state, session) => database.rollback(state, session), world.database);
  return worldWith(world, { actors: [], database: rested });
}

/** Most runs of a poll find no row. Whether one does depends only on the tables that such a run looks at. */
class Idleness {
  private tables: readonly string[] | undefined;
  private readonly known = new Map<string, boolean>();

  constructor(
    private readonly machine: Machine,
    private readonly poll: Operation,
  ) {}

  private keyOf({ clock, database: { committed } }: World): string | undefined {
    return this.tables?.reduce((key, table) => `${key};${keyOfRows(committed.rows(table))}`, String(clock));
  }

  holdsIn(world: World): boolean {
    const known = this.known.get(this.keyOf(world) ?? "");
    if (known !== undefined) return known;
    const { machine, poll } = this;
    const events = eventsOf(runOperation(machine, trailFrom(withoutActors(machine, world)), poll));
    const isIdle = events.every(findsNothing);
    // A loop over an empty map leaves no event, and the tables do not tell when it has entries.
    if (isIdle && footprintOf(poll, machine.design).gets.size === 0) {
      const statements = events.flatMap((event) => (event.kind === "sql" ? event.statement : []));
      const tables = statements.flatMap((statement) => tablesTouched(footprintOfStatement(statement, machine.design)));
      this.tables = unique([...(this.tables ?? []), ...tables]);
    }
    const key = this.keyOf(world);
    if (key !== undefined) this.known.set(key, isIdle);
    return isIdle;
  }
}

const idlenessOf = memoised((machine: Machine) => memoised((poll: Operation) => new Idleness(machine, poll)));

/** Whether a poll does nothing with a world's committed data but send statements that find no row. */
export function isIdleIn(machine: Machine, poll: Operation, world: World): boolean {
  return idlenessOf(machine)(poll).holdsIn(world);
}
