import type { Severity } from "../../model/design.js";
import type { CheckName } from "../../model/report.js";
import type { Site } from "../facts/program.js";
import type { StateMap } from "../map/index.js";

/** A line of a file that was read. */
export interface Line {
  readonly file: string;
  readonly line: number;
}

export interface Flaw {
  readonly subject: string;
  /** Its declaration. */
  readonly at: Line;
  readonly severity: Severity;
  /** What it rests on besides the code: a name, or a call that was not resolved. None makes it confirmed. */
  readonly doubts: readonly string[];
  readonly message: string;
  readonly evidence: readonly (Line & { readonly text: string })[];
  readonly fix: { readonly title: string; readonly code: string; readonly tradeOff: string };
  readonly test: string;
}

export interface CodeRule {
  readonly id: string;
  readonly check: CheckName;
  find(map: StateMap): Flaw[];
}

export function shownAt({ routine, line }: Site, text: string): Flaw["evidence"][number] {
  return { file: routine.unit.file, line, text };
}
