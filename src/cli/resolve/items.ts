import { unique } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { Edit } from "../../model/edit.js";
import type { Finding, Option, Question, Report } from "../../model/report.js";
import { describeEdit } from "../../write/describe.js";
import type { Decision } from "../../write/rewrite/index.js";

/** One way to settle an item. */
export interface Choice {
  readonly key: string;
  readonly label: string;
  readonly tradeOff?: string;
  /** What it changes; empty for an answer that is only stored. */
  readonly code: string;
  readonly decision: Decision;
}

/** Something to decide: a finding, a question, or a finding together with the question that it raises. */
export interface OpenItem {
  readonly id: string;
  readonly finding?: Finding;
  readonly question?: Question;
}

export function decisionOf({ id, file, line }: Question, option: Option): Decision {
  const { key, label, edit, settles, confirms, sentence = `${label.replace(/\.$/, "")}.` } = option;
  const note = { sentence, file, line };
  if (confirms) return { kind: "confirm", parts: confirms };
  if (settles) return { kind: "settle", answers: settles, note };
  return edit ? { kind: "edit", edit, note } : { kind: "answer", question: id, key, label };
}

export function decisionToFix({ file, line }: Finding, title: string, edit: Edit): Decision {
  return { kind: "edit", edit, note: { sentence: `${title.replace(/\.$/, "")}.`, file, line } };
}

/** The operation whose reading a question asks about. */
function operationAskedAbout({ reading, options, confirms }: Question): string | undefined {
  if (confirms) return confirms.operation;
  return reading === undefined ? undefined : options.find(({ edit }) => edit)?.edit?.operations?.[0]?.name;
}

/** The most serious first. A reading comes before the findings that rest on it. */
export function itemsOf({ findings, questions }: Report): OpenItem[] {
  const own = new Map(questions.map((question) => [question.finding, question]));
  const others = questions.map((question) => ({ id: question.id, question }));
  const readings = new Map(others.map((item) => [operationAskedAbout(item.question), item]));
  const flaws = findings.flatMap((finding): OpenItem[] => {
    const reading = readings.get(finding.subject);
    return [...(reading ? [reading] : []), { id: finding.id, finding, question: own.get(finding.id) }];
  });
  const asked = new Set(flaws.map(({ question }) => question));
  return unique([...flaws, ...others.filter(({ question }) => !asked.has(question))]);
}

/** A question's letters have fixed meanings, so beside them the verified fixes that they lack are numbered. */
export function choicesOf({ finding, question }: OpenItem, design: Design): Choice[] {
  const answers = (question?.options ?? []).flatMap((option, index): Choice[] => {
    const isYes = option.settles && [...option.settles.values()].includes(true);
    const meaning = (isYes && question?.atStake?.[0]?.fixes[index]?.code) || "";
    const code = option.edit ? describeEdit(design, option.edit) : meaning;
    return question ? [{ ...option, code, decision: decisionOf(question, option) }] : [];
  });
  const fixes = (finding?.fixes ?? [])
    .flatMap(({ title, code, tradeOff, verified, edit }) =>
      finding && verified && edit && !answers.some((answer) => answer.code.includes(code))
        ? [{ label: title, code, tradeOff, decision: decisionToFix(finding, title, edit) }]
        : [],
    )
    .map((fix, index) => ({
      ...fix,
      key: question ? String(index + 1) : String.fromCharCode("A".charCodeAt(0) + index),
    }));
  return [...answers, ...fixes];
}

export function recommendedKey({ question }: OpenItem, choices: readonly Choice[]): string | undefined {
  return question?.recommended ?? choices[0]?.key;
}
