import type { Finding, Fix, Question, Story } from "../../model/report.js";
import { settingOf, storyOf } from "../story.js";
import { fixStatus } from "../wording.js";
import { blocks, bullets, folded } from "./blocks.js";
import { code, fenced, text } from "./escape.js";
import { sequenceDiagram } from "./sequence.js";

/** Writes a place in a file, as a link where there is somewhere to link to. */
export type Locate = (place: { readonly file: string; readonly line: number }) => string;

export const plainPlace: Locate = ({ file, line }) => text(`${file}:${line}`);

export function headline(finding: Finding, locate: Locate, tag?: string): string {
  const tags = [...(finding.confidence === "suspected" ? ["suspected"] : []), ...(tag ? [tag] : [])];
  const level = `**${finding.severity}**${tags.length ? ` (${tags.join(", ")})` : ""}`;
  return `${level} ${finding.rule} in ${code(finding.subject)}, ${locate(finding)}`;
}

export function account({ message, readings }: Finding): string {
  return blocks([text(message), bullets(readings)]);
}

function storyBlock(story: Story): string {
  return blocks([bullets(settingOf(story)), fenced(sequenceDiagram(story), "mermaid")]);
}

/** Empty for a finding that came from no run. */
export function foldedTimeline(finding: Finding): string {
  const story = storyOf(finding);
  return story ? folded("Timeline", storyBlock(story)) : "";
}

function fixBlock(fix: Fix, index: number): string {
  return blocks([
    `**${index ? "Or" : "Fix"}** (${fixStatus(fix)}): ${text(fix.title)}`,
    fix.code && fenced(fix.code, /^\s*(ALTER|CREATE|SELECT|UPDATE|INSERT|DELETE)\b/.test(fix.code) ? "sql" : "text"),
    fix.tradeOff && `Trade-off: ${text(fix.tradeOff)}`,
  ]);
}

/** The fixes, the test that would prove one, and the id to accept the finding by. */
export function remedy({ fixes, test, id }: Finding): string {
  return blocks([...fixes.map(fixBlock), test && `Test: ${text(test)}`, `Id: ${code(id)}`]);
}

export function questionItem(question: Question, locate: Locate): string {
  const options = question.options.map(({ key, label, tradeOff }) => {
    const choice = key === question.recommended ? `**${text(key)}** (recommended)` : `**${text(key)}**`;
    return `  - ${choice}: ${text(label)}${tradeOff ? `<br>${text(tradeOff)}` : ""}`;
  });
  const reading = question.reading
    ? fenced(question.reading)
        .split("\n")
        .map((line) => `  ${line}`)
    : [];
  return [`- [ ] ${text(question.text)} (${locate(question)}, ${code(question.id)})`, ...reading, ...options].join(
    "\n",
  );
}
