import type { Report } from "../model/report.js";
import type { CodeFinding } from "../model/scan.js";

const MARK = "logic-audit:";
const ACCEPT = /^\s*accept\s+([\w-]+)\s+because\s+(\S.*?)\s*(?:\*\/.*)?$/;
const COMMENT = /^\s*(\/\/|#|--|\/?\*|@)/;
const IN_COMMENT = /^[^"'`]*(\/\/|#|--|\*)\s*$|\s(\/\/|#|--|\/\*)\s*$/;

interface Acceptance {
  readonly file: string;
  readonly line: number;
  /** The declaration that it stands on, or above. */
  readonly covers: number;
  readonly rule?: string;
  readonly reason?: string;
}

function acceptancesIn(file: string, source: string): Acceptance[] {
  if (!source.includes(MARK)) return [];
  const lines = source.split("\n");
  return lines.flatMap((text, index) => {
    const at = text.indexOf(MARK);
    const rest = text.slice(at + MARK.length);
    if (at < 0 || !/^\s*accept\b/.test(rest) || !IN_COMMENT.test(text.slice(Math.max(0, at - 200), at))) return [];
    let covered = index;
    while (COMMENT.test(lines[covered] ?? "") && !/^\s*(@.*;|#\w+\s*[:=])/.test(lines[covered] ?? "")) covered++;
    const [, rule, reason] = ACCEPT.exec(rest) ?? [];
    return [{ file, line: index + 1, covers: covered + 1, rule, reason }];
  });
}

/** Sets apart the findings that a comment accepts, and warns of each such comment that does nothing. */
export function applyAcceptances(
  all: readonly CodeFinding[],
  sources: ReadonlyMap<string, string>,
): { findings: CodeFinding[] } & Pick<Report, "accepted" | "warnings"> {
  const acceptances = [...sources].flatMap(([file, source]) => acceptancesIn(file, source));
  const fits = ({ file, line, covers, rule }: Acceptance, finding: CodeFinding): boolean =>
    file === finding.file && rule === finding.rule && finding.line >= line && finding.line <= covers;
  const reasonFor = (finding: CodeFinding): string | undefined =>
    acceptances.find((each) => fits(each, finding))?.reason;
  const warnings = acceptances
    .filter((acceptance) => !all.some((finding) => fits(acceptance, finding)))
    .map(({ file, line, rule }) => ({
      file,
      line,
      message: rule
        ? `This comment accepts ${rule}, and the declaration has no such finding. Remove it, or move it there.`
        : `This comment accepts nothing. Write: ${MARK} accept RULE because REASON`,
    }));
  return {
    findings: all.filter((finding) => reasonFor(finding) === undefined),
    accepted: all.flatMap((finding) => {
      const reason = reasonFor(finding);
      return reason === undefined ? [] : [{ ...finding, reason }];
    }),
    warnings,
  };
}
