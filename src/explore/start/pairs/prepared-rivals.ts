/**
 * Two requests may each need a row that is far along, and meet only on a third, such as a wallet. No start of one need have
 * a row for the other. So the requests that lead to the rival's row are sent again, on the data of the first.
 */

import { isOrdering } from "../../../analysis/dataflow/comparisons.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { partsOf } from "../../../analysis/dataflow/slots.js";
import type { Term } from "../../../analysis/dataflow/terms.js";
import { uniqueBy } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import { claimsBeyondOwnRows, onOneRow } from "../../own-rows.js";
import type { Lab } from "../../prepared-design.js";
import { type Layers, load, slice } from "../data/data.js";
import { isDrained, placesAfter } from "../data/data-after-runs.js";
import { isRelay } from "../data/relays.js";
import type { Call } from "../data/world.js";
import type { Found } from "../find-witnesses.js";
import { runnerBeside, workIn } from "../leading-work.js";
import { copiesIntoKey } from "../limits/later-keys.js";
import { parameterDimensions } from "../paths/parameter-choices.js";
import { probe } from "../paths/single-run.js";
import type { RecipeRunner } from "../recipes/recipe-runner.js";
import { hasPublisher, type Witness } from "../witness.js";
import { Joiner } from "./join-requests.js";
import type { Meeting, RankedMeeting } from "./meetings.js";
import { inOrderOfNames } from "./pair-starts.js";
import { makeContact } from "./runs-collide.js";

const MOST_PATHS = 2;
const SUPPLIES_FOR_PLENTY = 3;
const MOST_CONTESTS = 3;
/** How often the rival goes first, to leave too little for both. */
const MOST_SPENT = 2;

/** Whether both do their work, it is not the same work, and they meet. */
function isInEarnest(lab: Lab, { loaded: { world }, calls }: Meeting): boolean {
  const sent = ({ operation, params }: Call) => ({ operation: lab.machine.program(operation).operation, params });
  const [a, b] = [sent(calls[0]), sent(calls[1])];
  const [one, two] = [probe(lab, world, a.operation, a.params, false), probe(lab, world, b.operation, b.params, false)];
  const isSame = (name: string): boolean => a.params[name] === b.params[name];
  const isOneWork = a.operation === b.operation && lookupsOf(lab, a.operation).every(isSame);
  if (!one.acts || !two.acts || isOneWork || (a.operation !== b.operation && onOneRow(lab, a, b))) return false;
  const isTiedOtherwise =
    lab.scopeOfAll([a.operation, b.operation]).invariants.length > 0 ||
    !lab.conflicts.collide(a.operation, b.operation);
  return isTiedOtherwise || makeContact(lab, one, two);
}

/** The parameters that name something which is there. */
function lookupsOf(lab: Lab, operation: Operation): string[] {
  return parameterDimensions(lab, operation).flatMap(({ name, role, isCreated }) =>
    role === "identity" && !isCreated ? name : [],
  );
}

function spendsWhatItTests({ design, usage }: Lab, operation: Operation): boolean {
  const tested = flowOf(operation, design).tests.flatMap(({ left, right }) => [...left.slots, ...right.slots]);
  return tested.some((slot) => usage.isQuantity(slot) && usage.isLowered(slot, new Set([operation])));
}

/** The steps that hold something stored against a bound. */
function limitsIn({ design }: Lab, operation: Operation): number {
  const isStored = ({ slots, counts }: Term): boolean =>
    counts.length > 0 || slots.some((slot) => partsOf(slot).kind !== "parameter");
  const limits = flowOf(operation, design).tests.filter(
    (test) => isOrdering(test) && [test.left, test.right].some(isStored),
  );
  return new Set(limits.map(({ step }) => step)).size;
}

function contentOf({ loaded, calls }: Meeting): string {
  return JSON.stringify([loaded.start, calls]);
}

/** Those that were solved for come first, since the plain one may stop a racer by chance. */
function contestsAmong([plain, ...solved]: readonly RankedMeeting[]): RankedMeeting[] {
  const all = uniqueBy(plain ? [...solved, plain] : [], contentOf);
  return all.filter(({ contends }) => contends?.()).slice(0, MOST_CONTESTS);
}

