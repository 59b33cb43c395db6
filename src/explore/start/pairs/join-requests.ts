import { uniqueBy } from "../../../model/collections.js";
import { membersOf } from "../../../model/lists.js";
import type { Row } from "../../../model/sql.js";
import { positionFieldOf } from "../../experiments/ordering/outside-events.js";
import { eventsOf } from "../../observed/trail.js";
import { isDeed } from "../../observed/writes.js";
import { claimsBeyondOwnRows, onOneRow } from "../../own-rows.js";
import type { Lab, Scope } from "../../prepared-design.js";
import { revalued } from "../../symbolic/data-formulas.js";
import { layoutsOf } from "../data/arranged-rows.js";
import { brokenInvariants, load, loadValid, pastOf, slice } from "../data/data.js";
import { rangeBeyond } from "../data/ranges.js";
import { onTiedRows } from "../data/tied-rows.js";
import type { Found } from "../find-witnesses.js";
import { leadingWitnesses, MOST_BASES } from "../leading-witnesses.js";
import { withRoomBehindLimit } from "../limits/raised-capacities.js";
import type { PathSearch } from "../paths/path-search.js";
import { hasPublisher, type Witness } from "../witness.js";
import { contestOfChoices } from "./choice-contests.js";
import { contestsOf, enoughForEach, type Joint } from "./joint-numbers.js";
import { MERIT_OF_ALIGNMENT, type Meeting, MeetingRanker, type RankedMeeting } from "./meetings.js";
import { rivalParams } from "./rival-params.js";
import { locksGap, tippingCount } from "./telling-starts.js";

const MOST_RIVALS = 3;

const MOST_CONTESTED = 3;
const MOST_TRIES_OF_CHOICES = 6;

function valuesInAnyOrder(params: Row): string {
  return Object.values(params).flatMap(membersOf).sort().join().toLowerCase().replaceAll(" ", "");
}

/** Joins the witnesses of one operation with the requests of a rival. */
export class Joiner {
  private readonly isSelf: boolean;
  private readonly scope: Scope;
  private readonly weighsNumbers: boolean;
  private readonly ranker: MeetingRanker;
  private readonly contested = { together: new Set<string>(), apart: new Set<string>() };
  private choicesTried = 0;
  private hasChosen = false;

  constructor(
    private readonly lab: Lab,
    private readonly base: Found,
    private readonly rival: PathSearch,
  ) {
    const operations = [base.search.operation, rival.operation];
    this.isSelf = base.search === rival;
    this.scope = lab.scopeOfAll(operations);
    this.weighsNumbers = operations.some(lab.weighsNumbers);
    this.ranker = new MeetingRanker(lab, base.search, rival);
  }

  /** Each has a row of its own, such as an order, and they may contend for a wallet. */
  private meetBeyondOwnRows({ requests: [a, b] }: Joint): boolean {
    return onOneRow(this.lab, a, b) === false && claimsBeyondOwnRows(this.lab, a.operation, b.operation).length > 0;
  }

  /** With numbers that let the rival through too and, for the closest pairs, with those that they contend for. */
  private solved(
    first: Witness,
    plain: Joint,
    wanted: Witness,
    isAligned: boolean,
    isClosest = isAligned,
  ): RankedMeeting[] {
    const { lab, scope } = this;
    if (!this.weighsNumbers) return this.ranker.rank(first, plain, isAligned);
    const getsThrough = (joint: Joint): boolean => {
      const { acts, endsOk } = this.ranker.probeOf(joint, 1);
      return (acts || !wanted.acts) && (endsOk || !wanted.endsOk);
    };
    const isStopped = first.acts && !getsThrough(plain) && lab.weighsNumbers(wanted.operation);
    const joint = isStopped ? enoughForEach(lab, scope, plain, getsThrough) : plain;
    const own = this.ranker.rank(first, joint, isAligned);
    const [{ sort = "", isOneSided = true } = {}] = own;
    const [{ params: sent }, { params }] = joint.requests;
    const isOnSameRows =
      this.isSelf &&
      this.rival.dimensions.parameters.every(({ name, role }) => role !== "identity" || sent[name] === params[name]);
    const isApart = !isClosest && !isOneSided && this.meetBeyondOwnRows(joint);
    const contested = this.contested[isApart ? "apart" : "together"];
    if (
      !(isClosest || isOnSameRows || isApart) ||
      isOneSided ||
      contested.has(sort) ||
      contested.size >= MOST_CONTESTED
    )
      return own;
    contested.add(sort);
    const contests = contestsOf(lab, scope, joint);
    return [...own, ...contests.flatMap((each, at) => this.ranker.rank(first, each, true, `${at}`))];
  }

  private withOtherChoices(first: Witness, joint: Joint): RankedMeeting[] {
    if (this.hasChosen || this.choicesTried++ >= MOST_TRIES_OF_CHOICES) return [];
    const contests = contestOfChoices(this.lab, joint).flatMap((each) =>
      this.ranker.rank(first, each, true, "choices"),
    );
    this.hasChosen = contests.length > 0;
    return contests;
  }

