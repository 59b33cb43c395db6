import type { Finding, Option } from "../../model/report.js";
import { type Asked, type Depth, leadsOf, marksOf, needsOptions, remedyOf, stakeText } from "../questions.js";
import { tally } from "../wording.js";
import { changeLines, codeLines, severityPaint, storyLines } from "./finding.js";
import { indent, paragraphs, withPlace, wrap } from "./layout.js";
import type { Style } from "./style.js";

/** One option with its trade-off. `recommended` is the key of the one to prefer. */
export function optionLines(
  { key, label, tradeOff }: Option,
  recommended: string | undefined,
  style: Style,
  width: number,
  mark = `${key})`,
): string[] {
  const isBest = key === recommended;
  return [
    ...wrap(isBest ? `${label} (recommended)` : label, `${mark} `, width).map(isBest ? style.green : String),
    ...(tradeOff ? wrap(tradeOff, " ".repeat(mark.length + 1), width).map(style.dim) : []),
  ];
}

function choiceLines(
  { question: { options, recommended } }: Asked,
  depth: Depth,
  style: Style,
  width: number,
): string[] {
  const marks = marksOf(options);
  return options.flatMap((option, index) =>
    optionLines(
      depth === "whole" ? option : { ...option, tradeOff: undefined },
      recommended,
      style,
      width,
      marks[index],
    ),
  );
}

function consequenceLines(lead: string, flaw: Finding, style: Style, width: number): string[] {
  return wrap(
    stakeText(flaw),
    `${style.bold(severityPaint(flaw.severity, style)(`${lead} (${flaw.severity}):`))} `,
    width,
    "",
  );
}

/** What happens if the answer is no, and what yes means. The blocks are to be set apart. */
function stakeBlocks(asked: Asked, depth: Depth, style: Style, width: number): string[][] {
  const [worst, ...others] = asked.stakes;
  if (!worst) return [];
  const yes = remedyOf(asked);
  const consequence = consequenceLines(leadsOf(asked).no, worst, style, width);
  const more = others.length ? wrap(`Also at stake: ${tally(others)}.`, "", width) : [];
  if (depth === "brief") return [[...consequence, ...more]];
  const steps = yes ? changeLines(yes, style, width, leadsOf(asked).yes) : [];
  const told = [consequence, storyLines(worst, style, width)];
  if (depth === "told") return [...told, [...steps, ...more]];
  const rest = others.flatMap((flaw) => [consequenceLines("Also", flaw, style, width), storyLines(flaw, style, width)]);
  return [...told, ...rest, steps];
}

interface Manner {
  /** "1. " */
  readonly lead: string;
  readonly depth: Depth;
  /** The number of an earlier question that has the same options. */
  readonly optionsAsIn?: number;
}

/** The question, why it matters, and the ways to answer it. */
export function questionLines(
  asked: Asked,
  { lead, depth, optionsAsIn }: Manner,
  style: Style,
  width: number,
): string[] {
  const { question, ask, why } = asked;
  const room = width - lead.length;
  const blocks = stakeBlocks(asked, depth, style, room);
  const choices = optionsAsIn ? [`The options are those of ${optionsAsIn}.`] : choiceLines(asked, depth, style, room);
  const id = wrap(question.id, "Id: ", room, "").map(style.dim);
  const body = [
    ...(why ? wrap(why, "", room) : []),
    ...paragraphs(blocks),
    ...indent(codeLines(question.reading ?? "", style, room - 2, Infinity)),
    ...(needsOptions(asked) || depth === "whole" ? choices : []),
    ...withPlace(id, question.file, question.line, style.dim, room),
  ];
  return [...wrap(ask, lead, width).map(style.bold), ...indent(body, " ".repeat(lead.length))];
}

/** Numbered questions. Short of `isWhole`, only the first is told, and options that repeat are given once. */
export function questionBlocks(questions: readonly Asked[], isWhole: boolean, style: Style, width: number): string[][] {
  const offers = questions.map((asked) =>
    needsOptions(asked) ? asked.question.options.map(({ label }) => label).join() : "",
  );
  return questions.map((asked, index) => {
    const lead = `${index + 1}. `;
    if (isWhole) return questionLines(asked, { lead, depth: "whole" }, style, width);
    const first = offers.indexOf(offers[index] ?? "");
    const optionsAsIn = first < index ? first + 1 : undefined;
    return questionLines(asked, { lead, depth: index === 0 ? "told" : "brief", optionsAsIn }, style, width);
  });
}