class Preparation {
  constructor(
    private readonly lab: Lab,
    private readonly runner: RecipeRunner,
    private readonly base: Found,
    private readonly first: Witness,
    private readonly rival: Found,
  ) {}

  private meetingWith(second: Witness): Meeting | undefined {
    const { lab, first } = this;
    const loaded = load(lab, slice(second.layers, lab.scopeOfAll([first.operation, second.operation])));
    const callOf = ({ operation, params }: Witness): Call => ({ operation: operation.name, params });
    const meeting = loaded && { loaded, layers: second.layers, calls: [callOf(first), callOf(second)] as const };
    return meeting && second.endsOk && isInEarnest(lab, meeting) ? meeting : undefined;
  }

  private secondOn(wanted: Witness, layers: Layers): Witness | undefined {
    return this.runner.sendAnew(wanted, layers, (second) => (this.meetingWith(second) ? second : undefined));
  }

  private joined(second: Witness): RankedMeeting[] {
    const meeting = this.meetingWith(second);
    return meeting ? new Joiner(this.lab, this.base, this.rival.search).joinedIn(meeting, this.first, second) : [];
  }

  /** With more of what the rival spends, so that another limit is the one that the two meet at. */
  private inPlenty(second: Witness): RankedMeeting[] {
    let layers: Layers | undefined = second.layers;
    for (let count = 0; layers && count < SUPPLIES_FOR_PLENTY; count++)
      layers = this.runner.supplied(second.operation, layers);
    return layers ? this.joined({ ...second, layers }) : [];
  }

  /** With enough for only one of the two, where that can be had. */
  meetingsWith(wanted: Witness): Meeting[] {
    const { lab, first } = this;
    let second = this.secondOn(wanted, first.layers);
    const plain = second ? this.joined(second) : [];
    let contests = contestsAmong(plain);
    const hasTwoLimits = [first, wanted].some(({ operation }) => limitsIn(lab, operation) > 1);
    if (second && hasTwoLimits) contests = [...contests, ...contestsAmong(this.inPlenty(second))];
    const isSpent = [first, wanted].every(({ operation }) => spendsWhatItTests(lab, operation));
    for (let count = 0; isSpent && second && contests.length === 0 && count < MOST_SPENT; count++) {
      const after = placesAfter(lab, second, 0).find(isDrained);
      second = after && this.secondOn(wanted, after.layers);
      contests = second ? contestsAmong(this.joined(second)) : [];
    }
    return contests.length > 0 ? contests : plain.slice(0, 1);
  }
}

/** Starts in which both do their work, where none of `known` is such. */
export function preparedMeetings(
  lab: Lab,
  all: ReadonlyMap<Operation, Found>,
  a: Found,
  b: Found,
  known: readonly Meeting[],
): Meeting[] {
  const { operation } = a.search;
  const namesRows = a !== b || lookupsOf(lab, operation).length > 0;
  if (!namesRows || claimsBeyondOwnRows(lab, operation, b.search.operation).length === 0) return [];
  // Twin rows contend for the key that they lead to, and only different ones for anything else. No one start shows both.
  const makeKeys = [a, b].every(({ search }) => copiesIntoKey(lab, search.operation));
  if (!makeKeys && known.some((meeting) => isInEarnest(lab, meeting))) return [];
  for (const [base, rival] of a === b
    ? [[a, a] as const]
    : ([
        [a, b],
        [b, a],
      ] as const)) {
    // A poll names no row, and a relay only passes on what is there.
    if (rival.search.operation.trigger.kind === "poll" || isRelay(lab, base.search.operation)) continue;
    const [first] = workIn(base);
    if (!first) continue;
    // A published message exists only where its publisher left it.
    const wanted = workIn(rival).filter((witness) => !hasPublisher(witness));
    const prepared = (isApart: boolean): Meeting[] =>
      wanted
        .slice(0, MOST_PATHS)
        .flatMap((each) =>
          new Preparation(lab, runnerBeside(lab, all, first, isApart), base, first, rival).meetingsWith(each),
        );
    const meetings = makeKeys ? uniqueBy([...prepared(false), ...prepared(true)], contentOf) : prepared(false);
    if (meetings.length > 0) return meetings.map(inOrderOfNames);
  }
  return [];
}
