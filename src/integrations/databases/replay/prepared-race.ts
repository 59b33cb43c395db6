import { statementsOfStep } from "../../../analysis/access/footprint.js";
import { Usage } from "../../../analysis/dataflow/usage.js";
import { movesOf, type Trail } from "../../../explore/observed/trail.js";
import { operationsIn, runRace, startOfRace } from "../../../explore/recorded-race.js";
import { scaleOf } from "../../../explore/start/limits/lowered-limits.js";
import { unique } from "../../../model/collections.js";
import type { Design, Given } from "../../../model/design.js";
import type { Race } from "../../../model/report.js";
import type { Dialect, Row } from "../../../model/sql.js";
import { allSteps, type Step } from "../../../model/steps.js";
import { Machine } from "../../../simulate/machine.js";
import type { World } from "../../../simulate/world.js";
import { engineOfTable } from "../../../sql/stores.js";
import { tablesNamed } from "../../../sql/triggered.js";
import { sameName } from "../../../sql/walk.js";
import type { Host } from "../live.js";
import { Layout, NotReplayable } from "../scratch/layout.js";
import { ServerAsModel } from "./server-as-model.js";

function tablesOf(step: Step): string[] {
  if (step.kind === "control")
    return step.control.kind === "lock tables" ? step.control.locks.map(({ table }) => table) : [];
  return statementsOfStep(step).flatMap(tablesNamed);
}

/** A server that lacked a constraint or a trigger would show a race that the real one may not have. */
function checkWhole({ unread }: Design, { tables }: Layout): void {
  const missing = unread.find(({ guard }) => guard && [...tables.keys()].some((name) => sameName(name, guard.table)));
  if (missing) {
    const { guard, span, reason } = missing;
    throw new NotReplayable(
      `${guard?.table} cannot be built whole, since line ${span.line} of ${span.file} was not read: ${reason}`,
    );
  }
}

/** One race on one design, as the model runs it and ready to be run on a server. */
export class PreparedRace {
  readonly machine: Machine;
  readonly start: World;
  readonly predicted: Trail;
  /** Of all the tables that its requests use. */
  readonly engine: Dialect;
  readonly sendsSql: boolean;
  readonly usesRedis: boolean;
  readonly #steps: readonly Step[];

  constructor(
    design: Design,
    readonly race: Race,
  ) {
    // Large thresholds are scaled down, as they were in the audit.
    const machine = new Machine(design, scaleOf(design, new Usage(design)).step);
    const known = new Set(design.operations.map(({ name }) => name));
    const lost = race.requests.find(({ operation }) => !known.has(operation));
    if (lost) throw new NotReplayable(`it has no operation ${lost.operation}`);
    this.#steps = operationsIn(machine, race).flatMap(({ steps }) => allSteps(steps));
    this.sendsSql = this.#steps.some((step) => statementsOfStep(step).length > 0);
    this.usesRedis = this.#steps.some(({ redis }) => redis);
    if (!this.sendsSql && !this.usesRedis) throw new NotReplayable("its requests send no SQL, and no command of Redis");
    if (this.#steps.some((step) => "replica" in step && step.replica)) throw new NotReplayable("it needs a replica");
    const [engine = design.database, other] = unique(
      this.#steps.flatMap(tablesOf).map((table) => engineOfTable(design, table)),
    );
    if (other) throw new NotReplayable("its requests use two kinds of database");
    this.engine = engine;
    const start = startOfRace(machine, race);
    if (!start) throw new NotReplayable("the start rows break a constraint");
    this.machine = machine;
    this.start = start;
    this.predicted = runRace(machine, start, race);
  }

  /** The SQL goes to the server. Resources, queues and externals stay simulated. */
  runOn(host: Host): Promise<Trail> {
    const { machine, race, start } = this;
    const layoutIn = (name: string): Layout => {
      const layout = new Layout(machine.design, name, this.#samples(), this.engine);
      checkWhole(machine.design, layout);
      return layout;
    };
    const rowsOf = (table: string): Row[] => start.database.committed.rows(table).map(({ values }) => values);
    return host.withTables({ layoutIn, rowsOf }, (sessions) => {
      const bridge = new ServerAsModel(machine.database, sessions);
      const live = new Machine(machine.design, machine.adjust, bridge);
      return bridge.drive(() => runRace(live, startOfRace(live, race) ?? start, race));
    });
  }

  /** The tables in play, each with every row that the model expects it to hold at some moment. */
  #samples(): Given["tables"] {
    const snapshots = unique(movesOf(this.predicted).map(({ world }) => world.database.committed));
    const tables = unique([...this.start.database.committed.tables(), ...this.#steps.flatMap(tablesOf)]);
    return Object.fromEntries(
      tables
        .filter((table) => engineOfTable(this.machine.design, table) === this.engine)
        .map((table) => [table, snapshots.flatMap((snapshot) => snapshot.rows(table).map(({ values }) => values))]),
    );
  }
}
