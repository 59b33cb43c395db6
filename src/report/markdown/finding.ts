import type { Finding, Fix, Story } from "../../model/report.js";
import { evidenceOf } from "../../model/scan.js";
import { settingOf, storyOf } from "../story.js";
import { fixStatus } from "../wording.js";
import { blocks, bullets, folded } from "./blocks.js";
import { code, fenced, text } from "./escape.js";
import { sequenceDiagram } from "./sequence.js";

/** Writes a place in a file, as a link where there is somewhere to link to. */
export type Locate = (place: { readonly file: string; readonly line: number }) => string;

export const plainPlace: Locate = ({ file, line }) => text(`${file}:${line}`);

/** In lines. */
const LONGEST_OPEN_FIX = 9;

function levelOf({ severity, confidence }: Finding, tag?: string): string {
  const tags = [...(confidence === "suspected" ? ["suspected"] : []), ...(tag ? [tag] : [])];
  return `**${severity}**${tags.length ? ` (${tags.join(", ")})` : ""}`;
}

export function headline(finding: Finding, locate: Locate, tag?: string): string {
  return `${levelOf(finding, tag)} ${finding.rule} in ${code(finding.subject)}, ${locate(finding)}`;
}

function evidenceBlock(finding: Finding, locate: Locate): string {
  return evidenceOf(finding)
    .map((each) => `- ${locate(each)}, ${text(each.text)}: ${code(each.code)}`)
    .join("\n");
}

export function account(finding: Finding): string {
  return blocks([text(finding.message), evidenceBlock(finding, plainPlace), bullets(finding.readings)]);
}

function storyBlock(story: Story): string {
  return blocks([bullets(settingOf(story)), fenced(sequenceDiagram(story), "mermaid")]);
}

/** Empty for a finding that came from no run. */
export function timelineBlock(finding: Finding): string {
  const story = storyOf(finding);
  return story ? storyBlock(story) : "";
}

export function foldedTimeline(finding: Finding): string {
  return folded("Timeline", timelineBlock(finding));
}

/** Empty for a fix that has no code. */
export function changeBlock({ code, diff }: Fix): string {
  if (diff) return fenced(diff, "diff");
  return code && fenced(code, /^\s*(ALTER|CREATE|SELECT|UPDATE|INSERT|DELETE)\b/.test(code) ? "sql" : "text");
}

function tradeOffLine({ tradeOff }: Fix): string {
  return tradeOff && `Trade-off: ${text(tradeOff)}`;
}

function fixBlock(fix: Fix, index: number): string {
  return blocks([
    `**${index ? "Or" : "Fix"}** (${fixStatus(fix)}): ${text(fix.title)}`,
    changeBlock(fix),
    tradeOffLine(fix),
  ]);
}

/** The fixes, the test that would prove one, and the id to accept the finding by. */
export function remedy({ fixes, test, id }: Finding): string {
  return blocks([...fixes.map(fixBlock), test && `Test: ${text(test)}`, `Id: ${code(id)}`]);
}

/** What follows a told finding's headline: its consequence, its timeline and one fix. A short fix `mayOpen`. */
export function toldBody(finding: Finding, mayOpen: boolean, locate = plainPlace): string {
  const { message, readings, id, fixes } = finding;
  const [fix] = fixes;
  const evidence = folded(
    storyOf(finding) ? "Timeline" : "What this rests on",
    blocks([timelineBlock(finding), bullets(readings)]),
  );
  const idLine = `Id: ${code(id)}`;
  if (!fix) return blocks([text(message), evidence, idLine]);
  const shown =
    mayOpen && changeBlock(fix).split("\n").length <= LONGEST_OPEN_FIX
      ? blocks([fixBlock(fix, 0), idLine])
      : folded(`Fix (${fixStatus(fix)}): ${fix.title}`, blocks([changeBlock(fix), tradeOffLine(fix), idLine]));
  return blocks([text(message), evidenceBlock(finding, locate), evidence, shown]);
}

/** A finding in one line, with the id that opens it. */
export function listedItem(finding: Finding, locate: Locate, tag?: string): string {
  return `- ${levelOf(finding, tag)} ${code(finding.id)}, ${locate(finding)}: ${text(finding.message)}`;
}
