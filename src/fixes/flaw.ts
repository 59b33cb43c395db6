import { statementsOf, stepsOf } from "../analysis/access/of-tables.js";
import { entityOf } from "../analysis/statements.js";
import type { TrialSetup } from "../explore/observed/setup.js";
import { unique } from "../model/collections.js";
import type { Design, Invariant, Operation, Resource, Scenario, Severity } from "../model/design.js";
import type { Entity, Key, Lifecycle, Reference, Relation, Transition } from "../model/entity.js";
import type { Exhibit } from "../model/exhibit.js";
import type { FaultKind } from "../model/faults.js";
import { idOf } from "../model/ids.js";
import type { Option, Race, Story } from "../model/report.js";
import type { Confidence, Span } from "../model/source.js";
import type { Step } from "../model/steps.js";

/** The parts of the design that a flaw is about: what a fix needs to know. */
export interface Site {
  readonly entity?: Entity;
  readonly column?: string;
  readonly key?: Key;
  readonly reference?: Reference;
  /** All of them, where a flaw is about several references. */
  readonly relations?: readonly Relation[];
  readonly lifecycle?: Lifecycle;
  readonly state?: string;
  readonly transition?: Transition;
  readonly resource?: Resource;
  readonly invariant?: Invariant;
  readonly scenario?: Scenario;
  readonly operation?: Operation;
  /** The step of `operation` where the harm is done. */
  readonly step?: Step;
  /** The earlier read of `operation` that went stale. */
  readonly check?: Step;
  /** A write of `operation` that matched no row, unnoticed. */
  readonly missed?: Step;
  /** A write of `operation` that puts a new batch in the place of one that was never saved. */
  readonly move?: Step;
  /** The other operation of a race, which may be the same one. */
  readonly rival?: Operation;
  /** The tables and resources whose locks a deadlock waits for. */
  readonly locks?: readonly string[];
  /** The fault that the flaw needs, and the step that it strikes at. */
  readonly fault?: { readonly kind: FaultKind; readonly operation?: Operation; readonly step?: Step };
  /** What the run shows, where one rule has several causes. */
  readonly cause?: "alone" | "race" | "fault" | "replica" | "order" | "restart" | "churn" | "takeover";
}

/** A question, before it has its id. */
export interface Inquiry {
  /** The id is made of these: a topic, then names from the design. Users store it, so they must be stable. */
  readonly key: readonly string[];
  readonly text: string;
  /** One sentence on why it matters. */
  readonly why?: string;
  readonly span: Span;
  /** An option that `dismisses` says that the flaw is intended: once it is the stored answer, the finding goes. */
  readonly options: readonly (Option & { readonly dismisses?: boolean })[];
  readonly recommended: string;
  readonly exhibit?: Exhibit;
  /** The steps that prose was read as, where the question is whether that reading is right. */
  readonly reading?: string;
}

/** For a question that is not worth asking of this design: an answer that is already stored still counts. */
export function onlyIfAnswered(inquiry: Inquiry | undefined, { answers }: Design): Inquiry | undefined {
  return inquiry && answers.some(({ question }) => question === idOf(inquiry.key)) ? inquiry : undefined;
}

/** A place in the design, and the part that it plays in a flaw: "the check". */
export interface Involved {
  readonly span: Span;
  readonly role: string;
}

/** A finding, as its rule states it: without its id and its fixes. */
export interface Flaw {
  readonly subject: string;
  /** With the rule and subject, the id is made of these names. Flaws with one id are one cause: the first is kept. */
  readonly detail: readonly string[];
  readonly span: Span;
  readonly severity: Severity;
  readonly confidence: Confidence;
  /** The consequence, in the design's own words. */
  readonly message: string;
  readonly test: string;
  readonly site: Site;
  readonly readings?: readonly string[];
  /** As in a finding. */
  readonly linesRead?: readonly string[];
  /** The places that only their names show to be money, where that made it critical. */
  readonly moneyByName?: readonly string[];
  /** A run shows a stated rule broken, a wrong payment or amount, or a check that a race defeats. */
  readonly isEvident?: boolean;
  /** As in a diagnosis. */
  readonly presumes?: string;
  /** The steps of its run that take part, where they come from a reading. */
  readonly involved?: readonly Involved[];
  /** Names for where its run goes wrong, alike for the flows that share those steps. Flaws that share one have one cause. */
  readonly roots?: readonly string[];
  readonly story?: Story;
  readonly race?: Race;
  readonly question?: Inquiry;
  /** The operations that were sent in the run that shows it. */
  readonly cast?: readonly Operation[];
  /** The trials whose races show it. */
  readonly racedTrials?: readonly TrialSetup[];
  /** The trials in which a request shows it when run alone. A fix may change what those do. */
  readonly flawedTrials?: readonly TrialSetup[];
}

/** The operations of a race, each once. */
export function racersOf({ operation, rival }: Site): Operation[] {
  return unique([operation, rival].filter((each) => each !== undefined));
}

/** The operation's steps, with those that the flaw points at first. */
export function suspectsOf({ operation, step, check, fault }: Site): Step[] {
  const all = operation ? stepsOf(operation) : [];
  return unique([...[step, fault?.step, check].filter((each) => each !== undefined), ...all]).filter((each) =>
    all.includes(each),
  );
}

/** The operation that the fault strikes, which need not be the one that does the harm. */
export function interruptedOf({ fault, operation }: Site): Operation | undefined {
  return fault?.operation ?? operation;
}

/** The tables without transactions, among those of a flaw's operations that open one. */
export function uncoveredTables(design: Design, site: Site): Entity[] {
  return unique(
    racersOf(site)
      .filter((operation) => stepsOf(operation).some(({ kind }) => kind === "begin"))
      .flatMap((operation) => statementsOf(operation).flatMap(({ statement }) => entityOf(design, statement) ?? []))
      .filter(({ plainEngine }) => plainEngine !== undefined),
  );
}

/** The column's mirror that a flaw is about; with no column named, the entity's first. */
export function mirrorAt({ entity, column }: Site): Entity["mirrors"][number] | undefined {
  return entity?.mirrors.find((each) => each.column === (column ?? each.column));
}
