import type { Written } from "../../../analysis/dataflow/domains.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { partsOf, type Slot } from "../../../analysis/dataflow/slots.js";
import { unique } from "../../../model/collections.js";
import type { Operation } from "../../../model/design.js";
import type { Anomaly } from "../../observed/anomaly.js";
import { historyOf } from "../../observed/writes.js";
import { drain } from "../../run.js";
import type { WitnessedDesign } from "../../start/find-witnesses.js";
import type { Witness } from "../../start/witness.js";
import { actingWitnesses, Sequence } from "../lifetime/sequence.js";

/** One operation keeps a copy of a column, another edits the column, and a third writes the copy back. */

const MOST_TRIED = 2;

interface Round {
  readonly column: Slot;
  readonly loader: Operation;
  readonly editor: Operation;
  readonly writer: Written;
}

function roundsIn({ lab: { design, usage } }: WitnessedDesign): Round[] {
  const isHolder = (slot: Slot): boolean => ["resource", "field"].includes(partsOf(slot).kind);
  return design.operations.flatMap((operation) =>
    flowOf(operation, design).assignments.flatMap((write) => {
      const { slot: column, how, term } = write;
      if (how !== "update" || partsOf(column).kind !== "column" || term.slots.includes(column)) return [];
      const loads = term.slots.filter(isHolder).flatMap((holder) => usage.writesTo(holder));
      const loaders = unique(loads.filter((load) => load.term.slots.includes(column)).map((load) => load.operation));
      const editors = unique(usage.writesTo(column).flatMap((edit) => (edit.how === "update" ? edit.operation : [])));
      return loaders.flatMap((loader) =>
        editors
          .filter((editor) => editor !== operation && editor !== loader)
          .map((editor) => ({ column, loader, editor, writer: { ...write, operation } })),
      );
    }),
  );
}

/** With no edit in between, writing a copy back changes nothing, so a run that only succeeds will do. */
function writesBack(witnessed: WitnessedDesign, operation: Operation): Witness[] {
  const succeeding = witnessed.found.get(operation)?.witnesses.filter(({ endsOk }) => endsOk) ?? [];
  return unique([...actingWitnesses(witnessed, [operation]), ...succeeding]);
}

function play(witnessed: WitnessedDesign, { column, writer }: Round, load: Witness, edit: Witness): Anomaly[] {
  const { lab } = witnessed;
  const sequence = Sequence.from(witnessed, load.layers, [load.operation, edit.operation, writer.operation]);
  if (!sequence) return [];
  const loaded = sequence.run(sequence.start, load.operation, load.params);
  const edited = sequence.aim(loaded, edit);
  const ends =
    writer.operation.trigger.kind === "queue"
      ? [drain(lab.machine, edited)]
      : writesBack(witnessed, writer.operation)
          .slice(0, MOST_TRIED)
          .map((witness) => sequence.aim(drain(lab.machine, edited), witness));
  const { owner, name } = partsOf(column);
  return ends.flatMap((trail): Anomaly[] => {
    const changes = historyOf(trail).writes.filter(
      ({ subject, before, after }) => subject === owner && before && after && before[name] !== after[name],
    );
    const first = changes.find(({ by }) => by.program.operation === edit.operation);
    const second = changes.find(({ id, step }) => id === first?.id && step === writer.step);
    const isUndone = first && second && second.at > first.at && second.after?.[name] === first.before?.[name];
    return isUndone
      ? [
          {
            kind: "written back",
            loader: load.operation,
            column: name,
            first,
            second,
            trial: sequence.trial,
            trail,
            cause: "order",
          },
        ]
      : [];
  });
}

export function writeBackHeldCopies(
  witnessed: WitnessedDesign,
  isInFocus: (operation: Operation) => boolean,
): Anomaly[] {
  const some = (operation: Operation): Witness[] => actingWitnesses(witnessed, [operation]).slice(0, MOST_TRIED);
  return roundsIn(witnessed)
    .filter(({ loader, editor, writer }) => [loader, editor, writer.operation].some(isInFocus))
    .flatMap((round) =>
      some(round.loader)
        .flatMap((load) => some(round.editor).flatMap((edit) => play(witnessed, round, load, edit)))
        .slice(0, 1),
    );
}
