/** A reading has no subroutines, so a step that several flows share stands in each. Its flaw is reported once. */
import { listedNames } from "../analysis/wording.js";
import type { Violation } from "../checks/rule.js";
import { groupsOf } from "../model/collections.js";
import type { Design } from "../model/design.js";
import type { Finding } from "../model/report.js";
import { withNamesQuoted } from "../model/wording.js";
import { printStepLine } from "../write/steps.js";

export interface ReportedFlaw {
  readonly flaw: Violation;
  readonly finding: Finding;
}

function causeOf({ flaw: { rule, subject, detail, site }, finding }: ReportedFlaw, { database }: Design): string {
  const { operation, step } = site;
  if (!step || !operation?.isTranslated || subject !== operation.name) return finding.id;
  const { file, line, severity, confidence } = finding;
  return JSON.stringify([rule.id, detail, file, line, severity, confidence, printStepLine(step, database)]);
}

export function onceForSharedSteps<Each extends ReportedFlaw>(all: readonly Each[], design: Design): Each[] {
  return groupsOf(all, (each) => causeOf(each, design)).map(([first, ...others]) => {
    const alike = others.flatMap(({ flaw }) => flaw.site.operation ?? []);
    if (alike.length === 0) return first;
    const names = alike.map(({ name }) => name);
    const more = withNamesQuoted(`The same step has this flaw in ${listedNames(alike)}.`, names);
    return { ...first, finding: { ...first.finding, message: `${first.finding.message} ${more}` } };
  });
}
