import type { CitedLine, Finding, Report } from "./report.js";

/** A place in the code, and the function that it stands in. */
export interface CodeUse {
  readonly file: string;
  readonly line: number;
  readonly in: string;
}

export type Lifetime = "process" | "component" | "request" | "scratch" | "durable";

/** `owner` is the deletion of what an entry belongs to, and `rebuilt` a collection that is replaced or emptied whole. */
export type StateBound = "cap" | "expiry" | "owner" | "reference-count" | "fixed-keys" | "rebuilt" | "none";

/** One piece of state in the map of a scan. */
export interface ListedState {
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly place: "memory" | "table" | "file" | "redis" | "service";
  /** For memory: map, set, list, counter and so on. */
  readonly kind?: string;
  readonly lifetime: Lifetime;
  /** Absent for a counter, and outside memory, where the code alone does not tell. */
  readonly bound?: StateBound;
  readonly enforcedBy?: CodeUse;
  readonly gauge?: CodeUse;
  readonly writers: readonly CodeUse[];
  readonly readers: readonly CodeUse[];
  readonly removers: readonly CodeUse[];
}

export interface CodeFinding extends Finding {
  readonly evidence: readonly CitedLine[];
}

/** What a scan of source code read, and its map. */
export interface CodeSurvey {
  readonly files: number;
  readonly lines: number;
  readonly state: readonly ListedState[];
  /** How many files are in each language that has no reader. */
  readonly otherLanguages: Readonly<Record<string, number>>;
  /** How many tests, generated files and vendored files were left out. */
  readonly leftOut: number;
}

/** A report about code, so that gates, baselines, logs and formats treat it as they treat a design's. */
export interface ScanReport extends Report {
  readonly survey: CodeSurvey;
  readonly findings: readonly CodeFinding[];
}

export function surveyOf(report: Report): CodeSurvey | undefined {
  return (report as Partial<ScanReport>).survey;
}

export function evidenceOf({ evidence = [] }: Finding): readonly CitedLine[] {
  return evidence;
}
