import { type Footprint, footprintOf } from "../../../analysis/access/footprint.js";
import type { Operation } from "../../../model/design.js";
import type { Row } from "../../../model/sql.js";
import { Choices } from "../../../simulate/advance.js";
import { passTime } from "../../../simulate/outside-events.js";
import type { Cell, World } from "../../../simulate/world.js";
import type { Trail } from "../../observed/trail.js";
import { runOperation } from "../../run.js";
import { extend, trailFrom } from "../../search/search.js";
import { settle } from "../../settle.js";
import { type Layers, load, slice } from "../../start/data/data.js";
import { dataOf } from "../../start/data/world-to-data.js";
import type { WitnessedDesign } from "../../start/find-witnesses.js";
import type { Witness } from "../../start/witness.js";
import { Trial } from "../trial.js";

const MOST_RUNS = 12;

/** Several operations run one after another on the data of them all: the frame of restarts, resets and churn. */
export class Sequence {
  readonly start: Trail;

  private constructor(
    private readonly witnessed: WitnessedDesign,
    readonly trial: Trial,
    readonly operations: readonly Operation[],
  ) {
    this.start = trailFrom(trial.world);
  }

  static from(witnessed: WitnessedDesign, layers: Layers, operations: readonly Operation[]): Sequence | undefined {
    const { lab } = witnessed;
    const scope = lab.scopeOfAll(operations);
    const loaded = load(lab, slice(layers, scope));
    return loaded && new Sequence(witnessed, new Trial(lab, loaded, layers, []), scope.operations);
  }

  on(kind: Operation["trigger"]["kind"], test: (footprint: Footprint) => boolean = () => true): Operation[] {
    return this.operations.filter(
      (operation) => operation.trigger.kind === kind && test(footprintOf(operation, this.trial.lab.design)),
    );
  }

  run(trail: Trail, operation: Operation, params: Row = {}): Trail {
    return runOperation(this.trial.lab.machine, trail, operation, params);
  }

  /** One run for each way in which its externals can answer. */
  everyRun(trail: Trail, operation: Operation, params: Row): Trail[] {
    const [runs, choices]: [Trail[], Choices] = [[], new Choices()];
    do runs.push(runOperation(this.trial.lab.machine, trail, operation, params, 0, choices));
    while (runs.length < MOST_RUNS && choices.next());
    return runs;
  }

  /** Of those, the first that changes the resource, if any does. */
  runChanging(resource: string, trail: Trail, operation: Operation, params: Row): Trail {
    const runs = this.everyRun(trail, operation, params);
    const entriesAt = ({ world }: Trail): string => JSON.stringify(cellsOf(world, resource));
    const before = entriesAt(trail);
    return runs.find((run) => entriesAt(run) !== before) ?? (runs[0] as Trail);
  }

  /** A witness's parameters, aimed at the rows and entries that are there now. */
  aimed(trail: Trail, witness: Witness): Row {
    return this.witnessed.found.get(witness.operation)?.search.aimed(dataOf(trail.world), witness) ?? witness.params;
  }

  aim(trail: Trail, witness: Witness): Trail {
    return this.run(trail, witness.operation, this.aimed(trail, witness));
  }

  settled(trail: Trail): Trail {
    const { lab } = this.trial;
    return settle(
      lab.machine,
      trail,
      this.on("poll").filter((poll) => !lab.restless.has(poll)),
    );
  }

  /** Settled, and one period later: the crons that `test` picks have run. */
  nextPeriod(trail: Trail, test: (footprint: Footprint) => boolean): Trail {
    const periodic = [
      ...this.on("cron", test),
      ...this.on("poll", test).filter((poll) => this.trial.lab.restless.has(poll)),
    ];
    const settled = this.settled(trail);
    if (periodic.length === 0) return settled;
    return periodic.reduce(
      (at, operation) => this.run(at, operation),
      extend(settled, passTime(this.trial.lab.machine, settled.world)),
    );
  }
}

/** The entries of a resource, as the first instance sees them. */
export function cellsOf({ cells }: World, resource: string): Cell[] {
  return [...cells.values()].filter((cell) => cell.resource === resource && cell.instance <= 0);
}

/** The most telling witnesses of these operations that change something. */
export function actingWitnesses({ found }: WitnessedDesign, operations: readonly Operation[]): Witness[] {
  return operations.flatMap((operation) => found.get(operation)?.search.acting() ?? []);
}
