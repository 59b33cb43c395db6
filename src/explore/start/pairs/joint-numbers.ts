import { flowOf } from "../../../analysis/dataflow/flow.js";
import { uniqueBy } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import type { Row } from "../../../model/sql.js";
import { eventsOf, type Trail } from "../../observed/trail.js";
import { isDeed } from "../../observed/writes.js";
import type { Lab, Scope } from "../../prepared-design.js";
import { drain } from "../../run.js";
import { formsOf, hasForms } from "../../symbolic/data-formulas.js";
import { heldBy, type PathDecision } from "../../symbolic/decisions.js";
import { type Conjunction, evaluate, plus, positive, scaled, type Values } from "../../symbolic/linear.js";
import { solve } from "../../symbolic/solver.js";
import { Trace } from "../../symbolic/trace.js";
import { type Layers, type Loaded, load, pastOf, slice } from "../data/data.js";
import { canFlip, solvedParams, solveWay } from "../paths/flip-decisions.js";
import { runEveryWay } from "../paths/single-run.js";
import { conditionsOf, withOpenAmounts, withValues } from "../paths/unknowns.js";
import { roomFor, withRoom } from "./room-behind.js";

/** Numbers for two requests at once: enough for each of them, and enough for each but not for both. */

interface Request {
  readonly operation: Operation;
  readonly params: Row;
}

export interface Joint {
  readonly loaded: Loaded;
  readonly layers: Layers;
  readonly requests: readonly [Request, Request];
}

const MOST_GUARDS = 4;
const MOST_CONTESTS = 4;

function isOpen({ otherwise }: PathDecision): boolean {
  return otherwise.some((way) => way.some(({ form }) => form.terms.size > 0));
}

class JointSolver {
  private readonly open: readonly Row[];
  private readonly values: Values;

  constructor(
    private readonly lab: Lab,
    private readonly scope: Scope,
    private readonly joint: Joint,
  ) {
    this.open = joint.requests.map(({ operation, params }) => withOpenAmounts(lab, operation, params));
    this.values = pastOf(joint.layers).values;
  }

  /** Without any, no decision can be flipped, and nothing needs to be traced. */
  get hasUnknowns(): boolean {
    return this.open.some(formsOf) || hasForms(this.joint.loaded.start);
  }

  /** The decisions of each of these seats, run one after the other. */
  decisions(...seats: readonly (0 | 1)[]): PathDecision[][] {
    const { lab, joint } = this;
    const trace = new Trace(lab, this.scope, joint.loaded, this.values);
    let { world } = joint.loaded;
    return seats.map((seat) => {
      const { operation, params } = joint.requests[seat];
      const trails = runEveryWay(lab, world, operation, params);
      const trail = drain(lab.machine, trails.find((run) => eventsOf(run).some(isDeed)) ?? (trails[0] as Trail));
      world = trail.world;
      return trace.follow(trail, `seat${seat}`, this.open[seat]).decisions.made.splice(0);
    });
  }

  /** Two values that go to one place stay apart, and those for a unique key become so: equal ones hide most races. */
  private apart(): Conjunction {
    const { usage, design } = this.lab;
    const [first = [], second = []] = this.joint.requests.map(({ operation }, seat) => {
      const { parameters, assignments } = flowOf(operation, design);
      return Object.entries(formsOf(this.open[seat] ?? {}) ?? {}).flatMap(([name, { form }]) => {
        const slot = parameters.get(name);
        const stores = assignments.filter(({ term }) => term.slots.length === 1 && term.slots[0] === slot);
        const homes = stores.map((store) => store.slot).filter((home) => !usage.isQuantity(home));
        return form ? [{ form, homes }] : [];
      });
    });
    return first.flatMap((own) =>
      second.flatMap((other) => {
        const shared = own.homes.filter((home) => other.homes.includes(home));
        const lead = plus(other.form, own.form, -1);
        const sign = Math.sign(evaluate(lead, this.values)) || Number(shared.some((home) => usage.isKeyColumn(home)));
        return shared.length > 0 && sign !== 0 ? positive(scaled(lead, sign)) : [];
      }),
    );
  }

