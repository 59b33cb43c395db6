import type { Severity } from "../../model/design.js";
import type { CheckName } from "../../model/report.js";
import type { CodeSite } from "../facts/program.js";
import type { StateMap } from "../map/index.js";

/** A line of a file that was read. */
export interface CodeLine {
  readonly file: string;
  readonly line: number;
}

export interface CodeFlaw {
  readonly subject: string;
  /** Its declaration. */
  readonly at: CodeLine;
  readonly severity: Severity;
  /** It is in code for a browser. */
  readonly isInPage?: boolean;
  /** What it rests on besides the code: a name, or a call that was not resolved. None makes it confirmed. */
  readonly doubts: readonly string[];
  readonly message: string;
  readonly evidence: readonly (CodeLine & { readonly text: string })[];
  readonly fix: { readonly title: string; readonly code: string; readonly tradeOff: string };
  readonly test: string;
}

export interface CodeRule {
  readonly id: string;
  readonly check: CheckName;
  find(map: StateMap): CodeFlaw[];
}

export function shownAt({ routine, line }: CodeSite, text: string): CodeFlaw["evidence"][number] {
  return { file: routine.unit.file, line, text };
}
