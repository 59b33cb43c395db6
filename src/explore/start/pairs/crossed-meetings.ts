/**
 * A request that is turned away has taken its locks all the same. So where two lock in opposite orders, they meet on the
 * same rows, with enough for the rival to come as far as its second lock, whatever happens to it after that.
 */
import { uniqueBy } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import type { Lab } from "../../prepared-design.js";
import { canDeadlock } from "../../search/lock-order.js";
import { type Layers, load, slice } from "../data/data.js";
import type { Call } from "../data/world.js";
import type { Found } from "../find-witnesses.js";
import { runnerBeside, workIn } from "../leading-work.js";
import type { PathSearch } from "../paths/path-search.js";
import { type Probe, probe } from "../paths/single-run.js";
import { hasPublisher, type Witness } from "../witness.js";
import { enoughForEach, type Joint } from "./joint-numbers.js";
import { crossOnRows, crossOnTables } from "./lock-sequences.js";
import type { Meeting } from "./meetings.js";
import { inOrderOfNames } from "./pair-starts.js";
import { rivalParams } from "./rival-params.js";

const MOST_SUPPLIES = 2;

function meetingOf({ loaded, layers, requests }: Joint): Meeting {
  const callOf = (seat: 0 | 1): Call => ({ operation: requests[seat].operation.name, params: requests[seat].params });
  return { loaded, layers, calls: [callOf(0), callOf(1)] };
}

function isCrossed(lab: Lab, { loaded, calls: [a, b] }: Meeting): boolean {
  const runOf = ({ operation, params }: Call): Probe =>
    probe(lab, loaded.world, lab.machine.program(operation).operation, params, false);
  return crossOnRows(lab, runOf(a), runOf(b));
}

function crossedOn(
  layers: Layers,
  base: PathSearch,
  first: Witness,
  rival: PathSearch,
  wanted: Witness,
): Meeting | undefined {
  const { lab } = base;
  const scope = lab.scopeOfAll([first.operation, wanted.operation]);
  const loaded = load(lab, slice(layers, scope));
  if (!loaded) return undefined;
  const getsThere = (joint: Joint): boolean => isCrossed(lab, meetingOf(joint));
  const all = rivalParams(first, base, rival, rival.aimed(loaded.start, wanted), loaded.start);
  for (const params of uniqueBy(all, (each) => JSON.stringify(each))) {
    const plain: Joint = { loaded, layers, requests: [first, { operation: wanted.operation, params }] };
    const isSolved = lab.weighsNumbers(wanted.operation) && !getsThere(plain);
    const joint = isSolved ? enoughForEach(lab, scope, plain, getsThere) : plain;
    if (getsThere(joint)) return meetingOf(joint);
  }
  return undefined;
}

/** The rival is sent to the rows that the other works on. */
function crossedBeside(lab: Lab, all: ReadonlyMap<Operation, Found>, base: Found, rival: Found): Meeting | undefined {
  const runOf = ({ world, operation, params }: Witness): Probe => probe(lab, world, operation, params, false);
  // A published message exists only where its publisher left it.
  const rivals = workIn(rival).filter((witness) => !hasPublisher(witness));
  for (const first of workIn(base)) {
    const wanted = rivals.find((other) => crossOnTables(lab, runOf(first), runOf(other)));
    if (!wanted) continue;
    const runner = runnerBeside(lab, all, first);
    let layers: Layers | undefined = first.layers;
    for (let supplies = 0; layers; supplies++) {
      const meeting = crossedOn(layers, base.search, first, rival.search, wanted);
      if (meeting) return meeting;
      layers = supplies < MOST_SUPPLIES ? runner.supplied(wanted.operation, layers) : undefined;
    }
  }
  return undefined;
}

/** A start in which the two lock the same rows in opposite orders, where none of `known` is such. */
export function crossedMeetings(
  lab: Lab,
  all: ReadonlyMap<Operation, Found>,
  a: Found,
  b: Found,
  known: readonly Meeting[],
): Meeting[] {
  const { machine } = lab;
  if (!canDeadlock(machine, machine.programOf(a.search.operation), machine.programOf(b.search.operation))) return [];
  if (known.some((meeting) => isCrossed(lab, meeting))) return [];
  const meeting = crossedBeside(lab, all, a, b) ?? (a === b ? undefined : crossedBeside(lab, all, b, a));
  return meeting ? [inOrderOfNames(meeting)] : [];
}
