import type { Question } from "../../model/report.js";
import { marksOf } from "../../report/questions.js";
import { exhibitLines } from "../../report/text/exhibit.js";
import { accountLines, codeLines, fixLines, headlineLines } from "../../report/text/finding.js";
import { indent, paragraphs, wrap } from "../../report/text/layout.js";
import { optionLines } from "../../report/text/question.js";
import type { Style } from "../../report/text/style.js";
import { type Choice, type OpenItem, recommendedKey } from "./items.js";

/** The worst in full, and a line for each of the others. */
function stakeParts({ atStake: [worst, ...others] = [] }: Question, style: Style, width: number): string[][] {
  if (!worst) return [];
  const headlines = others.flatMap((finding) => headlineLines(finding, style, "at stake", width));
  return [accountLines(worst, style, "at stake", width), headlines];
}

function questionPart({ question, finding }: OpenItem, style: Style, width: number): string[] {
  if (!question) return [];
  const place = finding ? [] : wrap(`${question.file}:${question.line}`, "", width).map(style.dim);
  return paragraphs([
    [...wrap(question.text, "", width).map(style.bold), ...place],
    indent(codeLines(question.reading ?? "", style, width - 2, Infinity)),
    ...stakeParts(question, style, width),
    question.exhibit ? indent(exhibitLines(question.exhibit, style, width - 2)) : [],
  ]);
}

function advicePart({ finding }: OpenItem, style: Style, width: number): string[] {
  const [advice] = finding?.fixes ?? [];
  return advice && !advice.verified ? fixLines(advice, style, width) : [];
}

/** All that is needed to decide an item: what is wrong or unknown, the evidence, and each choice with its cost. */
export function evidenceLines(item: OpenItem, choices: readonly Choice[], style: Style, width: number): string[] {
  const recommended = recommendedKey(item, choices);
  const marks = marksOf(choices);
  const choiceLines = (choice: Choice, index: number): string[] => [
    ...optionLines(choice, recommended, style, width, marks[index]),
    ...indent(codeLines(item.question?.reading ? "" : choice.code, style, width - 5), "     "),
  ];
  return paragraphs([
    item.finding ? accountLines(item.finding, style, undefined, width) : [],
    advicePart(item, style, width),
    questionPart(item, style, width),
    choices.flatMap(choiceLines),
  ]);
}
