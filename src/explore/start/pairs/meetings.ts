import { footprintOf } from "../../../analysis/access/footprint.js";
import { named } from "../../../model/design.js";
import type { Trail } from "../../observed/trail.js";
import { CLIENT_KEY } from "../../outcome/run-allowances.js";
import type { Lab } from "../../prepared-design.js";
import type { Layers, Loaded } from "../data/data.js";
import type { Call } from "../data/world.js";
import type { PathSearch } from "../paths/path-search.js";
import { type Probe, probe } from "../paths/single-run.js";
import type { Witness } from "../witness.js";
import { shareClientKey } from "./client-keys.js";
import type { Joint } from "./joint-numbers.js";
import { isOneEvent } from "./rival-params.js";
import { makeContact } from "./runs-collide.js";

export const MERIT_OF_ALIGNMENT = 3;

/** Two requests and the data that they meet in. */
export interface Meeting {
  readonly loaded: Loaded;
  readonly layers: Layers;
  readonly calls: readonly [Call, Call];
}

export interface RankedMeeting extends Meeting {
  readonly merit: number;
  /** Alone, only one of the two changes anything. */
  readonly isOneSided: boolean;
  /** Equal for meetings that are likely to show the same. */
  readonly sort: string;
  /** Equal for meetings that differ only in their amounts, and in data that leaves the first request its path. */
  readonly aim: string;
  /** Each request's runs by itself. */
  readonly trails: readonly Trail[];
  /** Where it was made for that: whether the first request's work sends the second another way. */
  readonly contends?: () => boolean;
}

/** Tells how much a race of two requests promises, from their runs by themselves. */
export class MeetingRanker {
  private readonly isSelf: boolean;
  private readonly bothLock: boolean;
  private readonly weighsNumbers: boolean;
  /** No invariant and no later work can tie two requests that never meet themselves. */
  private readonly isPlain: boolean;

  constructor(
    private readonly lab: Lab,
    first: PathSearch,
    private readonly rival: PathSearch,
  ) {
    const operations = [first.operation, rival.operation];
    this.isSelf = first === rival;
    this.weighsNumbers = operations.some(lab.weighsNumbers);
    this.bothLock = operations
      .map((operation) => footprintOf(operation, lab.design))
      .every(({ mutexes, rowLocks }) => mutexes.size + rowLocks.size > 0);
    this.isPlain =
      lab.scopeOfAll(operations).invariants.length === 0 &&
      operations.every((operation) => lab.conflicts.downstreamOf(operation).length === 0);
  }

  probeOf({ loaded, requests }: Joint, seat: 0 | 1): Probe {
    return probe(this.lab, loaded.world, requests[seat].operation, requests[seat].params, false);
  }

  /** None where the two cannot race, or cannot matter to each other. */
  rank(first: Witness, joint: Joint, isAligned: boolean, contest = ""): RankedMeeting[] {
    const { lab, isSelf } = this;
    const { loaded, layers, requests } = joint;
    const [{ params: firstParams }, { operation, params }] = requests;
    if (isSelf && JSON.stringify(params) !== JSON.stringify(firstParams)) {
      if (isOneEvent(lab, operation, firstParams, params)) return [];
      if (shareClientKey(lab, operation, firstParams, params)) {
        lab.allowed.note(CLIENT_KEY, operation.name);
        return [];
      }
    }
    const [one, two] = [this.probeOf(joint, 0), this.probeOf(joint, 1)];
    if (!(one.acts || two.acts || this.bothLock) || (this.isPlain && !makeContact(lab, one, two))) return [];
    const sent = Object.values(firstParams);
    const pattern = Object.entries(params).map(([name, value]) => {
      if (typeof value === "string" && !sent.includes(value) && sent.includes(value.trim().toLowerCase()))
        return value.trim() === value ? "case" : "spaces";
      return isSelf ? Number(firstParams[name] === value) : sent.indexOf(value);
    });
    const contends = (): boolean =>
      one.trails.slice(0, 1).some(({ world }) => probe(lab, world, operation, params).path !== two.path);
    const successes = Number(one.endsOk) + Number(two.endsOk);
    return [
      {
        loaded,
        layers,
        calls: [
          { operation: first.operation.name, params: firstParams },
          { operation: operation.name, params },
        ],
        merit:
          (Number(one.acts) + Number(two.acts)) * 8 +
          successes * 4 +
          Number(first.isBoundary || contest !== "") * 2 +
          Number(isAligned) * MERIT_OF_ALIGNMENT,
        trails: [...one.trails, ...two.trails],
        isOneSided: !(one.acts && two.acts) && !this.bothLock,
        sort: `${first.operation.name} ${first.signature} ${one.path} ${two.path} ${pattern} ${contest}`,
        aim: `${operation.name} ${first.limit} ${one.path} ${Object.keys(params).map((name, at) => (named(this.rival.dimensions.parameters, name)?.role === "amount" ? "" : pattern[at]))}`,
        contends:
          this.weighsNumbers && one.acts && two.acts && (first.isBoundary || contest !== "") ? contends : undefined,
      },
    ];
  }
}
