import { overlaps } from "../../../analysis/access/conflicts.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import type { Slot } from "../../../analysis/dataflow/slots.js";
import { isDeadline } from "../../../analysis/roles/of-values.js";
import { unique } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import { lifetimeGivenBy } from "../../../model/lifetimes.js";
import { allSteps } from "../../../model/steps.js";
import type { Lab } from "../../prepared-design.js";
import type { Found } from "../../start/find-witnesses.js";
import { leadingWitnesses } from "../../start/leading-witnesses.js";
import type { Trial } from "../trial.js";
import { placedTrial, trioLineups } from "./three-way-trials.js";

const MOST_WRITERS = 2;

/** Whether it takes an entry for a time, and goes on to read and to write under that lease. */
export function worksUnderLease({ steps }: Operation): boolean {
  const all = allSteps(steps);
  const taken = all.findIndex((step) => step.kind === "set" && step.ifAbsent && lifetimeGivenBy(step) !== undefined);
  return taken >= 0 && all.slice(taken).filter(({ kind }) => ["sql", "forRows", "call"].includes(kind)).length > 1;
}

export function deadlinesSetBy({ design }: Lab, operation: Operation): Slot[] {
  return flowOf(operation, design).assignments.flatMap(({ slot, term }) => (isDeadline(term) ? slot : []));
}

/** A holder whose lease ends, its successor, and a request that changes what they read in between. */
export function leaseLineups(lab: Lab, holder: Found, all: ReadonlyMap<Operation, Found>): Trial[] {
  const { operation } = holder.search;
  if (!worksUnderLease(operation) || operation.singleton) return [];
  const { reads } = lab.conflicts.claimsOf(operation);
  const changesInput = (other: Operation): boolean =>
    other.trigger.kind === "request" &&
    !worksUnderLease(other) &&
    overlaps(lab.conflicts.claimsOf(other).writes, reads);
  return [...all.values()]
    .filter(({ search }) => changesInput(search.operation))
    .slice(0, MOST_WRITERS)
    .flatMap((writer) => trioLineups(lab, holder, holder, writer).slice(0, 1));
}

/** A poll that claims a row until some time, a poll that takes the lapsed claim away, and the first again. */
export function reclaimLineups(lab: Lab, worker: Found): Trial[] {
  const { operation } = worker.search;
  const deadlines = operation.trigger.kind === "poll" && !operation.singleton ? deadlinesSetBy(lab, operation) : [];
  const readers = deadlines.flatMap((slot) => lab.usage.testsOf(slot)).flatMap((test) => test.operation ?? []);
  return unique(readers)
    .filter((other) => other !== operation && other.trigger.kind === "poll")
    .slice(0, MOST_WRITERS)
    .flatMap((reaper) =>
      leadingWitnesses(worker, 1).flatMap(({ layers }) =>
        placedTrial(
          lab,
          layers,
          [operation, reaper, operation].map(({ name }) => ({ operation: name, params: {} })),
        ),
      ),
    );
}
