import { overlaps } from "../../../analysis/access/conflicts.js";
import { footprintOf } from "../../../analysis/access/footprint.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { partsOf, resourceSlot, type Slot } from "../../../analysis/dataflow/slots.js";
import { isConstant, type Term, valuesOf } from "../../../analysis/dataflow/terms.js";
import { isPeriodic } from "../../../analysis/resources.js";
import { memoised, unique } from "../../../model/collections.js";
import { named, type Operation, type Resource } from "../../../model/design.js";
import { allSteps, resourceOf, type Step } from "../../../model/steps.js";
import type { EventOf } from "../../../simulate/events.js";
import { withoutCells } from "../../../simulate/outside-events.js";
import type { Behaviour } from "../../behaviour.js";
import type { Fall, Loss, Reset } from "../../observed/probes.js";
import type { Trail } from "../../observed/trail.js";
import { historyOf } from "../../observed/writes.js";
import { wholeView } from "../../outcome/view.js";
import type { Lab } from "../../prepared-design.js";
import { type Layers, loadValid, rowsOf, withRows } from "../../start/data/data.js";
import { withEntryValue } from "../../start/paths/data-choices.js";
import type { Witness } from "../../start/witness.js";
import { Sequence } from "./sequence.js";

/** A request that removes one entry deletes a thing; it does not reset a total. */
function empties(step: Step, { trigger }: Operation): boolean {
  return (
    step.kind === "clear" || (step.kind === "remove" && (trigger.kind !== "request" || step.place.key.length === 0))
  );
}

/** Any other constant is simply a value to store, as a first revision or a new allowance is. */
function startsOver({ usage, design }: Lab, { trigger }: Operation, slot: Slot, term: Term): boolean {
  const declared = usage.columnAt(slot)?.default;
  const first = declared?.kind === "literal" ? declared.value : named(design.resources, partsOf(slot).owner)?.initial;
  const recurs = trigger.kind !== "request" && trigger.kind !== "queue";
  const gathers = usage
    .writesTo(slot)
    .some((write) => write.how === "add" || write.term.traits.join() === "arithmetic");
  return valuesOf(term).some((value) => !value || (gathers && (recurs || value === first)));
}

const resetsIn = memoised((lab: Lab): Reset[] =>
  lab.design.operations.flatMap((operation) => {
    const { kind } = operation.trigger;
    const assigned = flowOf(operation, lab.design).assignments.flatMap(({ slot, how, term, step }) =>
      how === "update" && step && isConstant(term) && startsOver(lab, operation, slot, term) ? [{ slot, step }] : [],
    );
    const emptied = allSteps(operation.steps).flatMap((step) =>
      empties(step, operation) ? { slot: resourceSlot(resourceOf(step) ?? ""), step } : [],
    );
    // Start-up finds memory empty, so setting it there loses nothing.
    const isFresh = (slot: Slot): boolean =>
      kind === "startup" && named(lab.design.resources, partsOf(slot).owner)?.in === "memory";
    return kind === "evict"
      ? []
      : [...assigned, ...emptied]
          .filter(({ slot }) => lab.usage.isQuantity(slot) && !isFresh(slot))
          .map((reset) => ({ ...reset, operation }));
  }),
);

export function resettersOf(lab: Lab, { name }: Resource): Operation[] {
  return unique(resetsIn(lab).flatMap(({ slot, operation }) => (slot === resourceSlot(name) ? operation : [])));
}

/** The witness's data twice over, with two different amounts gathered in the slot. */
function filled(behaviour: Behaviour, { slot, operation }: Reset, { start, layers, params }: Witness): Layers[] {
  const { lab } = behaviour;
  const { kind, owner, name } = partsOf(slot);
  return [2, 1].flatMap((value) => {
    const changed =
      kind === "column"
        ? withRows(
            start,
            owner,
            rowsOf(start, owner).map((row) => ({ ...row, [name]: value })),
          )
        : withEntryValue(lab, operation, owner, { value })(start, params);
    const loaded = loadValid(lab, changed, lab.scopeOf(operation));
    return loaded ? [{ top: loaded.start, below: layers }] : [];
  });
}

/** What a run leaves, apart from the memory of the instances that took no part in it. */
function remainsOf({ design }: Lab, { world }: Trail): string {
  return wholeView(
    design,
    withoutCells(world, ({ instance }) => instance > 0),
  ).key;
}

/** Resets after which nothing anywhere tells how much had been gathered. */
export const lossesOf = memoised((behaviour: Behaviour): Loss[] =>
  resetsIn(behaviour.lab).flatMap((reset) => {
    const { operation, step } = reset;
    for (const witness of behaviour.found.get(operation)?.search.best() ?? []) {
      const [first, second] = filled(behaviour, reset, witness).flatMap((layers) => {
        const sequence = Sequence.from(behaviour, layers, [operation]);
        const run = sequence
          ?.everyRun(sequence.start, operation, witness.params)
          .find((each) => historyOf(each).writes.some((other) => other.step === step));
        const trail = run && sequence?.settled(run);
        const write =
          trail &&
          historyOf(trail).writes.find(
            (other) => other.step === step && other.subject === partsOf(reset.slot).owner && other.before,
          );
        return sequence && trail && write ? [{ ...reset, trial: sequence.trial, trail, write }] : [];
      });
      if (!first || !second) continue;
      return remainsOf(behaviour.lab, first.trail) === remainsOf(behaviour.lab, second.trail) ? [first] : [];
    }
    return [];
  }),
);

/** A run in which a value that `reader` shows under `label` falls because something is reset or purged. */
export function fallOf(behaviour: Behaviour, reader: Operation, label: string): Fall | undefined {
  const { lab, found } = behaviour;
  const { reads } = lab.conflicts.claimsOf(reader);
  const bestOf = (operation: Operation): Witness[] => found.get(operation)?.search.best().slice(0, 3) ?? [];
  const purges = lab.design.operations.filter(
    (operation) => isPeriodic(operation) && footprintOf(operation, lab.design).deletes.size > 0,
  );
  const causes = [
    ...resetsIn(lab).flatMap((reset) =>
      bestOf(reset.operation).flatMap((witness) =>
        filled(behaviour, reset, witness).map((layers) => ({ witness, layers })),
      ),
    ),
    ...purges.flatMap(bestOf).map((witness) => ({ witness, layers: witness.layers })),
  ].filter(({ witness }) => overlaps(lab.conflicts.claimsOf(witness.operation).writes, reads));
  for (const { witness, layers } of causes) {
    const sequence = Sequence.from(behaviour, layers, [reader, witness.operation]);
    if (!sequence) continue;
    for (const look of bestOf(reader)) {
      for (const run of sequence.everyRun(sequence.aim(sequence.start, look), witness.operation, witness.params)) {
        const trail = sequence.aim(run, look);
        const [before, after] = historyOf(trail).events.filter(
          (event): event is EventOf<"show"> => event.kind === "show" && event.label === label,
        );
        if (before && after && Number(after.value) < Number(before.value))
          return { trial: sequence.trial, trail, before, after, cause: witness.operation };
      }
    }
  }
  return undefined;
}
