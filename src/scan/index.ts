import { groupBy } from "../model/collections.js";
import { SEVERITIES } from "../model/design.js";
import { idOf } from "../model/ids.js";
import type { CodeFinding, CodeSurvey, ScanReport } from "../model/scan.js";
import { counted } from "../model/wording.js";
import { applyAcceptances } from "./acceptance.js";
import { factsOf } from "./facts/index.js";
import { mapOf, type StateMap } from "./map/index.js";
import { lineOf, listingOf } from "./map/listing.js";
import { CODE_RULES } from "./rules/index.js";
import { type SourceFile, SourceReading } from "./source-reading.js";
import { isSqlFile, linesIn, otherLanguageOf } from "./sources.js";
import { checksOf, verdictOf } from "./verdict.js";

export interface SourceTree {
  readonly root: string;
  readonly files: readonly SourceFile[];
  readonly leftOut?: number;
}

export interface ScanOptions {
  /** In seconds. Files that are not read by then are listed. */
  readonly timeout?: number;
  readonly onProgress?: (doing: string) => void;
}

const TOO_LATE = "the time limit came first";
const NO_DESIGN = {
  title: "",
  summary: {
    entities: [],
    machines: [],
    relations: [],
    operations: [],
    resources: [],
    queues: [],
    externals: [],
    sideEffects: [],
  },
  questions: [],
  assumptions: [],
  safeguards: [],
};

function findingsOf(map: StateMap, sources: ReadonlyMap<string, string>): CodeFinding[] {
  const found = CODE_RULES.flatMap(({ id: rule, check, find }) =>
    find(map).map(
      ({ subject, at, isInPage, severity, doubts, message, evidence, fix, test }): CodeFinding => ({
        id: idOf([rule, subject]),
        rule,
        check,
        // What grows or is lost in a page ends with its tab.
        severity: isInPage ? "low" : severity,
        confidence: doubts.length ? "suspected" : "confirmed",
        subject,
        file: at.file,
        line: at.line,
        message,
        readings: doubts,
        evidence: evidence.map(({ file, line, text }) => ({
          file,
          line,
          text,
          code: lineOf(sources.get(file) ?? "", line).trim(),
        })),
        fixes: [{ ...fix, verified: false }],
        test,
      }),
    ),
  );
  // An id outlives a move to another file. Namesakes are told apart by a number.
  const distinct = [...groupBy(found, ({ id }) => id).values()].flatMap((alike) =>
    alike.map((finding, at) => (at ? { ...finding, id: `${finding.id}:${at + 1}` } : finding)),
  );
  return distinct.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

async function readAll(
  trees: readonly SourceTree[],
  { timeout = Infinity, onProgress }: ScanOptions,
): Promise<SourceReading> {
  const [reading, deadline] = [new SourceReading(), performance.now() + timeout * 1000];
  const files = trees.flatMap((tree) => tree.files).filter(({ file }) => !otherLanguageOf(file));
  for (const [at, each] of files.entries()) {
    onProgress?.(`${at + 1} of ${counted(files.length, "file")}: ${each.file}`);
    if (performance.now() > deadline) reading.refuse(each.file, TOO_LATE);
    else await reading.add(each);
  }
  return reading;
}

/** Maps the state of the code, and judges it. The trees are one program, and each gets the report of its own files. */
export async function scan(trees: readonly SourceTree[], options: ScanOptions = {}): Promise<ScanReport[]> {
  const reading = await readAll(trees, options);
  const { sources } = reading;
  const guard = (file: string, work: () => void): void => {
    options.onProgress?.(`following the state in ${file}`);
    reading.guard(file, work);
  };
  const sql = [...sources].filter(([file]) => isSqlFile(file)).map(([file, source]) => ({ file, source }));
  const map = mapOf(factsOf(reading.code, guard), sql, guard);
  const [judged, state] = [applyAcceptances(findingsOf(map, sources), sources), listingOf(map)];

  return trees.map(({ root, files, leftOut = 0 }): ScanReport => {
    const names = new Set(files.map(({ file }) => file));
    const own = <Item extends { readonly file: string }>(items: Iterable<Item>): Item[] =>
      [...items].filter(({ file }) => names.has(file));
    const texts = [...names].flatMap((file) => sources.get(file) ?? []);
    const others = groupBy(
      [...names].flatMap((file) => otherLanguageOf(file) ?? []),
      (language) => language,
    );
    const survey: CodeSurvey = {
      files: texts.length,
      lines: texts.reduce((sum, text) => sum + linesIn(text), 0),
      state: own(state),
      otherLanguages: Object.fromEntries([...others].map(([language, { length }]) => [language, length])),
      leftOut: leftOut + own(reading.generated).length,
    };
    const [findings, unread] = [own(judged.findings), own(reading.unread.values())];
    const checks = checksOf(survey, findings, unread);
    return {
      ...NO_DESIGN,
      file: root,
      verdict: verdictOf(survey, findings, checks),
      survey,
      checks,
      findings,
      accepted: own(judged.accepted),
      warnings: own(judged.warnings),
      unread,
      shortfalls: unread
        .filter(({ reason }) => reason === TOO_LATE)
        .map(({ file, line }) => ({ cause: "cut", file, line })),
    };
  });
}
