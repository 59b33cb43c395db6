import type { Given, Request, Severity } from "./design.js";
import type { Edit } from "./edit.js";
import type { DeletePolicy } from "./entity.js";
import type { Exhibit } from "./exhibit.js";
import type { Translation } from "./reading.js";
import type { Confidence } from "./source.js";
import type { Answers } from "./unstated.js";

export type CheckName =
  | "state-machine"
  | "concurrency"
  | "race-condition"
  | "data-integrity"
  | "ghost-state"
  | "consistency"
  | "retained-state";

export type Verdict = "unsafe" | "incomplete" | "needs-confirmation" | "nothing-to-audit" | "pass";

/** One row of a timeline. */
export interface Moment {
  /** "A", "B"... for requests; otherwise a short name, such as "consumer" or "system". */
  readonly actor: string;
  readonly text: string;
  /** Where this is all that it tells. Not part of the JSON report. */
  readonly only?: "commit" | "crash" | "restart";
  readonly line: number;
  /** The watched values after this moment, in the order of `Story.watched`. */
  readonly values?: readonly string[];
  /** The gap of a check runs from an actor's `check` to its `use`; `stale` is the write that spoils it. */
  readonly mark?: "check" | "stale" | "use" | "wait" | "fault" | "recovery";
  /** Shown beside the moment: "should be 3". */
  readonly note?: string;
}

export interface StoryActor {
  readonly name: string;
  /** Its full description: A is "POST /coupons/:id/use (id = 1)". */
  readonly label: string;
  /** Not part of the JSON report. */
  readonly isRequest?: boolean;
}

/** A run, told in the design's own words. */
export interface Story {
  /** The start values: "coupons 1 has remaining = 1". */
  readonly start: readonly string[];
  readonly actors: readonly StoryActor[];
  readonly watched: readonly string[];
  readonly timeline: readonly Moment[];
}

/** What it takes to run a race again. `raceOf` in explore/recorded-race.ts makes one from a trail. */
export interface Race {
  readonly given: Given;
  readonly requests: readonly (Request & { readonly instance?: number })[];
  /** The index of the request that moves, for each move: a statement, its resumption after a wait, or its commit. */
  readonly schedule: readonly number[];
  /** For each move, how its open choices went. */
  readonly choices?: readonly (readonly number[])[];
  /** Whether a statement outside BEGIN and its commit are two moves. */
  readonly splitCommits?: boolean;
}

export interface Fix {
  readonly title: string;
  readonly code: string;
  /** The same as a change to the steps, each line after `+`, `-` or a space. Not part of the JSON report. */
  readonly diff?: string;
  readonly tradeOff: string;
  /** The edited design was audited again: the finding is gone, and nothing as bad took its place. */
  readonly verified: boolean;
  /** Its title only repeats the question that it answers. Not part of the JSON report. */
  readonly repeatsQuestion?: boolean;
  /** Absent for advice that the model cannot express. Not part of the JSON report. */
  readonly edit?: Edit;
}

/** A line of code or of a document, and what it shows. */
export interface CitedLine {
  readonly file: string;
  readonly line: number;
  readonly text: string;
  /** The line itself. */
  readonly code: string;
}

export interface Finding extends Partial<Story> {
  readonly id: string;
  readonly rule: string;
  readonly check: CheckName;
  readonly severity: Severity;
  readonly confidence: Confidence;
  readonly subject: string;
  readonly file: string;
  readonly line: number;
  readonly message: string;
  /** What a suspected finding rests on: "line 14 read as: require remaining > 0". */
  readonly readings: readonly string[];
  /** Those of them that only show what a line was read as, and hold no doubt. Not part of the JSON report. */
  readonly linesRead?: readonly string[];
  /** The lines that take part, for a finding in code or in a document that has a reading. */
  readonly evidence?: readonly CitedLine[];
  /** The id of a finding that tells the same cause, and stands for this one. */
  readonly sameAs?: string;
  /** As in its flaw. Not part of the JSON report. */
  readonly roots?: readonly string[];
  /** Verified ones first. Never empty. */
  readonly fixes: readonly Fix[];
  /** A test that would prove the fix. */
  readonly test: string;
  /** For a race among requests with no fault. Not part of the JSON report. */
  readonly race?: Race;
}

