import type { Guide, Rule } from "../checks/rule.js";
import { CATALOGUE } from "../checks/rules.js";
import { groupBy } from "../model/collections.js";
import { indent, paragraphs, wrap } from "./text/layout.js";
import type { Style } from "./text/style.js";

const CHAPTERS = [...groupBy(CATALOGUE, ({ check }) => check)];

type Side = "flawed" | "mended";

function diffOf({ example }: Guide): string[] {
  return example.replace(/^\n/, "").split("\n");
}

export function exampleOf(guide: Guide, side: Side): string {
  const lines = diffOf(guide).filter((line) => !line.startsWith(side === "flawed" ? "+" : "-"));
  return lines.map((line) => `${line.slice(1)}\n`).join("");
}

function exampleLines(guide: Guide, side: Side, paint: (text: string) => string): string[] {
  const shared = new Set(diffOf(guide).flatMap((line) => (line.startsWith(" ") ? [line.slice(1)] : [])));
  const lines = exampleOf(guide, side).trimEnd().split("\n");
  return indent(lines.map((line) => (shared.has(line) ? line : paint(line))));
}

/** Why a finding of this rule matters, and where its examples are. */
export function ruleSummaryLines({ id, guide }: Rule, style: Style): string[] {
  return [
    ...wrap(guide.what, style.bold("What  ")),
    ...wrap(guide.why, style.bold("Why   ")),
    ...wrap(guide.mend, style.bold("Mend  ")),
    `For a flawed and a mended example: ${style.cyan(`logic-audit explain ${id}`)}`,
  ];
}

/** One rule, for a terminal. */
export function ruleLines({ id, check, guide }: Rule, style: Style): string[] {
  return paragraphs([
    [style.bold(id), ...wrap(`Check: ${check}. Level: ${guide.level}.`)],
    wrap(guide.what, style.bold("What  ")),
    wrap(guide.why, style.bold("Why   ")),
    wrap(guide.mend, style.bold("Mend  ")),
    [style.bold("Flawed"), ...exampleLines(guide, "flawed", style.red)],
    [style.bold("Mended"), ...exampleLines(guide, "mended", style.green)],
  ]);
}

/** Every rule's id, by check. */
export function indexLines(style: Style): string[] {
  const chapters = CHAPTERS.map(([check, rules]) => [
    style.bold(check),
    ...wrap(rules.map(({ id }) => id).join(", "), "  "),
  ]);
  return paragraphs([...chapters, ["Read about one with: logic-audit explain RULE"]]);
}
