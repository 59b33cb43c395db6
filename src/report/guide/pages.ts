import { RULES_OF_CHECK, type RuleId } from "../../model/rules.js";
import { blocks } from "../markdown/blocks.js";
import { indent, paragraphs, wrap } from "../text/layout.js";
import type { Style } from "../text/style.js";
import { diffOf, type Entry, exampleOf } from "./entry.js";
import { GUIDE } from "./index.js";

const CHAPTERS: readonly (readonly [string, readonly RuleId[]])[] = Object.entries(RULES_OF_CHECK);

function exampleLines(entry: Entry, side: "flawed" | "mended", paint: (text: string) => string): string[] {
  const shared = new Set(diffOf(entry).flatMap((line) => (line.startsWith(" ") ? [line.slice(1)] : [])));
  const lines = exampleOf(entry, side).trimEnd().split("\n");
  return indent(lines.map((line) => (shared.has(line) ? line : paint(line))));
}

/** One rule, for a terminal. */
export function ruleLines(rule: RuleId, style: Style): string[] {
  const entry = GUIDE[rule];
  const check = CHAPTERS.find(([, rules]) => rules.includes(rule))?.[0];
  return paragraphs([
    [style.bold(rule), ...wrap(`Check: ${check}. Level: ${entry.level}.`)],
    wrap(entry.what, style.bold("What  ")),
    wrap(entry.why, style.bold("Why   ")),
    wrap(entry.mend, style.bold("Mend  ")),
    [style.bold("Flawed"), ...exampleLines(entry, "flawed", style.red)],
    [style.bold("Mended"), ...exampleLines(entry, "mended", style.green)],
  ]);
}

/** Every rule's id, by check. */
export function indexLines(style: Style): string[] {
  const chapters = CHAPTERS.map(([check, rules]) => [style.bold(check), ...wrap(rules.join(", "), "  ")]);
  return paragraphs([...chapters, ["Read about one with: logic-audit explain RULE"]]);
}

function section(rule: RuleId): string {
  const entry = GUIDE[rule];
  const facts = [`Level: ${entry.level}`, `What: ${entry.what}`, `Why: ${entry.why}`, `Mend: ${entry.mend}`];
  return blocks([
    `### ${rule}`,
    facts.map((fact) => `- ${fact.replace(/^\w+:/, "**$&**")}`).join("\n"),
    ["```diff", ...diffOf(entry), "```"].join("\n"),
  ]);
}

/** The whole of docs/rules.md. */
export function manualPage(): string {
  const contents = CHAPTERS.map(([check, rules]) => [check, rules.map((rule) => `[${rule}](#${rule})`).join(", ")]);
  return `${blocks([
    "<!-- Generated from src/report/guide/. Update it with: npx vitest run test/report/guide.test.ts -u -->",
    "# Rules",
    "`logic-audit explain RULE` prints any of these. Each example is a whole design: with its `-` lines it has the flaw,\nand with its `+` lines it does not.",
    ["| check | rules |", "| --- | --- |", ...contents.map((cells) => `| ${cells.join(" | ")} |`)].join("\n"),
    ...CHAPTERS.flatMap(([check, rules]) => [`## ${check}`, ...rules.map(section)]),
  ])}\n`;
}
