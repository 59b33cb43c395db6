import type { Domain } from "../../../analysis/dataflow/domains.js";
import type { Row, Value } from "../../../model/sql.js";
import type { Leeway } from "../data/column-values.js";
import type { Start } from "../data/world.js";

export interface ParameterDimension {
  readonly name: string;
  readonly domain: Domain;
  /** `identity` names a row or an entry; `payload` is only stored or passed on. */
  readonly role: "identity" | "payload" | "choice" | "amount" | "list";
  /** For an identity: the first thing that exists, the second, and one that does not. */
  values(start: Start): readonly Value[];
  /** For an identity: rows hold another key of its sort beside their own, so the next is no mere copy of the first. */
  readonly tellsRowsApart?: boolean;
  /** For an identity: the request makes a row with it, so a rival that sends the same is simply refused. */
  readonly isCreated?: boolean;
  /** For an identity: it is stored in a key that some step names only in part. */
  readonly isPartOfKey?: boolean;
  /** For an identity that is stored where an invariant wants two rows to agree: whether a row holds the value already. */
  isStoredIn?(start: Start, value: Value): boolean;
  /** Other ways to write its text, which some test takes for the same. */
  readonly respellings: readonly ((text: string) => string)[];
  /** For what is solved for. An amount goes below its bound only where a guard looks for less. */
  readonly leeway?: Leeway;
  /** For an identity that is looked up: every value that names something, rows that are only there to be counted too. */
  existing?(start: Start): Value[];
  /** For an identity: whether the value names something that exists. */
  names?(start: Start, value: Value): boolean;
}

export interface Dimensions {
  readonly parameters: readonly ParameterDimension[];
  readonly data: readonly DataDimension[];
}

export interface DataDimension {
  readonly name: string;
  /** The choices after the first, which leaves the data as it is. */
  readonly changes: readonly DataChange[];
}

/** A change to the start data that needs no operation's doing. */
export type DataChange = (start: Start, params: Row) => Start;
