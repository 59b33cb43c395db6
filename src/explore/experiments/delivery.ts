import { differencesOf, weightOf } from "../outcome/difference.js";
import { outcomeViewer } from "../outcome/lenses.js";
import type { View } from "../outcome/view.js";
import type { Trail } from "../search/search.js";
import type { Call } from "../start/world.js";
import type { Trial } from "./trial.js";
import type { Watch } from "./watch.js";

/** The requests take turns, and only then are their messages handled: every order must settle as publish order does. */
export function deliverInEveryOrder(trial: Trial, watch: Watch, calls: readonly Call[]): void {
  const { lab } = trial;
  const viewOf = outcomeViewer(lab);
  const inOrder: View[] = [];
  const collect = (trail: Trail, isFinal: boolean): void => {
    if (isFinal) inOrder.push(viewOf(trial.settled(trail).world));
  };
  trial.explore({ overlap: 1, requestsFirst: true, drains: true }, { onWorld: collect }, calls);
  if (!trial.isComplete) return;

  const judge = (last: Trail): void => {
    const settled = watch.finish(last, "order");
    watch.report("reordered", settled, "order", () => {
      const all = inOrder.map((expected) => differencesOf(lab.design, viewOf(settled.world), expected));
      const [differences = []] = all.sort((a, b) => weightOf(lab.design, a) - weightOf(lab.design, b));
      return differences.length > 0 ? { kind: "reordered", differences } : undefined;
    });
  };
  trial.explore(
    { overlap: 1, requestsFirst: true },
    { onMove: (trail) => watch.move(trail, "order"), onWorld: (trail, isFinal) => isFinal && judge(trail) },
    calls,
  );
}
