import { rivalsAmong, targetsOf } from "../../analysis/lifecycles/competing-transitions.js";
import { listed, spokenDuration } from "../../analysis/wording.js";
import { distinctEvents } from "../../fixes/lifecycles/distinct-events.js";
import type { Guide, Rule } from "../rule.js";
import { inEachMachine } from "./machine-flaws.js";

const guide: Guide = {
  level: "med",
  what: "One event leaves a state for two targets, and no guards tell them apart.",
  why: "The order of two lines of code decides the outcome.",
  mend: "Add guards of which exactly one holds, or give each outcome its own event.",
  example: `
 entities:
   exams:
     lifecycle:
       initial: sat
       terminal: [passed, failed]
       transitions:
-        - {from: sat, to: passed, event: mark}
-        - {from: sat, to: failed, event: mark}
+        - {from: sat, to: passed, event: mark, guard: score >= 50}
+        - {from: sat, to: failed, event: mark, guard: score < 50}`,
};

export const ambiguousTransition: Rule = {
  id: "ambiguous-transition",
  check: "state-machine",
  guide,
  fixes: [distinctEvents],
  find: inEachMachine(({ entity, lifecycle }) =>
    rivalsAmong(lifecycle.transitions).map((rivals) => {
      const [transition] = rivals;
      const { from, event, after = 0, guard } = transition;
      const trigger = event ? `"${event}"` : `the timeout of ${spokenDuration(after)}`;
      const targets = listed(targetsOf(rivals));
      const why = guard ? `all under the guard "${guard}"` : "and no guard chooses between them";
      return {
        detail: [from, event ?? "timeout"],
        span: (rivals.at(-1) ?? transition).span,
        severity: "med",
        message: `In ${from}, ${trigger} can take a row of ${entity.name} to ${listed(targetsOf(rivals), "or")}, ${why}. The order of the code decides where it ends up.`,
        test: `For each of ${targets}, set up a row in ${from} that ${trigger} must take there, and assert that it does.`,
        site: { state: from, transition },
      };
    }),
  ),
};
