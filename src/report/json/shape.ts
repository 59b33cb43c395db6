// The JSON report, as schemas/report.schema.json describes it. These are the library's public types, and their
// declarations are published alone, so this file imports nothing.

export type JsonSeverity = "critical" | "high" | "med" | "low";

export type JsonVerdict = "unsafe" | "incomplete" | "needs-confirmation" | "pass" | "nothing-to-audit";

interface Place {
  readonly file: string;
  readonly line: number;
}

interface Branch {
  readonly entity: string;
  readonly via: string;
  readonly effect: string;
  readonly flawed: boolean;
  readonly options?: readonly { readonly key: string; readonly label: string }[];
  readonly children: readonly Branch[];
}

/** The evidence that a check shows. */
export type JsonExhibit = { readonly title: string } & (
  | {
      /** A lifecycle. Every pair of states that `transitions` lacks is illegal. */
      readonly kind: "matrix";
      readonly entity: string;
      readonly states: readonly string[];
      readonly initial: readonly string[];
      readonly terminal: readonly string[];
      readonly flawed: readonly string[];
      readonly transitions: readonly {
        readonly from: string;
        readonly to: string;
        readonly status: "allowed" | "guarded";
        readonly label?: string;
      }[];
    }
  | { readonly kind: "tree"; readonly entity: string; readonly children: readonly Branch[] }
  | { readonly kind: "table"; readonly columns: readonly string[]; readonly rows: readonly (readonly string[])[] }
  | { readonly kind: "list"; readonly items: readonly string[] }
);

export interface JsonFinding extends Place {
  /** Stays the same when lines move. */
  readonly id: string;
  readonly rule: string;
  readonly check: string;
  readonly severity: JsonSeverity;
  readonly confidence: "confirmed" | "suspected";
  readonly subject: string;
  readonly message: string;
  /** What a suspected finding rests on. */
  readonly readings: readonly string[];
  /** This and the next three are there for every finding that came from a run. */
  readonly timeline?: readonly {
    readonly actor: string;
    readonly text: string;
    readonly line: number;
    /** The `watched` values after this moment. */
    readonly values?: readonly string[];
    readonly mark?: "check" | "stale" | "use" | "wait" | "fault" | "recovery";
    readonly note?: string;
  }[];
  readonly start?: readonly string[];
  readonly actors?: readonly { readonly name: string; readonly label: string }[];
  readonly watched?: readonly string[];
  /** For a document with a reading, the lines that take part: the part that each plays, and its own words. */
  readonly evidence?: readonly (Place & { readonly text: string; readonly code: string })[];
  /** The id of a finding that tells the same cause. */
  readonly sameAs?: string;
  /** Verified ones first. */
  readonly fixes: readonly {
    readonly title: string;
    readonly code: string;
    readonly tradeOff: string;
    readonly verified: boolean;
  }[];
  /** A test that would prove the fix. */
  readonly test: string;
  /** With `--baseline`. */
  readonly baseline?: "new" | "worse" | "known";
}

export interface JsonQuestion extends Place {
  readonly id: string;
  readonly text: string;
  readonly options: readonly { readonly key: string; readonly label: string; readonly tradeOff?: string }[];
  /** An option's key. */
  readonly recommended: string;
  /** The id of the finding that it belongs to. */
  readonly finding?: string;
  /** The steps that prose was read as, where the question is whether that reading is right. */
  readonly reading?: string;
  /** What happens if the answer is no, the worst first. The first fix of each is what "yes" means. */
  readonly atStake?: readonly JsonFinding[];
}

export interface DesignReport {
  readonly file: string;
  readonly title: string;
  readonly verdict: JsonVerdict;
  /** The file of the reading that was used. */
  readonly reading?: string;
  readonly counts: Readonly<Record<JsonSeverity, number>>;
  readonly summary: {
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
      readonly onDelete: "cascade" | "restrict" | "set null" | "set default" | "no action" | "unstated";
    }[];
    readonly operations: readonly { readonly name: string; readonly steps: number; readonly unreadSteps: number }[];
    readonly resources: readonly { readonly name: string; readonly in: string }[];
    readonly queues: readonly { readonly name: string; readonly delivery: string }[];
    readonly externals: readonly { readonly name: string; readonly effect: string }[];
    readonly sideEffects: readonly { readonly operation: string; readonly effect: string }[];
  };
  readonly checks: readonly {
    readonly name: string;
    readonly status: "pass" | "issues" | "n/a" | "incomplete";
    /** Why it does not apply. */
    readonly reason?: string;
    /** What it covered. */
    readonly bounds: readonly string[];
    /** What it could not read or finish. */
    readonly gaps: readonly string[];
    readonly exhibits: readonly JsonExhibit[];
  }[];
  /** The most serious first. */
  readonly findings: readonly JsonFinding[];
  readonly accepted: readonly (JsonFinding & { readonly reason: string })[];
  readonly questions: readonly JsonQuestion[];
  readonly assumptions: readonly string[];
  readonly safeguards: readonly { readonly subject: string; readonly technique: string }[];
  readonly warnings: readonly (Place & { readonly message: string })[];
  readonly unread: readonly (Place & { readonly reason: string })[];
  /** With `--baseline`: the ref, and the ids of its findings that are gone. */
  readonly baseline?: { readonly ref: string; readonly fixed: readonly string[] };
}

/** Something wrong with a file, and how to mend it. */
export interface JsonProblem extends Place {
  readonly message: string;
  readonly mend: string;
}

export interface JsonReport {
  readonly version: 1;
  readonly designs: readonly DesignReport[];
  /** Why other files of the same run have no report. */
  readonly errors: readonly JsonProblem[];
}
