import type { Investigation } from "../../model/evidence/report.js";
import { blocks, bullets, headed, table } from "../markdown/blocks.js";
import { code, text } from "../markdown/escape.js";
import { plainPlace } from "../markdown/finding.js";
import { partsOf, type ReportBlock, verdictSummary } from "./parts.js";

function markdownOf(block: ReportBlock): string {
  switch (block.kind) {
    case "paragraph":
      return text(block.text);
    case "list":
      return blocks([block.label && `**${text(block.label)}**`, bullets(block.items)]);
    case "steps":
      return block.items.map((item, index) => `${index + 1}. ${text(item)}`).join("\n");
    case "table":
      return table(block.columns, block.rows);
    case "finding": {
      const { severity, confidence, rule, subject, message } = block.finding;
      const heading = `### **${severity}** (${confidence}) ${rule} on ${code(subject)}, ${plainPlace(block.finding)}`;
      return blocks([heading, text(message), bullets(block.details.map((detail) => detail.join(": ")))]);
    }
  }
}

export function investigationMarkdown(report: Investigation): string {
  return blocks([
    `# ${text(report.file)}`,
    `**Verdict: ${report.verdict}.** ${text(verdictSummary(report))}`,
    ...partsOf(report).map((part) => headed(`## ${part.title}`, blocks(part.blocks.map(markdownOf)))),
  ]);
}
