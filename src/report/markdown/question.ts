import type { Finding } from "../../model/report.js";
import {
  type Asked,
  type Depth,
  leadsOf,
  marksOf,
  NO_LETTER,
  needsOptions,
  remedyOf,
  stakeText,
} from "../questions.js";
import { tally } from "../wording.js";
import { blocks, folded, nested } from "./blocks.js";
import { code, fenced, text } from "./escape.js";
import { changeBlock, foldedTimeline, type Locate, timelineBlock } from "./finding.js";

function optionList({ question: { options, recommended } }: Asked): string {
  const marks = marksOf(options);
  const items = options.map(({ key, label, tradeOff }, index) => {
    const letter = marks[index] === NO_LETTER ? "" : `**${text(key)}**: `;
    return `- ${letter}${text(label)}${key === recommended ? " (recommended)" : ""}${tradeOff ? `<br>${text(tradeOff)}` : ""}`;
  });
  return items.join("\n");
}

function consequence(lead: string, flaw: Finding): string {
  return `**${lead} (${flaw.severity}):** ${text(stakeText(flaw))}`;
}

/** What follows the question's own line, for one that has flaws at stake. */
function stakeBlocks(asked: Asked, worst: Finding, depth: Depth, answers: string): string[] {
  const yes = remedyOf(asked);
  const others = asked.stakes.slice(1);
  const means = yes ? `${leadsOf(asked).yes}: ${yes.title}` : "How to answer";
  const steps = yes ? changeBlock(yes) : "";
  if (depth === "whole") {
    const rest = others.flatMap((flaw) => [consequence("Also", flaw), foldedTimeline(flaw)]);
    return [foldedTimeline(worst), ...rest, text(means), steps, answers];
  }
  const more = others.length ? `Also at stake: ${tally(others)}.` : "";
  if (depth === "told") return [foldedTimeline(worst), folded(means, blocks([steps, more, answers]))];
  return [folded("Timeline, and what yes means", blocks([timelineBlock(worst), text(means), steps, more, answers]))];
}

/** A box to tick: the question and why it matters, with the ways to answer it folded unless it is `whole`. */
export function questionItem(asked: Asked, locate: Locate, depth: Depth): string {
  const { question, ask, why, stakes } = asked;
  const [worst] = stakes;
  const reason = worst ? consequence(leadsOf(asked).no, worst) : text(why);
  const line = `- [ ] **${text(ask)}** (${locate(question)})${reason && `<br>${reason}`}`;
  const answers = blocks([
    question.reading && fenced(question.reading),
    (needsOptions(asked) || depth === "whole") && optionList(asked),
    `Id: ${code(question.id)}`,
  ]);
  if (worst) return blocks([line, nested(blocks(stakeBlocks(asked, worst, depth, answers)))]);
  return blocks([line, nested(depth === "whole" ? answers : folded("Options", answers))]);
}
