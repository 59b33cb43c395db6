/** What reports say differently about code than about a design. */
import { isAtLeast } from "../model/design.js";
import type { Report } from "../model/report.js";
import type { CodeSurvey } from "../model/scan.js";
import { conjoined, counted } from "../model/wording.js";

/** "Read: 40 files, 9,000 lines. No reader for: 2 Rust files." */
export function surveyNote({ files, lines, leftOut, otherLanguages }: CodeSurvey): string {
  const others = Object.entries(otherLanguages).map(([language, count]) => counted(count, `${language} file`));
  const parts = [
    `Read: ${counted(files, "file")}, ${counted(lines, "line")}.`,
    leftOut && `Left out as tests, generated or vendored: ${counted(leftOut, "file")}.`,
    others.length && `No reader for: ${others.join(", ")}.`,
  ];
  return parts.filter(Boolean).join(" ");
}

/** What the reader should do about a scan's verdict. */
export function scanAdvice({ verdict, findings }: Report, { otherLanguages }: CodeSurvey): string {
  const serious = findings.filter(({ severity }) => isAtLeast(severity, "high")).length;
  const others = conjoined(Object.keys(otherLanguages));
  const notRead = others && ` The code in ${others} was not read.`;
  switch (verdict) {
    case "unsafe":
      return `Mend or accept ${counted(serious, "finding")} at high or above.`;
    case "incomplete":
      return "Part of the code was not read, so this is no pass.";
    case "needs-confirmation":
      return `Trace ${counted(serious, "suspected finding")} at high in the code, and mend or accept what is true.`;
    case "nothing-to-audit":
      return `No Go, Python, TypeScript or JavaScript was read.${notRead}`;
    case "pass":
      return `Nothing at high or above, by the five rules for code.${notRead}`;
  }
}
