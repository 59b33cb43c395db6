import { rivalsAmong, targetsOf } from "../../analysis/lifecycles/rivals.js";
import { listed, spokenDuration } from "../../analysis/wording.js";
import { machineRule } from "./machine-flaws.js";

export const ambiguousTransition = machineRule("ambiguous-transition", ({ entity, lifecycle }) =>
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
      message: `In ${from}, ${trigger} takes a row of ${entity.name} to ${targets}, ${why}. The order of the code decides where it ends up.`,
      test: `For each of ${targets}, set up a row in ${from} that ${trigger} must take there, and assert that it does.`,
      site: { state: from, transition },
    };
  }),
);
