import type { Difference, Home } from "../../explore/observed/differences.js";
import type { Inquiry, Involved, Site } from "../../fixes/flaw.js";
import type { Operation, Severity } from "../../model/design.js";
import type { Step } from "../../model/steps.js";
import type { Event } from "../../simulate/events.js";
import type { Watched } from "./watched-values.js";

/** A table's column, a table, or a resource. */
export interface Harmed {
  /** Without it, a table is meant where there is one of that name. */
  readonly kind?: Home["kind"];
  readonly subject: string;
  readonly column?: string;
}

/** How a rule reads an anomaly. */
export interface Diagnosis {
  /** The operation at fault. */
  readonly operation: Operation;
  /** The finding's subject, where it is not the operation. */
  readonly subject?: string;
  readonly detail: readonly string[];
  /**
   * Names for what is wrong in the design. Of the diagnoses that share the first, the one of the earliest rule
   * becomes the finding; the others are further names, under which an earlier finding covers this one.
   */
  readonly causes?: readonly string[];
  /** Causes that this finding covers besides its own. */
  readonly claims?: readonly string[];
  /** Before harm to money raises it, or a need for an expiry lowers it. */
  readonly severity: Severity;
  /** The severity stands as it is. */
  readonly isFixedSeverity?: boolean;
  /** The harm is plain, though no difference shows it. */
  readonly isEvident?: boolean;
  /** The harm is work that was done twice, and not work that was left undone. */
  readonly isRepeat?: boolean;
  readonly harmed?: Harmed;
  readonly differences?: readonly Difference[];
  readonly message: string;
  /** The tables, columns, resources, queues and externals that the message speaks of, besides those of the other fields. */
  readonly mentions?: readonly string[];
  readonly test: string;
  readonly site: Site;
  /** The step that the finding points at, where that is not the one which a fix starts from. */
  readonly at?: Step;
  /** Where the cause lies, if that is elsewhere. The finding then points there. */
  readonly origin?: Involved;
  /** What it needs that a document seldom says either way: "the read on line 9 is not strongly consistent". */
  readonly presumes?: string;
  /** What it rests on besides readings of prose. Any makes it suspected. */
  readonly guesses?: readonly string[];
  readonly question?: Inquiry;
  /** The names under which stored designs have answered whether the work outlasts its lease. */
  readonly askedAs?: readonly string[];
  readonly watched?: readonly Watched[];
  /** From a check to its use, with the write that spoils it and the check that this write rested on. */
  readonly gap?: { readonly check: Event; readonly rivalCheck?: Event; readonly stale?: Event; readonly use?: Event };
}
