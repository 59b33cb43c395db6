/** What a report shows before anyone asks for more. Every format chooses alike. */

import { unique, uniqueBy } from "../model/collections.js";
import { isAtLeast } from "../model/design.js";
import type { Exhibit } from "../model/exhibit.js";
import type { Finding, Report } from "../model/report.js";
import { surveyOf } from "../model/scan.js";
import { capitalised, conjoined } from "../model/wording.js";
import type { Standing } from "./baseline.js";
import { isEmpty, showsFlaw } from "./exhibits.js";
import type { Reported } from "./run.js";

/** How many findings a format has room to tell, in its own unit. */
interface Room {
  readonly total: number;
  sizeOf(entry: Reported): number;
}

/** Each list has the most serious first. */
interface Digest {
  /** With consequence, timeline and fix. */
  readonly told: readonly Reported[];
  /** With a line each. */
  readonly listed: readonly Reported[];
}

export function standingIn({ finding, report }: Reported): Standing | undefined {
  return report.baseline?.standing.get(finding.id);
}

export function isSerious({ severity }: Pick<Finding, "severity">): boolean {
  return isAtLeast(severity, "high");
}

/** Room for so many findings, whatever their length. */
export function roomFor(total: number): Room {
  return { total, sizeOf: () => 1 };
}

/** A rule's second finding teaches less than another rule's first. */
function byWorth(entries: readonly Reported[]): Reported[] {
  return unique([...uniqueBy(entries, ({ finding }) => finding.rule), ...entries]);
}

/** A finding in code is nothing without its evidence. */
function isWorthTelling({ finding, report }: Reported): boolean {
  return isSerious(finding) || (finding.severity === "med" && surveyOf(report) !== undefined);
}

/** Tells the serious findings while there is room, and always the worst one unless it is low. `entries` are sorted. */
export function digestOf(entries: readonly Reported[], { total, sizeOf }: Room): Digest {
  const [worst, ...others] = byWorth(entries.filter((entry) => standingIn(entry) !== "known"));
  if (!worst || worst.finding.severity === "low") return { told: [], listed: entries };
  const told = new Set([worst]);
  let left = total - sizeOf(worst);
  for (const entry of others.filter(isWorthTelling)) {
    left -= sizeOf(entry);
    if (left < 0) break;
    told.add(entry);
  }
  return { told: entries.filter((entry) => told.has(entry)), listed: entries.filter((entry) => !told.has(entry)) };
}

/** Every lifecycle, and each deletion tree that shows a flaw or that a finding asks about. Of code, what has no bound. */
export function keyExhibits(report: Report): Exhibit[] {
  const { checks, findings, questions } = report;
  if (surveyOf(report))
    return checks.flatMap(({ name, exhibits }) =>
      name === "retained-state" ? exhibits.slice(0, 1).filter((table) => !isEmpty(table)) : [],
    );
  const askedAbout = new Set(questions.map(({ finding }) => finding));
  return checks.flatMap(({ name, exhibits }) => {
    const own = findings.filter(({ check, id }) => check === name && askedAbout.has(id));
    const subjects = new Set(own.map(({ subject }) => subject));
    return exhibits.filter(
      (exhibit) =>
        exhibit.kind === "matrix" || (exhibit.kind === "tree" && (showsFlaw(exhibit) || subjects.has(exhibit.entity))),
    );
  });
}

/** "Lifecycles and deletions". */
export function exhibitsTitle(exhibits: readonly Exhibit[]): string {
  if (exhibits.some(({ kind }) => kind === "table")) return "State";
  return capitalised(conjoined(unique(exhibits.map(({ kind }) => (kind === "matrix" ? "lifecycles" : "deletions")))));
}
