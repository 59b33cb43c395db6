/** An operation that takes its locks in the wrong order deadlocks with each of its rivals. That is reported once. */
import { listedNames } from "../analysis/wording.js";
import { racersOf } from "../fixes/flaw.js";
import { groupsOf } from "../model/collections.js";
import type { Operation } from "../model/design.js";
import { withNamesQuoted } from "../model/wording.js";
import { bySeverity } from "./examine.js";
import type { ReportedFlaw } from "./shared-steps.js";

const racersIn = ({ flaw }: ReportedFlaw): Operation[] => racersOf(flaw.site);
const isMended = ({ finding }: ReportedFlaw): number => Number(finding.fixes.some(({ verified }) => verified));

/** The operation that has a part in most of these deadlocks, with those. */
function oddOneOut<Each extends ReportedFlaw>(deadlocks: readonly Each[]): [Operation, Each[]] | undefined {
  return deadlocks
    .flatMap(racersIn)
    .map((one): [Operation, Each[]] => [one, deadlocks.filter((each) => racersIn(each).includes(one))])
    .sort(([, a], [, b]) => b.length - a.length)[0];
}

/** One finding for each of the few operations whose mending would end all these deadlocks. */
function byCulprit<Each extends ReportedFlaw>(deadlocks: readonly Each[]): [Each, Each][] {
  const [culprit, own = []] = oddOneOut(deadlocks) ?? [];
  const [first, ...others] = own.toSorted((a, b) => bySeverity(a.finding, b.finding) || isMended(b) - isMended(a));
  if (!culprit || !first || others.length === 0) return deadlocks.map((each) => [each, each]);
  const rivals = others.flatMap(racersIn).filter((each) => each !== culprit);
  const more = withNamesQuoted(
    `In the same way, ${culprit.name} deadlocks with ${listedNames(rivals)}.`,
    [culprit, ...rivals].map(({ name }) => name),
  );
  const merged = { ...first, finding: { ...first.finding, message: `${first.finding.message} ${more}` } };
  return [[first, merged], ...byCulprit(deadlocks.filter((each) => !own.includes(each)))];
}

/** Accepted findings are to be taken out first, so that each of their ids keeps its meaning. */
export function onceForEachLockOrder<Each extends ReportedFlaw>(all: readonly Each[]): Each[] {
  const deadlocks = all.filter((each) => each.flaw.site.locks !== undefined && racersIn(each).length > 1);
  const kept = new Map(groupsOf(deadlocks, ({ flaw }) => `${flaw.site.locks?.toSorted()}`).flatMap(byCulprit));
  return all.flatMap((each) => (deadlocks.includes(each) ? (kept.get(each) ?? []) : each));
}
