import { footprintOf } from "../analysis/access/footprint.js";
import { stepsOn } from "../analysis/access/of-resources.js";
import { soundsLikeVersion } from "../analysis/roles/version.js";
import type { Behaviour } from "../explore/behaviour.js";
import { play } from "../explore/experiments/sequences/play.js";
import { stageOf } from "../explore/experiments/sequences/tree.js";
import { wentWrong } from "../explore/experiments/sequences/went-wrong.js";
import { Trial } from "../explore/experiments/trial.js";
import type { Fact, Lens } from "../explore/observed/differences.js";
import { workLens } from "../explore/outcome/compared-state.js";
import { viewer } from "../explore/outcome/view.js";
import { runOperation } from "../explore/run.js";
import { trailFrom } from "../explore/search/search.js";
import { load, slice } from "../explore/start/data/data.js";
import { outsideMessageId } from "../explore/start/data/message-ids.js";
import { isWorld, worldOf } from "../explore/start/data/world.js";
import type { Found, WitnessedDesign } from "../explore/start/find-witnesses.js";
import type { Witness } from "../explore/start/witness.js";
import type { Flaw } from "../fixes/flaw.js";
import { groupBy } from "../model/collections.js";
import { type Design, named, type Operation } from "../model/design.js";
import { applyEdit, type Edit } from "../model/edit.js";
import { timersOf } from "../model/queues.js";
import { withoutCells } from "../simulate/outside-events.js";
import type { World } from "../simulate/world.js";

/** The fields that the design had before the edit, apart from a resource that the fix moves, bounds or gives up. */
function originalFields(before: Behaviour, edited: Design, { site }: Flaw): Lens {
  const { entities, resources } = before.lab.design;
  const lens = workLens(before.lab);
  const isMoved = (name: string): boolean =>
    (site.cause === "restart" && name === site.resource?.name) || stepsOn(edited, name).length === 0;
  const isNewHome = (table: string): boolean => site.cause === "restart" && table === site.entity?.name;
  return {
    hidesTable: (table) => !named(entities, table) || lens.hidesTable(table) || isNewHome(table),
    hidesColumn: (table, column) =>
      !named(named(entities, table)?.columns ?? [], column) ||
      soundsLikeVersion(column) ||
      lens.hidesColumn(table, column),
    hidesResource: (name) => !named(resources, name) || lens.hidesResource(name) || isMoved(name),
    tellsInstances: false,
  };
}

/** What a world of the design, edited or not, holds in those fields. */
export function originalFacts(before: Behaviour, edited: Design, flaw: Flaw): (world: World) => readonly Fact[] {
  const viewOf = viewer(edited, originalFields(before, edited, flaw));
  // The second instance's memory only repeats the start.
  return (world) => viewOf(withoutCells(world, ({ instance }) => instance > 0)).facts;
}

function settledRun({ lab }: WitnessedDesign, { search }: Found, { layers, params }: Witness): World | undefined {
  const { operation, scope } = search;
  const loaded = load(lab, slice(layers, scope));
  if (!loaded) return undefined;
  const id = outsideMessageId(loaded.world, lab.machine.programOf(operation));
  const all = { message_id: id, ...search.paramsFor(loaded.start, []), ...params };
  const trial = new Trial(lab, loaded, layers, [{ operation: operation.name, params: all }]);
  return trial.settled(runOperation(lab.machine, trailFrom(loaded.world), operation, all)).world;
}

/** Whether the flaw is in the consumer of a delayed message. */
function isOfTimer(design: Design, { site }: Flaw): boolean {
  return timersOf(design).some((timer) => timer === site.operation);
}

