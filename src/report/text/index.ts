import { unique } from "../../model/collections.js";
import { counted } from "../../model/wording.js";
import { CELL_LEGEND } from "../exhibits.js";
import { countsNote, nextSteps, noticesOf, passedNote, readNote, wantsHints } from "../opening.js";
import { type Audited, type AuditRun, nounOf, type Setting } from "../run.js";
import { advice, tally, titleOf, WHAT_TO_ADD } from "../wording.js";
import { briefBlocks, MOST_NOTICES } from "./brief.js";
import { bulletLines } from "./exhibit.js";
import { fullBlocks, noteBlocks } from "./full.js";
import { ruleLine, stepLines, verdictLines } from "./heading.js";
import { indent, paragraphs, truncate, WIDTH, wrap } from "./layout.js";
import type { Style } from "./style.js";
import { tableLines } from "./table.js";
import { GAP_LEGEND } from "./timeline.js";

const INNER = WIDTH - 2;

/** Keeps each legend only where it first stands. */
function withLegendsOnce(lines: readonly string[], style: Style): string[] {
  const legends = [GAP_LEGEND, CELL_LEGEND].map((legend) => style.dim(legend));
  const seen = new Set<string>();
  return lines.filter((line) => {
    const words = line.trimStart();
    if (!legends.includes(words)) return true;
    return !seen.has(words) && seen.add(words);
  });
}

function reportLines(report: Audited, isFull: boolean, style: Style): string[] {
  const title = [style.bold(truncate(titleOf(report), WIDTH))];
  const verdict = verdictLines(report.verdict, advice(report), style);
  const steps = nextSteps(report, isFull).flatMap((step) => stepLines(step, style));
  if (wantsHints(report)) {
    const hints = ["Add any of these:", ...indent(bulletLines(WHAT_TO_ADD, INNER))];
    return paragraphs([
      [...title, ...verdict],
      ...noteBlocks(noticesOf(report), style, isFull ? Infinity : MOST_NOTICES),
      [...hints, "Or start from a template: logic-audit init", ...steps],
    ]);
  }
  const opening = [
    ...title,
    ...verdict,
    ...[countsNote(report), readNote(report), passedNote(report)]
      .filter(Boolean)
      .flatMap((note) => wrap(note, "", WIDTH, "  ")),
  ];
  const body = paragraphs(isFull ? fullBlocks(report, style) : briefBlocks(report, style));
  return paragraphs([opening, withLegendsOnce(body, style), [...verdict, ...steps]]);
}

function overviewLines(run: AuditRun, style: Style): string[] {
  const { reports, failures } = run;
  const rows = [
    ...reports.map(({ file, verdict, findings }) => [file, verdict, tally(findings)]),
    ...unique(failures.map(({ file }) => file)).map((file) => [file, "error", "not audited"]),
  ];
  if (rows.length === 1) return [];
  if (rows.length === 0) return ["No design was found."];
  return [
    ruleLine(counted(rows.length, nounOf(run)), style),
    ...indent(tableLines(["file", "verdict", "findings"], rows, style, INNER)),
  ];
}

export function render(run: AuditRun, { style, full = false }: Setting): string {
  const divider = ["", style.dim("═".repeat(WIDTH)), ""];
  const reports = run.reports.flatMap((report, index) => [
    ...(index ? divider : []),
    ...reportLines(report, full, style),
  ]);
  return paragraphs([reports, overviewLines(run, style)]).join("\n");
}
