/** Which races have to run again after an edit: a rival that meets none of the changed steps sees what it saw before. */
import { claimOn } from "../../analysis/access/claim-names.js";
import { claimsOfFootprint, overlaps } from "../../analysis/access/conflicts.js";
import { footprintOfStatement, footprintOfStep } from "../../analysis/access/footprint.js";
import { type Access, accessesIn } from "../../analysis/access/of-instructions.js";
import { clash, touchesOf } from "../../analysis/access/touches.js";
import { changedSteps, type StepChanges } from "../../analysis/changed-steps.js";
import { mirrorsOf } from "../../analysis/state/declared-mirrors.js";
import { memoised } from "../../model/collections.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { changesOnly, type Edit } from "../../model/edit.js";
import { hasLanes, isDelayed } from "../../model/queues.js";
import { allSteps, type Step } from "../../model/steps.js";
import type { Anomaly } from "../observed/anomaly.js";
import { eventsOf } from "../observed/trail.js";
import type { Lab } from "../prepared-design.js";
import { tablesApart } from "../rows-apart.js";
import { contentOf } from "./content-keys.js";
import { castOf } from "./known-races.js";

interface Earlier {
  readonly lab: Lab;
  readonly anomalies: readonly Anomaly[];
}

/** The pairs with a run that went wrong, and in which both had a part. */
const tellingIn = memoised(({ anomalies }: Earlier): ReadonlySet<string> => {
  const casts = anomalies.flatMap(({ trial: { operations }, trail }) => {
    const seats = new Set(eventsOf(trail).map(({ by }) => by?.seat));
    const cast = operations.filter((_, seat) => seats.has(seat));
    return cast.flatMap((a, at) => cast.slice(0, at).map((b) => castOf([a, b])));
  });
  return new Set(casts);
});

/** All that it declares is a table of its own. */
function changesOnlySteps(edit: Edit, design: Design): boolean {
  return (
    changesOnly(edit, "operations", "entities") &&
    (edit.entities ?? []).every(({ name, references }) => !named(design.entities, name) && references.length === 0)
  );
}

/** Any rival that writes a part of the same mirror could leave it wrong. */
function movesMirror(step: Step, design: Design): boolean {
  const { writes } = claimsOfFootprint(footprintOfStep(step, design), design);
  return mirrorsOf(design).some(
    (mirror) =>
      overlaps(claimsOfFootprint(footprintOfStatement(mirror.query, design), design).reads, writes) ||
      writes.has(
        "resource" in mirror
          ? claimOn("resource", mirror.resource.name)
          : claimOn("column", mirror.entity.name, mirror.column),
      ),
  );
}

function accessesOf({ machine }: Lab, operation: Operation, steps?: readonly Step[]): Access[] {
  const program = machine.programOf(operation);
  const { own } = accessesIn(machine)(program);
  return program.instructions.flatMap(({ step }, pc) =>
    !steps || (step && steps.includes(step)) ? (own[pc] ?? []) : [],
  );
}

class EditedRaces {
  /** The old steps that the edit takes out or replaces. */
  private readonly removed: readonly Step[];

  /** Undefined where any step may have changed. */
  private readonly changesOf = memoised((operation: Operation): StepChanges | undefined => {
    const { lab, before } = this;
    const old = named(before.lab.design.operations, operation.name);
    if (!old) return { removed: [], added: allSteps(operation.steps) };
    const isSentAlike = contentOf({ ...old, steps: [] }) === contentOf({ ...operation, steps: [] });
    return isSentAlike ? changedSteps(before.lab.machine.programOf(old), lab.machine.programOf(operation)) : undefined;
  });

  /** What its changed steps touch. Undefined where they can matter to any rival. */
  private readonly reachOf = memoised((operation: Operation): readonly Access[] | undefined => {
    const { lab, before } = this;
    const changes = this.changesOf(operation);
    const steps = changes ? [...changes.removed, ...changes.added] : [];
    if (!changes || steps.some((step) => movesMirror(step, lab.design) || this.altersMessages(step))) return undefined;
    const old = named(before.lab.design.operations, operation.name);
    const [removed, added] = [changes.removed, changes.added].map((all) =>
      all.filter(({ kind }) => kind !== "publish"),
    );
    return [...(old ? accessesOf(before.lab, old, removed) : []), ...accessesOf(lab, operation, added)];
  });

  constructor(
    private readonly before: Earlier,
    private readonly lab: Lab,
    private readonly edited: readonly Operation[],
    private readonly blamed: string | undefined,
  ) {
    this.removed = edited.flatMap((operation) => this.changesOf(operation)?.removed ?? []);
  }

  /** A message that is only sent from somewhere else is later, and on a plain queue it could be as late before. */
  private altersMessages(step: Step): boolean {
    if (step.kind !== "publish") return step.kind === "cancel";
    const queue = named(this.lab.design.queues, step.queue);
    const isMoved = this.removed.some((old) => old.kind === "publish" && old.queue === step.queue);
    return !isMoved || isDelayed(step) || hasLanes(queue) || queue?.uniqueBy !== undefined;
  }

  /** Whether the changed steps of one racer's work meet any of the other's. */
  private meets(own: Operation, rival: Operation): boolean {
    const { lab } = this;
    return this.editedIn(own).some((member) => {
      const reach = this.reachOf(member);
      if (!reach) return true;
      const apart = tablesApart(lab, own, rival).map((table) => `table ${table}`);
      const theirs = lab.scopeOf(rival).operations.flatMap((each) => accessesOf(lab, each));
      return clash(touchesOf(reach.filter(({ name }) => !apart.includes(name))), touchesOf(theirs));
    });
  }

  private editedIn(racer: Operation): Operation[] {
    return this.lab.scopeOf(racer).operations.filter((member) => this.edited.includes(member));
  }

  /** One that went wrong runs again wherever the edit was meant to reach. */
  isNeeded(a: Operation, b: Operation): boolean {
    const isConcerned = (racer: Operation): boolean =>
      this.lab.scopeOf(racer).operations.some((member) => member.name === this.blamed || this.edited.includes(member));
    return (
      (tellingIn(this.before).has(castOf([a, b])) && (isConcerned(a) || isConcerned(b))) ||
      this.meets(a, b) ||
      this.meets(b, a)
    );
  }
}

/** `lab` has the design with the edit made. `blamed` names an operation that has the flaw, and is not edited. */
export function racesAfterEdit(
  before: Earlier,
  lab: Lab,
  edit: Edit,
  blamed: string | undefined,
): (a: Operation, b: Operation) => boolean {
  if (!changesOnlySteps(edit, before.lab.design)) return () => true;
  const edited = lab.design.operations.filter(({ name }) => named(edit.operations ?? [], name));
  const races = new EditedRaces(before, lab, edited, blamed);
  return (a, b) => races.isNeeded(a, b);
}