function givesTheSame(before: Behaviour, after: WitnessedDesign, old: Found, found: Found, flaw: Flaw): boolean {
  const allFactsOf = originalFacts(before, after.lab.design, flaw);
  const { tables, resources } = old.search.scope;
  const isInScope = ({ kind, subject }: Fact): boolean =>
    kind === "row"
      ? tables.includes(subject)
      : kind !== "entry" || (resources.includes(subject) && found.search.scope.resources.includes(subject));
  const factsOf = (world: World): string =>
    allFactsOf(world)
      .filter(isInScope)
      .map(({ text }) => text)
      .sort()
      .join();
  const isFlawed = ({ start, params }: Witness): boolean =>
    flaw.flawedTrials?.some((trial) => trial.start === start && trial.calls[0]?.params === params) === true;
  // A write that finds no row at all is as unchecked as one whose guard fails.
  const isMiss = ({ matchesNothing }: Witness): boolean => flaw.site.missed !== undefined && matchesNothing;
  // A timer that is mended must still end the wait that its own request began, and is meant to leave others alone.
  const meetsOldTimer = ({ world, operation, matchesNothing }: Witness): boolean =>
    isOfTimer(before.lab.design, flaw) &&
    (world.messages.length > 0 || operation === flaw.site.operation || matchesNothing);
  const sound = [...groupBy(old.witnesses, ({ signature }) => signature).values()]
    .filter((alike) => !alike.some((witness) => isFlawed(witness) || isMiss(witness)))
    .map((alike) => alike.filter((witness) => !meetsOldTimer(witness)));
  // A guard also turns away requests that went wrong in some other way, such as a transfer from no account.
  const isExcused = ({ start, operation, params }: Witness): boolean => {
    const { design } = before.lab;
    const world = flaw.site.cause === "alone" ? worldOf(stageOf(design).machine, start) : undefined;
    return (
      !!world &&
      isWorld(world) &&
      wentWrong(design, play(stageOf(design), world, { operation: operation.name, params }))
    );
  };
  return sound.every(([witness]) => {
    if (!witness) return true;
    const [was, is] = [settledRun(before, old, witness), settledRun(after, found, witness)];
    return !was || !is || factsOf(was) === factsOf(is) || isExcused(witness);
  });
}

function parametersOf({ search }: Found): number {
  return search.dimensions.parameters.length;
}

/** Whether each operation in focus still does its job, and run alone gives what it gave, apart from the flawed runs. */
export function behavesAlike(
  before: Behaviour,
  after: WitnessedDesign,
  flaw: Flaw,
  focus: ReadonlySet<string>,
): boolean {
  const { cause } = flaw.site;
  // A flaw in the structure comes with no list of flawed runs, and its fix is meant to change some.
  const comparesRuns = cause !== undefined && (cause !== "alone" || flaw.flawedTrials !== undefined);
  return [...after.found].every(([{ name }, found]) => {
    const operation = focus.has(name) ? named(before.lab.design.operations, name) : undefined;
    const old = operation && before.found.get(operation);
    if (!old) return true;
    const keeps = (test: (witness: Witness) => boolean): boolean =>
      !old.witnesses.some(test) || found.witnesses.some(test);
    // The messages that wait in the old starts lack what the edit adds to them. Their publisher's run shows the timer's work.
    const isOutdated =
      operation === flaw.site.operation &&
      isOfTimer(before.lab.design, flaw) &&
      parametersOf(found) > parametersOf(old);
    const isUseful =
      keeps(({ endsOk }) => endsOk) &&
      (cause === "restart" || isOutdated || keeps(({ acts, endsOk }) => acts && endsOk));
    return isUseful && (!comparesRuns || givesTheSame(before, after, old, found, flaw));
  });
}

/**
 * Whether requests that come one at a time meet only data that they met before, given that they behave alike. A flaw
 * with no race or fault in it is mended by changing some run, and no old start holds what the edit declares.
 */
export function leadsToSameData(design: Design, { site }: Flaw, edit: Edit): boolean {
  const edited = applyEdit(design, edit);
  const declared = [...(edit.entities ?? []), ...(edit.resources ?? [])].map(({ name }) => name);
  const readsDeclared = (operation: Operation): boolean => {
    const { reads, gets } = footprintOf(operation, edited);
    return declared.some((name) => reads.has(name) || gets.has(name));
  };
  return (
    (site.cause === "race" || site.cause === "fault" || site.cause === "order") &&
    !edit.entities?.some(({ name }) => named(design.entities, name)) &&
    !edited.operations.some((operation) => named(design.operations, operation.name) && readsDeclared(operation))
  );
}
