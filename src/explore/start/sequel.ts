import type { Row } from "../../model/sql.js";
import { crash } from "../../simulate/outside.js";
import type { World } from "../../simulate/world.js";
import type { Lab } from "../lab.js";
import { drain } from "../run.js";
import { movesOf } from "../search/search.js";
import { wrongMirrors } from "../standards.js";
import type { Witness } from "./climber.js";
import { brokenInvariants, entriesOf, type Layers, rowsOf } from "./data.js";
import { freeze } from "./freeze.js";
import { isDeed } from "./probe.js";

/** Data that the design can be in, because its own operations led there. */
export interface Place {
  readonly layers: Layers;
  /** The tables and resources that differ from the place before. Undefined where all may. */
  readonly changed?: readonly string[];
  /** A message that is waiting here; all others have been handled. */
  readonly message?: { readonly consumer: string; readonly fields: Row };
  /** How many operations led here. */
  readonly depth: number;
}

const MOST_ROWS = 4;

function isValid(lab: Lab, { operation }: Witness, world: World, isAtRest: boolean): boolean {
  const scope = lab.scopeOf(operation);
  const willSettle = !isAtRest || scope.operations.some(({ trigger }) => trigger.kind === "poll");
  if (scope.tables.some((table) => world.database.committed.rows(table).length > MOST_ROWS)) return false;
  if (brokenInvariants(lab, world, scope).some(({ when }) => when === "always" || !willSettle)) return false;
  return willSettle || wrongMirrors(lab.machine, world, scope.mirrors).every(({ cell }) => (cell?.instance ?? 0) > 0);
}

function placeAt(lab: Lab, witness: Witness, world: World, depth: number, waiting?: Place["message"]): Place[] {
  if (!isValid(lab, witness, world, !waiting)) return [];
  const { start, plain } = freeze(lab.machine, world, witness.start, String(depth));
  const differs = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);
  const changed = [
    ...Object.keys(start.tables).filter((table) => differs(rowsOf(start, table), rowsOf(witness.start, table))),
    ...Object.keys(start.resources).filter((name) => differs(entriesOf(start, name), entriesOf(witness.start, name))),
  ];
  const layers = { top: start, below: witness.layers };
  return [
    { layers, changed, depth, message: waiting && { consumer: waiting.consumer, fields: plain(waiting.fields) } },
  ];
}

/** Where a witness leads: with each of its messages still waiting, and with all of them handled. */
export function placesAfter(lab: Lab, witness: Witness, depth: number): Place[] {
  const { machine } = lab;
  return witness.trails.flatMap((trail) => {
    const waiting = trail.world.messages.flatMap((message) => {
      const { consumer, fields, seat } = message;
      if (consumer === undefined || seat !== undefined) return [];
      const rest = drain(machine, trail, (other) => other.fields === fields && other.consumer === consumer);
      return placeAt(lab, witness, rest.world, depth, { consumer, fields });
    });
    return [...placeAt(lab, witness, drain(machine, trail).world, depth), ...waiting];
  });
}

/** Where a witness leads when it crashes half-way. Sweepers have nothing to do anywhere else. */
export function placesAfterCrash(lab: Lab, witness: Witness, depth: number): Place[] {
  return witness.trails.flatMap(movesOf).flatMap((move) => {
    const [actor] = move.world.actors;
    const isHalfWay = actor && actor.phase.kind === "running" && move.events.some(isDeed);
    return isHalfWay ? placeAt(lab, witness, crash(lab.machine, move.world, actor).world, depth) : [];
  });
}
