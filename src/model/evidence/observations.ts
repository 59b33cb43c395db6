import type { Design, Note } from "../design.js";
import type { Span } from "../source.js";
import type { Row } from "../sql.js";
import type { EventLog } from "./events.js";

export type Role = "primary" | "replica" | "cache" | "service" | "worker" | "checkpoint";

/** A value as a system held it: anything that JSON can say. */
export type Seen = null | boolean | number | string | readonly Seen[] | { readonly [key: string]: Seen };

/** Durations are milliseconds. */
export interface EvidenceSource {
  readonly name: string;
  readonly span: Span;
  readonly role: Role;
  readonly window?: number;
  readonly ttl?: number;
  readonly fillsFrom?: string;
  readonly lagSla?: number;
  readonly lagSamples: readonly number[];
  /** The environment variable that holds its address. */
  readonly urlEnv?: string;
}

/** What one source held. Times are milliseconds since the epoch. */
export interface ObservedValue {
  /** Undefined when only the version was seen. */
  readonly value?: Seen;
  readonly version?: number;
  readonly at?: number;
  readonly writtenAt?: number;
}

export interface Observation extends ObservedValue {
  readonly span: Span;
  readonly entity: string;
  readonly source: EvidenceSource;
  readonly query?: string;
  /** Why its query has no answer. Such an observation proves nothing. */
  readonly unfetched?: string;
}

export interface RecordSet {
  /** Spelled as the design spells it, where the design has it. So are the columns. */
  readonly name: string;
  readonly span: Span;
  readonly rows: readonly Row[];
}

export interface Evidence {
  readonly file: string;
  /** The design's files and the event files. */
  readonly otherFiles: readonly string[];
  readonly design?: Design;
  readonly sources: readonly EvidenceSource[];
  readonly observations: readonly Observation[];
  readonly records: readonly RecordSet[];
  readonly events: EventLog;
  readonly warnings: readonly Note[];
  /** The warnings that say that some of it is not judged. */
  readonly unjudged: readonly Note[];
}
