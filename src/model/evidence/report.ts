import type { Severity } from "../design.js";
import type { Role } from "./observations.js";

export const CERTAINTIES = ["confirmed", "suspected", "unverified"] as const;

type Certainty = (typeof CERTAINTIES)[number];

export type Effort = "minutes" | "hours" | "days";

export interface EvidenceFinding {
  readonly id: string;
  readonly rule: string;
  readonly confidence: Certainty;
  readonly severity: Severity;
  readonly subject: string;
  readonly file: string;
  readonly line: number;
  /** Only what the evidence shows. */
  readonly message: string;
  /** Possible causes. None of them is shown by the evidence. */
  readonly hypotheses: readonly string[];
  /** The evidence that would settle it, or for a confirmed finding its cause. */
  readonly settledBy: string;
  readonly fix: { readonly title: string; readonly effort: Effort };
  readonly test: string;
  readonly monitor: string;
}

export interface InventoryItem {
  readonly state: string;
  /** Null where the evidence names none. */
  readonly owner: string | null;
  readonly copies: readonly string[];
  readonly seenIn: string;
}

export type SourceStanding =
  "primary" | "agrees" | "differs" | "expected-lag" | "absent" | "not-compared" | "not-fetched";

export interface ComparedReading {
  readonly entity: string;
  readonly source: string;
  readonly role: Role;
  readonly value?: string;
  readonly version?: number;
  readonly at?: string;
  readonly status: SourceStanding;
  readonly note?: string;
}

export interface Inconsistency {
  readonly entity: string;
  readonly sourceA: string;
  readonly sourceB: string;
  readonly valueA: string | null;
  readonly valueB: string | null;
  readonly versionA?: number;
  readonly versionB?: number;
}

export interface InvariantEntry {
  readonly name: string;
  readonly severity: Severity;
  readonly status: "holds" | "violated" | "unverified";
  readonly detail: string;
}

export interface FirstDivergence {
  /** A finding's id. */
  readonly finding: string;
  readonly subject: string;
  readonly message: string;
  readonly at?: string;
  /** Why this one comes first, and how sure that is. */
  readonly basis: string;
  readonly dependents: readonly string[];
}

export interface LagSummary {
  readonly samples: number;
  readonly meanMs: number;
  readonly medianMs: number;
  readonly p99Ms: number;
  readonly maxMs: number;
  readonly slaMs?: number;
  readonly p99OverSla: boolean;
  readonly meanOverSla: boolean;
  readonly pattern: "steady" | "spiking" | "too-few-samples";
  /** Whether it can explain every divergence of this source and of the caches that fill from it. */
  readonly explainsDivergence: "yes" | "no" | "unknown" | "no-divergence";
}

export interface OrderingEntry {
  readonly entity: string;
  readonly publishedFirst: string;
  readonly consumedFirst: string;
  /** False when the consumer refused the late event. */
  readonly applied: boolean;
}

export interface StaleSourceRead {
  readonly entity: string;
  readonly source: string;
  readonly version?: number;
  readonly primaryVersion?: number;
  /** How long after the primary's write it was seen. */
  readonly ageMs?: number;
  /** Inside the source's window. */
  readonly expected: boolean;
}

export interface RecoveryPlan {
  readonly steps: readonly string[];
  readonly rollback: readonly string[];
  readonly successCriteria: readonly string[];
}

export interface PrioritisedFix {
  readonly priority: number;
  readonly title: string;
  readonly effort: Effort;
  /** Finding ids. */
  readonly findings: readonly string[];
}

export type EvidenceVerdict = "unsafe" | "not-verified" | "consistent";

/** Plain data: the JSON report is this, with a format version. */
export interface Investigation {
  readonly file: string;
  readonly verdict: EvidenceVerdict;
  readonly examined: {
    readonly observations: number;
    readonly records: number;
    readonly events: number;
    readonly lagSamples: number;
  };
  /** What was asked for and could not be examined. Any entry rules out `consistent`. */
  readonly notExamined: readonly string[];
  /** The most serious first. */
  readonly findings: readonly EvidenceFinding[];
  /** The subjects of the findings beyond each rule's limit. */
  readonly omitted: readonly { readonly rule: string; readonly subjects: readonly string[] }[];
  readonly inventory: readonly InventoryItem[];
  readonly comparison: readonly ComparedReading[];
  readonly inconsistencies: readonly Inconsistency[];
  readonly invariants: readonly InvariantEntry[];
  readonly firstDivergence: FirstDivergence | null;
  /** By source. */
  readonly replicationLag: Readonly<Record<string, LagSummary>>;
  readonly eventOrdering: readonly OrderingEntry[];
  readonly staleReads: readonly StaleSourceRead[];
  readonly missingEvidence: readonly string[];
  readonly escalation: readonly string[];
  /** Null when nothing confirmed needs repair. */
  readonly recovery: RecoveryPlan | null;
  readonly fixes: readonly PrioritisedFix[];
  readonly questions: readonly { readonly id: string; readonly text: string }[];
  readonly warnings: readonly { readonly file: string; readonly line: number; readonly message: string }[];
}