export interface Option {
  /** A letter, which never changes its meaning. */
  readonly key: string;
  readonly label: string;
  readonly tradeOff?: string;
  /** What choosing it changes. Without one, the choice is stored under `answers`. Not part of the JSON report. */
  readonly edit?: Edit;
  /** What it says of silences that are written in the design format. Not part of the JSON report. */
  readonly settles?: Answers;
  /** The ids of the parts of a reading that it confirms. Not part of the JSON report. */
  readonly confirms?: readonly string[];
  /** The answer as a sentence, for a document that has a reading. Not part of the JSON report. */
  readonly sentence?: string;
}

export interface Question {
  readonly id: string;
  /** What kind of question it is: the first part of its id. Not part of the JSON report. */
  readonly topic: string;
  /** The question, and then why it matters. */
  readonly text: string;
  /** Those two apart, where it says why. Not part of the JSON report. */
  readonly parts?: { readonly ask: string; readonly why: string };
  readonly file: string;
  readonly line: number;
  readonly options: readonly Option[];
  /** An option's key. */
  readonly recommended: string;
  /** The id of the finding that it belongs to. */
  readonly finding?: string;
  /** The steps that prose was read as, where the question is whether that reading is right. */
  readonly reading?: string;
  /** What happens if the answer is no, the worst first. The first fix of each is what "yes" means. */
  readonly atStake?: readonly Finding[];
  /** The part of a model's reading that it asks the author to confirm. Not part of the JSON report. */
  readonly confirms?: Translation;
  /** What helps to answer it. */
  readonly exhibit?: Exhibit;
}

export interface CheckResult {
  readonly name: CheckName;
  readonly status: "pass" | "issues" | "n/a" | "incomplete";
  /** Why it does not apply. */
  readonly reason?: string;
  /** What it covered. */
  readonly bounds: readonly string[];
  /** What it could not read or finish. Any gap makes the status `incomplete`, also beside findings. */
  readonly gaps: readonly string[];
  /** The gap that stands for lines which the report lists as not read. Not part of the JSON report. */
  readonly unreadGap?: string;
  readonly exhibits: readonly Exhibit[];
}

export interface Summary {
  readonly entities: readonly { readonly name: string; readonly inferred: boolean }[];
  readonly machines: readonly {
    readonly entity: string;
    readonly field: string;
    readonly states: readonly string[];
    readonly transitions: readonly { readonly from: string; readonly to: string }[];
  }[];
  readonly relations: readonly {
    readonly child: string;
    readonly parent: string;
    readonly inferred: boolean;
    readonly onDelete: DeletePolicy;
  }[];
  readonly operations: readonly { readonly name: string; readonly steps: number; readonly unreadSteps: number }[];
  readonly resources: readonly { readonly name: string; readonly in: string }[];
  readonly queues: readonly { readonly name: string; readonly delivery: string }[];
  readonly externals: readonly { readonly name: string; readonly effect: string }[];
  readonly sideEffects: readonly { readonly operation: string; readonly effect: string }[];
}

export interface Safeguard {
  readonly subject: string;
  readonly technique: string;
}

/** Something exact that the audit set out to run and did not, so that a confirmed flaw may hide there. */
export interface Shortfall {
  /** A budget or the time limit ended a search; a step is beyond the model; no start data let an operation run. */
  readonly cause: "cut" | "not-simulated" | "never-ran";
  readonly file: string;
  readonly line: number;
}

export interface Report {
  readonly file: string;
  readonly title: string;
  readonly verdict: Verdict;
  /** The file of the reading that was used. */
  readonly reading?: string;
  readonly summary: Summary;
  readonly checks: readonly CheckResult[];
  /** The most serious first. */
  readonly findings: readonly Finding[];
  readonly accepted: readonly (Finding & { readonly reason: string })[];
  /** Those still open. */
  readonly questions: readonly Question[];
  readonly assumptions: readonly string[];
  readonly safeguards: readonly Safeguard[];
  readonly warnings: readonly { readonly file: string; readonly line: number; readonly message: string }[];
  readonly unread: readonly {
    readonly file: string;
    readonly line: number;
    readonly reason: string;
    readonly prose?: true;
  }[];
  /** Any of these gives exit status 3. Prose, and what is not confirmed, has none. */
  readonly shortfalls: readonly Shortfall[];
}
