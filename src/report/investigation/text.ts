import type { Investigation } from "../../model/evidence/report.js";
import { bulletLines } from "../text/exhibit.js";
import { headlineLines } from "../text/finding.js";
import { ruleLine, verdictLines } from "../text/heading.js";
import { indent, padStart, paragraphs, WIDTH, wrap } from "../text/layout.js";
import type { Style } from "../text/style.js";
import { labelled, tableLines } from "../text/table.js";
import { partsOf, type ReportBlock, verdictSummary } from "./parts.js";

function blockLines(block: ReportBlock, style: Style): string[] {
  switch (block.kind) {
    case "paragraph":
      return wrap(block.text);
    case "list":
      return [...(block.label ? wrap(block.label).map(style.bold) : []), ...bulletLines(block.items)];
    case "steps":
      return block.items.flatMap((item, index) =>
        wrap(item, `${padStart(`${index + 1}`, `${block.items.length}`.length)}. `),
      );
    case "table":
      return tableLines(block.columns, block.rows, style);
    case "finding": {
      const { finding, details } = block;
      const tag = finding.confidence === "confirmed" ? finding.confidence : undefined;
      return [...headlineLines(finding, style, tag), ...wrap(finding.message), ...indent(labelled(details, WIDTH - 2))];
    }
  }
}

export function investigationText(report: Investigation, style: Style): string {
  const parts = partsOf(report).map(({ title, blocks }) => [
    ruleLine(title, style),
    ...paragraphs(blocks.map((block) => blockLines(block, style))),
  ]);
  const verdict = verdictLines(report.verdict, verdictSummary(report), style);
  return paragraphs([wrap(report.file).map(style.bold), ...parts, verdict]).join("\n");
}
