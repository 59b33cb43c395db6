import { extname } from "node:path";
import { SEVERITIES, type Severity } from "../model/design.js";
import type { Finding, Report } from "../model/report.js";
import { standingOf } from "./baseline.js";
import { code } from "./markdown/escape.js";
import { printableJson } from "./printable.js";
import { countsOf, tally } from "./wording.js";

type Logged = Pick<Finding, "id" | "severity" | "confidence">;

interface Entry {
  readonly date: string;
  readonly file: string;
  readonly verdict: string;
  readonly status: "regressions" | "new findings" | "no new findings" | "all clear";
  readonly counts: Readonly<Record<Severity, number>>;
  readonly findings: readonly Logged[];
  /** These three hold ids. A regression is a finding that got worse, or that was gone and is back. */
  readonly new: readonly string[];
  readonly regressions: readonly string[];
  readonly gone: readonly string[];
}

interface LogFormat {
  /** The findings of each earlier entry about a file, oldest first. Anything else in the log is passed over. */
  history(log: string, file: string): Logged[][];
  write(entry: Entry): string;
}

function isLogged(value: Partial<Logged> | null): value is Logged {
  return typeof value?.id === "string" && SEVERITIES.some((severity) => severity === value.severity);
}

const JSON_LINES: LogFormat = {
  history: (log, file) =>
    log.split("\n").flatMap((line) => {
      try {
        const entry: Entry = JSON.parse(line);
        return entry.file === file ? [entry.findings.filter(isLogged)] : [];
      } catch {
        return [];
      }
    }),
  write: (entry) => `${printableJson(entry, 0)}\n`,
};

const MARKDOWN: LogFormat = {
  history: (log, file) =>
    log
      .split(/^## \S+ /m)
      .filter((entry) => entry.startsWith(code(file)))
      .map((entry) => [...entry.matchAll(/^- `(?<id>[^`]+)`: (?<severity>\w+), (?<confidence>\w+)/gm)])
      .map((matches) => matches.map(({ groups = {} }) => groups as Partial<Logged>).filter(isLogged)),
  write: (entry) => {
    const tags = new Map([
      ...entry.new.map((id) => [id, ", new"] as const),
      ...entry.regressions.map((id) => [id, ", regression"] as const),
    ]);
    const items = [
      ...entry.findings.map(
        ({ id, severity, confidence }) => `- ${code(id)}: ${severity}, ${confidence}${tags.get(id) ?? ""}`,
      ),
      ...entry.gone.map((id) => `- ${code(id)}: gone`),
    ];
    const outcome = `Verdict: ${entry.verdict} (${tally(entry.findings)}). Status: ${entry.status}.`;
    return [`## ${entry.date} ${code(entry.file)}`, outcome, items.join("\n")]
      .map((part) => part && `${part}\n\n`)
      .join("");
  },
};

/** By the file's extension. */
export function logFormatOf(path: string): LogFormat | undefined {
  const extension = extname(path).toLowerCase();
  if (extension === ".md" || extension === ".markdown") return MARKDOWN;
  return extension === ".jsonl" || extension === ".ndjson" ? JSON_LINES : undefined;
}

function statusOf({ findings, verdict }: Report, fresh: number, regressions: number): Entry["status"] {
  if (regressions > 0) return "regressions";
  if (fresh > 0) return "new findings";
  return findings.length === 0 && verdict !== "incomplete" ? "all clear" : "no new findings";
}

/** A report's entry, judged against the earlier ones about its file. */
export function logEntry(report: Report, file: string, history: readonly Logged[][], date: Date): Entry {
  const last = new Map(history.at(-1)?.map((finding) => [finding.id, finding]));
  const everSeen = new Set(history.flat().map(({ id }) => id));
  const present = new Set(report.findings.map(({ id }) => id));
  const changed = report.findings
    .filter((finding) => standingOf(finding, last.get(finding.id)) !== "known")
    .map(({ id }) => id);
  const fresh = changed.filter((id) => !everSeen.has(id));
  const regressions = changed.filter((id) => everSeen.has(id));
  return {
    date: date.toISOString().replace(/\.\d+/, ""),
    file,
    verdict: report.verdict,
    status: statusOf(report, fresh.length, regressions.length),
    counts: countsOf(report.findings),
    findings: report.findings.map(({ id, severity, confidence }) => ({ id, severity, confidence })),
    new: fresh,
    regressions,
    gone: report.shortfalls.length > 0 ? [] : [...last.keys()].filter((id) => !present.has(id)),
  };
}

/** What else a Markdown log holds. */
export function withoutEntries(log: string): string {
  return log.replace(/^(?:## \d{4}-\S+Z `.*|Verdict: .* Status: .*|- `.*`: (?:gone|\w+, \w+.*))\r?$/gm, "");
}
