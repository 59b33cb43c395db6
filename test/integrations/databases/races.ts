import type { Trail } from "../../../src/explore/observed/trail.js";
import { raceOf } from "../../../src/explore/recorded-race.js";
import { Budget } from "../../../src/explore/search/budget.js";
import { search, trailFrom } from "../../../src/explore/search/search.js";
import { systemOf } from "../../../src/explore/search/system.js";
import { seated, worldOf } from "../../../src/explore/start/data/world.js";
import type { Design } from "../../../src/model/design.js";
import type { Race } from "../../../src/model/report.js";
import { Machine } from "../../../src/simulate/machine.js";
import type { World } from "../../../src/simulate/world.js";

/** One race for each way in which the design's first scenario can end. */
export function racesIn(design: Design) {
  const machine = new Machine(design);
  const [{ given, requests }] = design.scenarios;
  const start = seated(machine, worldOf(machine, given) as World, requests);
  const system = systemOf(machine, design.operations.map(machine.programOf), { overlap: Number.POSITIVE_INFINITY });
  const trails: Trail[] = [];
  search(system, trailFrom(start), { onWorld: (trail, isFinal) => isFinal && trails.push(trail) }, new Budget());
  return trails.map((trail) => ({ machine, trail, race: raceOf(machine, trail) as Race }));
}