  private roomy(behind: readonly PathDecision[], kept: Conjunction, values: Values): Values {
    return behind.length > 0 ? withRoom(roomFor(this.joint.loaded.start, this.open), behind, kept, values) : values;
  }

  private under(values: Values): Joint[] {
    const { lab, joint } = this;
    const layers = withValues(lab, joint.layers, values);
    const loaded = load(lab, slice(layers, this.scope));
    const solved = (seat: 0 | 1): Request => ({
      operation: joint.requests[seat].operation,
      params: solvedParams(this.open[seat] ?? {}, values),
    });
    return loaded ? [{ loaded, layers, requests: [solved(0), solved(1)] }] : [];
  }

  /** `behind` are guards that should have room for both. */
  flipped(
    decisions: readonly PathDecision[],
    index: number,
    kept: Conjunction,
    behind: readonly PathDecision[] = [],
  ): Joint[] {
    const all = [...conditionsOf(this.joint.layers), ...kept, ...heldBy(decisions.slice(0, index))];
    const [apart, ways] = [this.apart(), decisions[index]?.otherwise ?? []];
    const solved = (way: Conjunction, values: Values | undefined): Values[] =>
      values ? [this.roomy(behind, [...all, ...way], values)] : [];
    const distinct = (apart.length > 0 ? ways : [])
      .map((way) => [...way, ...apart])
      .flatMap((way) => solved(way, solve(way, all, this.values)));
    const [values] =
      distinct.length > 0 ? distinct : ways.flatMap((way) => solved(way, solveWay(way, all, this.values)));
    return values ? this.under(values) : [];
  }

  /** As it is, but for that room. None where no number can give any. */
  eased(kept: Conjunction, behind: readonly PathDecision[]): Joint[] {
    const values = this.roomy(behind, [...conditionsOf(this.joint.layers), ...kept], this.values);
    return values === this.values ? [] : this.under(values);
  }
}

/** The same with numbers under which the second request gets through as well, if there are any. */
export function enoughForEach(lab: Lab, scope: Scope, first: Joint, getsThrough: (joint: Joint) => boolean): Joint {
  let joint = first;
  for (let guards = 0; guards < MOST_GUARDS; guards++) {
    const solver = new JointSolver(lab, scope, joint);
    if (!solver.hasUnknowns) break;
    const [own = []] = solver.decisions(1);
    const last = own.findLastIndex((decision) => canFlip(decision) && isOpen(decision));
    const [next] = last < 0 ? [] : solver.flipped(own, last, heldBy(solver.decisions(0).flat()));
    if (!next) break;
    if (getsThrough(next)) return next;
    joint = next;
  }
  return first;
}

/** The same with each alone as it was, and one going another way once the other has gone first. */
export function contestsOf(lab: Lab, scope: Scope, joint: Joint): Joint[] {
  const solver = new JointSolver(lab, scope, joint);
  if (!solver.hasUnknowns) return [];
  const orders = [solver.decisions(0, 1), solver.decisions(1, 0)];
  const alone = orders.flatMap(([first = []]) => first);
  return orders.flatMap(([, second = []], seat) => {
    const guards = (orders[1 - seat]?.[0] ?? []).filter((each) => canFlip(each) && isOpen(each) && !each.isGoal);
    const behind = (count: number): PathDecision[] =>
      guards.filter(({ site }) => !second.slice(0, count).some((made) => made.site === site));
    const open = second.filter((decision) => canFlip(decision) && isOpen(decision));
    const contests = uniqueBy(open, ({ key }) => key)
      .slice(0, MOST_CONTESTS)
      .map((decision) => second.indexOf(decision))
      .flatMap((index) => solver.flipped(second, index, heldBy(alone), behind(index + 1)));
    const isStoppedByNumbers = second.some(({ site, holds }) =>
      guards.some((own) => own.site === site && own.holds !== holds),
    );
    return [
      ...(isStoppedByNumbers ? solver.eased(heldBy([...alone, ...second]), behind(second.length)) : []),
      ...contests,
    ];
  });
}
