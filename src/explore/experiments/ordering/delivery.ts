import type { Trail } from "../../observed/trail.js";
import { outcomeViewer } from "../../outcome/compared-state.js";
import { differencesOf, weightOf } from "../../outcome/difference.js";
import { harmOf } from "../../outcome/excused-differences.js";
import { CONTEST } from "../../outcome/run-allowances.js";
import type { View } from "../../outcome/view.js";
import type { Policy } from "../../search/policy.js";
import type { Call } from "../../start/data/world.js";
import type { Trial } from "../trial.js";
import type { Watch } from "../watch-declared-rules.js";
import { areRivals } from "./contests.js";

/** The requests take turns, and only then are their messages handled: every order must settle as publish order does. */
export function deliverInEveryOrder(trial: Trial, watch: Watch, calls: readonly Call[]): void {
  const { lab } = trial;
  const viewOf = outcomeViewer(lab);
  let inOrder: View[] | undefined;
  let inContests: View[] | undefined;
  const inPublishOrder = (mayOvertake?: Policy["mayOvertake"]): View[] => {
    const views: View[] = [];
    const onWorld = (trail: Trail, isFinal: boolean): void => {
      if (isFinal) views.push(viewOf(trial.settled(trail).world));
    };
    trial.explore({ overlap: 1, requestsFirst: true, drains: true, mayOvertake }, { onWorld }, calls);
    return trial.isComplete ? views : [];
  };
  // Until two messages wait at once, there is only one order.
  let hasChoice = false;

  const judge = (last: Trail): void => {
    const settled = watch.finish(last, "order");
    if (!hasChoice) return;
    const view = viewOf(settled.world);
    const { fault } = settled.world;
    watch.report("reordered", settled, "order", () => {
      inOrder ??= inPublishOrder();
      const all = inOrder
        .map((expected) => differencesOf(lab.design, view, expected))
        .map((found) => (fault ? harmOf(found, { lab, fault, against: "all" }) : found));
      const [differences = []] = all.sort((a, b) => weightOf(lab.design, a) - weightOf(lab.design, b));
      if (differences.length === 0) return undefined;
      inContests ??= inPublishOrder((later, earlier) => areRivals(lab, later, earlier));
      if (!inContests.some(({ key }) => key === view.key)) return { kind: "reordered", differences };
      lab.allowed.note(CONTEST, differences[0]?.fact.subject ?? "");
      trial.reordered.add(view.key);
      return undefined;
    });
    if (watch.anomalies.some(({ kind }) => kind === "reordered")) trial.reordered.add(view.key);
  };
  const onWorld = (trail: Trail, isFinal: boolean): void => {
    hasChoice ||= trail.world.messages.length > 1;
    if (isFinal) judge(trail);
  };
  if (trial.isComplete)
    trial.explore(
      { overlap: 1, requestsFirst: true },
      { onMove: (trail) => watch.move(trail, "order"), onWorld },
      calls,
    );
}
