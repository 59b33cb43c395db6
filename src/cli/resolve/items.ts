import { unique } from "../../model/collections.js";
import { type Design, named } from "../../model/design.js";
import type { Finding, Option, Question, Report } from "../../model/report.js";
import { describeEdit } from "../../write/describe.js";
import type { Decision } from "../../write/rewrite/index.js";
import { printSteps } from "../../write/steps.js";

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
export interface Item {
  readonly id: string;
  readonly finding?: Finding;
  readonly question?: Question;
  /** The steps that prose was read as, when the question is whether that reading is right. */
  readonly reading?: string;
}

export function decisionOf(question: Question, { key, label, edit }: Option): Decision {
  return edit ? { kind: "edit", edit } : { kind: "answer", question: question.id, key, label };
}

/** The operation whose reading a question asks about. */
function operationAskedAbout(question: Question, design: Design): string | undefined {
  if (!question.id.startsWith("reading:")) return undefined;
  const name = question.options.find(({ edit }) => edit)?.edit?.operations?.[0]?.name;
  return name !== undefined && named(design.operations, name) ? name : undefined;
}

/** The most serious first. A reading comes before the findings that rest on it. */
export function itemsOf({ findings, questions }: Report, design: Design): Item[] {
  const own = new Map(questions.map((question) => [question.finding, question]));
  const readings = new Map<string, Item>();
  const others = questions.map((question): Item => {
    const name = operationAskedAbout(question, design);
    if (name === undefined) return { id: question.id, question };
    const steps = named(design.operations, name)?.steps ?? [];
    const item = { id: question.id, question, reading: printSteps(steps, design.database) };
    readings.set(name, item);
    return item;
  });
  const flaws = findings.flatMap((finding): Item[] => {
    const reading = readings.get(finding.subject);
    return [...(reading ? [reading] : []), { id: finding.id, finding, question: own.get(finding.id) }];
  });
  const asked = new Set(flaws.map(({ question }) => question));
  return unique([...flaws, ...others.filter(({ question }) => !asked.has(question))]);
}

/** A question's letters have fixed meanings, so beside them the verified fixes that they lack are numbered. */
export function choicesOf({ finding, question }: Item, design: Design): Choice[] {
  const answers = (question?.options ?? []).flatMap((option): Choice[] => {
    const code = option.edit ? describeEdit(design, option.edit) : "";
    return question ? [{ ...option, code, decision: decisionOf(question, option) }] : [];
  });
  const fixes = (finding?.fixes ?? [])
    .flatMap(({ title, code, tradeOff, verified, edit }) =>
      verified && edit && !answers.some((answer) => answer.code.includes(code))
        ? [{ label: title, code, tradeOff, decision: { kind: "edit", edit } as const }]
        : [],
    )
    .map((fix, index) => ({
      ...fix,
      key: question ? String(index + 1) : String.fromCharCode("A".charCodeAt(0) + index),
    }));
  return [...answers, ...fixes];
}

export function recommendedKey({ question }: Item, choices: readonly Choice[]): string | undefined {
  return question?.recommended ?? choices[0]?.key;
}