  private candidatesFrom(first: Witness, rivals: readonly Witness[]): RankedMeeting[] {
    const { lab, scope, isSelf, rival } = this;
    const data = load(lab, slice(first.layers, scope));
    if (!data) return [];
    const tolerated = brokenInvariants(lab, data.world, scope);
    const kept = this.base.search.chosenIn(first.combination);
    const isSame = (a: Witness, b: Witness): boolean => a.combination === b.combination && a.solved === b.solved;
    return (isSelf ? [first, ...rivals.filter((other) => !isSame(other, first))] : rivals).flatMap((wanted) => {
      const own = wanted === first ? first.params : rival.aimed(data.start, wanted);
      const start = isSelf ? data.start : rival.changed(data.start, wanted.combination, own, kept);
      const loaded =
        start === data.start ? data : loadValid(lab, revalued(start, pastOf(first.layers).values), scope, tolerated);
      if (!loaded) return [];
      const layers = { top: loaded.start, below: first.layers };
      const all = rivalParams(first, this.base.search, rival, own, loaded.start);
      const varied = isSelf && wanted !== first ? all.slice(0, positionFieldOf(lab, rival.operation) ? 2 : 1) : all;
      // The same rows in the other order meet as surely as in the same order.
      const aligned = valuesInAnyOrder(all[0] ?? {});
      // Where the two cannot both work on the very same things, the next best are the closest.
      let hasMet = this.isSelf;
      return uniqueBy(varied, (params) => JSON.stringify(params)).flatMap((params) => {
        const joint: Joint = { loaded, layers, requests: [first, { operation: rival.operation, params }] };
        const isAligned = valuesInAnyOrder(params) === aligned;
        if (isSelf && JSON.stringify(params) === JSON.stringify(first.params))
          return this.ranker.rank(first, joint, true);
        const isClosest = isAligned || !hasMet;
        const met = this.solved(first, joint, wanted, isAligned, isClosest);
        hasMet ||= met.some(({ isOneSided }) => !isOneSided);
        return [...met, ...(isClosest ? this.withOtherChoices(first, joint) : [])];
      });
    });
  }

  /** Both requests on the first rows, reaching for the same free range. */
  private inFreeRange(first: Witness): RankedMeeting[] {
    const { lab, rival } = this;
    if (this.isSelf || !rangeBeyond(lab, first.operation, first.start)) return [];
    const loaded = load(lab, slice(first.layers, this.scope));
    if (!loaded) return [];
    const [own, other] = [this.base.search, rival].map((search) => {
      const range = rangeBeyond(lab, search.operation, loaded.start);
      return range && { ...search.paramsFor(loaded.start, []), ...range };
    });
    if (!own || !other) return [];
    const requests = [
      { operation: first.operation, params: own },
      { operation: rival.operation, params: other },
    ] as const;
    const layers = { top: loaded.start, below: first.layers };
    return this.ranker.rank({ ...first, signature: "in a free range" }, { loaded, layers, requests }, true);
  }

  /** The first request locks a gap, having found nothing, and the second is on another row, which may lie beside it. */
  private besideGap(): RankedMeeting[] {
    const inGaps = this.isSelf ? this.base.witnesses.filter((witness) => locksGap(this.lab, witness)) : [];
    for (const first of inGaps.slice(0, MOST_BASES)) {
      const differ = ({ calls: [a, b] }: Meeting): boolean =>
        this.rival.dimensions.parameters.some(
          ({ name, role }) => role === "identity" && a.params[name] !== b.params[name],
        );
      const worksToo = ({ trails }: RankedMeeting): boolean => trails.every((trail) => eventsOf(trail).some(isDeed));
      const meeting = this.candidatesFrom(first, []).find((each) => differ(each) && worksToo(each));
      if (meeting) return [{ ...meeting, merit: meeting.merit + MERIT_OF_ALIGNMENT }];
    }
    return [];
  }

  private eased(first: Witness): Witness {
    const roomy = this.isSelf && this.weighsNumbers && first.isBoundary && withRoomBehindLimit(this.lab, first);
    return roomy ? { ...first, ...roomy } : first;
  }

  /** Two requests that both get through, as they are and with the numbers that they contend for. */
  joinedIn({ loaded, layers }: Meeting, first: Witness, second: Witness): RankedMeeting[] {
    return this.solved({ ...first, isBoundary: true }, { loaded, layers, requests: [first, second] }, second, true);
  }

  candidates(): RankedMeeting[] {
    const rivals = this.rival
      .best()
      .filter((witness, index) => witness.acts || witness.endsOk || index === 0)
      .slice(0, MOST_RIVALS);
    // A published message exists only where its publisher left it.
    if (rivals.some(hasPublisher)) return [];
    const working = this.isSelf ? leadingWitnesses(this.base, Number.POSITIVE_INFINITY).filter(({ acts }) => acts) : [];
    const tipping = tippingCount(this.lab, this.base, this.rival);
    return [
      ...(tipping
        ? this.candidatesFrom({ ...tipping, signature: "tipping", isBoundary: true }, rivals.slice(0, 1))
        : []),
      ...[...layoutsOf(this.lab, working), ...onTiedRows(this.lab, working)].flatMap(({ name, first, joint }) =>
        this.solved({ ...first, signature: name }, joint, first, true),
      ),
      ...this.besideGap(),
      ...leadingWitnesses(this.base, MOST_BASES, this.isSelf).flatMap((first) => [
        ...this.inFreeRange(first),
        ...this.candidatesFrom(this.eased(first), rivals),
      ]),
    ];
  }
}
