import { isOrdering } from "../../../analysis/dataflow/comparisons.js";
import type { Written } from "../../../analysis/dataflow/domains.js";
import { resourceSlot } from "../../../analysis/dataflow/slots.js";
import { takesAway, type Usage } from "../../../analysis/dataflow/usage.js";
import { named, type Resource } from "../../../model/design.js";
import type { Value } from "../../../model/sql.js";
import { allSteps, type Step } from "../../../model/steps.js";
import { isEpochSeconds, isTime, PAST, START_TIME } from "../../../simulate/generated.js";
import type { Lab } from "../../prepared-design.js";
import { entriesOf, withEntries } from "./data.js";
import type { Start } from "./world.js";

/** What keys of Redis can hold at the start without any operation's doing. */

/**
 * A stock that is loaded from outside, though steps do raise it: each only gives back what it took itself, moves it
 * from another key, or comes after a check that something was taken.
 */
export function isLoadedStock(usage: Usage, { name, redis }: Resource): boolean {
  const writes = usage.writesTo(resourceSlot(name));
  const givesBack = ({ operation, step, how, term }: Written): boolean => {
    const steps = allSteps(operation.steps);
    const isChecked = steps.slice(0, steps.indexOf(step as Step)).some((earlier) => "condition" in earlier);
    const isRelative = how === "add" || term.slots.includes(resourceSlot(name));
    return isRelative && (isChecked || writes.some((other) => other.operation === operation && takesAway(other.term)));
  };
  return redis !== undefined && usage.isLowered(resourceSlot(name)) && writes.every(givesBack);
}

function longAgo(value: Value): Value {
  if (isTime(value)) return value >= START_TIME ? PAST : value;
  return isEpochSeconds(value) ? PAST / 1000 : value;
}

/** A stored time that some step looks at, such as when a job is due, may have passed. */
export function timesPassing({ design, usage }: Lab, name: string): ((start: Start) => Start)[] {
  const passed = (start: Start): Start => {
    const entries = entriesOf(start, name);
    return entries.every(({ value }) => longAgo(value) === value)
      ? start
      : withEntries(
          start,
          name,
          entries.map((entry) => ({ ...entry, value: longAgo(entry.value) })),
        );
  };
  const isWeighed = usage.testsOf(resourceSlot(name)).some(isOrdering);
  return named(design.resources, name)?.redis && isWeighed ? [passed] : [];
}
