import type { LoggedEvent } from "../model/evidence/events.js";
import type { Evidence, Role } from "../model/evidence/observations.js";
import type { EvidenceFinding, LagSummary } from "../model/evidence/report.js";
import type { EntityComparison } from "./comparison.js";
import { type History, timeOf } from "./history.js";
import type { JudgedInvariant } from "./invariants.js";

/** A finding as a rule states it, with what the later parts of the report need to know of it. */
export interface Claim extends Omit<EvidenceFinding, "id" | "rule" | "severity"> {
  /** High unless given. */
  readonly severity?: EvidenceFinding["severity"];
  /** The entities whose data is in doubt. */
  readonly entities: readonly string[];
  /** The copy that is wrong. */
  readonly source?: string;
  /** When it went wrong, and at which version, as far as the evidence says. */
  readonly at?: number;
  readonly version?: number;
  /** The role of that copy, where the claim knows it even without a name. */
  readonly role?: Role;
  /** Its step in the recovery plan. */
  readonly repair?: string;
}

export type RuleFinding = Claim & Omit<EvidenceFinding, "rule"> & { readonly rule: EvidenceRule };

export interface EvidenceFacts {
  readonly evidence: Evidence;
  readonly comparisons: ReadonlyMap<string, EntityComparison>;
  readonly lag: ReadonlyMap<string, LagSummary>;
  readonly invariants: readonly JudgedInvariant[];
}

/** For each observed entity, the rules that its events broke. */
export type Claimed = ReadonlyMap<string, ReadonlySet<EvidenceRule>>;

export interface EvidenceRule {
  /** Public, and the start of its findings' ids. */
  readonly id: string;
  /** Its findings show a risk and no wrong data, so none of them is the first divergence. */
  readonly isOnlyRisk?: boolean;
  /** Judges one entity's events. */
  inEvents?(history: History, facts: EvidenceFacts): Claim | undefined;
  /** Judges observations and records. Where the events gave a claim on the same subject, that one stands. */
  inState?(facts: EvidenceFacts, claimed: Claimed): Claim[];
  /** What only people can answer about the subjects of its findings. */
  question?(subjects: string): string;
  /** What shows that its findings are mended, where their absence from new evidence is not the way to say it. */
  criterion?(subjects: string, found: readonly RuleFinding[], facts: EvidenceFacts): string;
}

/** The part of a claim that says where in the log it stands. */
export function placeOf(
  { entity }: History,
  event: LoggedEvent,
): Pick<Claim, "subject" | "entities" | "file" | "line" | "at" | "version"> {
  const { file, line, newVersion } = event;
  return { subject: entity, entities: [entity], file, line, at: timeOf(event), version: newVersion };
}

/** `orders` for `orders:41`. Fixes are made to a kind of entity, not to one of them. */
export function kindOfEntity(entity: string): string {
  return entity.split(":", 1)[0] || entity;
}

/** `orders:41` for `orders:41:status`. */
export function rowOfEntity(entity: string): string {
  return entity.split(":", 2).join(":");
}
