import type { Survey } from "../checks/check.js";
import type { Violation } from "../checks/rule.js";
import { observe } from "../explore/behaviour.js";
import { KeptStarts } from "../explore/reuse/kept-starts.js";
import { KeptWork } from "../explore/reuse/kept-work.js";
import { Notebook } from "../explore/reuse/known-races.js";
import type { Archive } from "../explore/reuse/race-archive.js";
import type { Budget } from "../explore/search/budget.js";
import { hasVersions, Rations } from "../explore/version-budgets.js";
import type { Inquiry } from "../fixes/flaw.js";
import type { Design } from "../model/design.js";
import type { CheckName } from "../model/report.js";
import { withNamesQuoted } from "../model/wording.js";
import { bySeverity, contextOf, type Examination, type Explored, examine, flawId } from "./examine.js";

/** One version of a design, run and judged. */
export interface Inspection extends Explored {
  readonly examination: Examination;
  /** The most serious first. */
  readonly flaws: readonly Violation[];
  /** Of its flaws, and of those that another one covers. */
  readonly ids: ReadonlySet<string>;
}

/** `stated` is given for a version that only supposes other answers to what that design leaves open. */
export type Inspect = (design: Design, stated?: Design) => Inspection;

/** An operation that is named by a phrase would run into the sentence around it. */
function quoted(text: string, { operations }: Design): string {
  return withNamesQuoted(
    text,
    operations.map(({ name }) => name),
  );
}

function quotedIn(inquiry: Inquiry, design: Design): Inquiry {
  return { ...inquiry, text: quoted(inquiry.text, design), why: inquiry.why && quoted(inquiry.why, design) };
}

/** The flaws as a report gives them, the most serious first. */
export function worded(flaws: readonly Violation[], design: Design): Violation[] {
  return flaws
    .map((flaw) => ({
      ...flaw,
      message: quoted(flaw.message, design),
      test: quoted(flaw.test, design),
      question: flaw.question && quotedIn(flaw.question, design),
    }))
    .sort((a, b) => bySeverity(a, b) || a.span.line - b.span.line);
}

/** All the inspections share one clock, and none searches a race again that another has. The versions of `whole` share a budget too. */
export function inspector(budget: Budget, requests: number | undefined, archive?: Archive, whole?: Design): Inspect {
  const notebook = new Notebook(archive);
  const rations = whole && hasVersions(whole) ? new Rations(budget, whole) : undefined;
  const starts = rations && new KeptStarts();
  const lastStarts = starts ? undefined : archive?.lastStarts;
  const kept = new KeptWork(rations && new Map(), archive?.shelf);
  return (design, stated) => {
    const ration = rations?.next(stated !== undefined, starts?.firstCost);
    const behaviour = observe(design, budget, requests, { notebook, stated, starts, lastStarts, kept, ration });
    const examination = examine({ design, behaviour });
    const flaws = worded(
      examination.checks.flatMap((check) => check.flaws),
      design,
    );
    return { design, behaviour, examination, flaws, ids: new Set([...flaws.map(flawId), ...examination.covered]) };
  };
}

export function surveysOf(inspection: Inspection): { name: CheckName; survey: Survey }[] {
  return inspection.examination.checks.map(({ check, flaws }) => {
    const survey = check.survey(contextOf(inspection), flaws);
    const questions = survey.questions?.map((each) => quotedIn(each, inspection.design));
    return { name: check.name, survey: { ...survey, questions } };
  });
}
