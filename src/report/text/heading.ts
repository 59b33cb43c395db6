import type { NextStep } from "../opening.js";
import { printable } from "../printable.js";
import { indent, paragraphs, WIDTH, widthOf, wrap } from "./layout.js";
import type { Paint, Style } from "./style.js";

/** A title and a rule to the right edge, which opens a part of a report. */
export function ruleLine(title: string, style: Style): string {
  return `${style.bold(title)} ${style.dim("─".repeat(Math.max(0, WIDTH - widthOf(title) - 1)))}`;
}

/** Blocks under a rule. Nothing where they are all empty. */
export function part(title: string, blocks: readonly (readonly string[])[], style: Style): string[] {
  const lines = paragraphs(blocks);
  return lines.length ? [ruleLine(title, style), ...lines] : [];
}

/** A title over indented lines, which must be two columns narrower than the page. Nothing where there are none. */
export function section(title: string, lines: readonly string[], style: Style): string[] {
  return lines.length ? [style.bold(title), ...indent(lines)] : [];
}

/** Green for what passed, red for what failed, and yellow for anything that is still open. */
export function statusPaint(status: string, style: Style): Paint {
  if (status === "pass" || status === "consistent") return style.green;
  if (status === "unsafe" || status === "issues") return style.red;
  return status === "n/a" ? style.dim : style.yellow;
}

export function verdictLines(verdict: string, advice: string, style: Style): string[] {
  return wrap(advice, `${style.bold(`Verdict: ${statusPaint(verdict, style)(verdict)}.`)} `, WIDTH, "  ");
}

/** "To apply a fix: logic-audit resolve design.md". The command has a line of its own where both do not fit on one. */
export function stepLines({ purpose, command }: NextStep, style: Style): string[] {
  const lead = `${purpose}: `;
  const own = wrap(command, "  ", WIDTH).map(style.cyan);
  const fits = widthOf(lead) + widthOf(command) <= WIDTH;
  return fits ? [lead + style.cyan(printable(command))] : [...wrap(lead), ...own];
}
