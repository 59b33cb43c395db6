import { isOrdering } from "../../../analysis/dataflow/comparisons.js";
import type { Written } from "../../../analysis/dataflow/domains.js";
import { partsOf, resourceSlot } from "../../../analysis/dataflow/slots.js";
import { takesAway, type Usage } from "../../../analysis/dataflow/usage.js";
import { unique } from "../../../model/collections.js";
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

/** A time that names entries, as that of a list of jobs which are due then, may have come too. It comes in all of them. */
export function keyTimesPassing({ usage }: Lab, name: string): ((start: Start) => Start)[] {
  const weighed = [resourceSlot(name), ...usage.keySlotsOf(name)].find((slot) => usage.testsOf(slot).some(isOrdering));
  const domain = weighed === undefined ? undefined : usage.domainOf(weighed);
  const places = domain?.kind === "time" ? domain.slots.map(partsOf) : [];
  const holders = unique(places.flatMap(({ kind, owner }) => (kind === "key" || kind === "resource" ? owner : [])));
  const passed = (start: Start): Start => {
    const [first] = entriesOf(start, name);
    const due = [first?.value ?? null, ...(first?.key ?? [])].find(isTime);
    const moved = (value: Value): Value => (value === due ? PAST : value);
    return holders
      .filter((holder) => due !== undefined && entriesOf(start, holder).length > 0)
      .reduce((at, holder) => {
        const entries = entriesOf(at, holder).map((one) => ({
          ...one,
          key: one.key.map(moved),
          value: moved(one.value),
        }));
        return withEntries(at, holder, entries);
      }, start);
  };
  return places.some(({ kind }) => kind === "key") ? [passed] : [];
}
