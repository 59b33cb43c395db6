import type { Operation } from "../../model/design.js";
import type { Row } from "../../model/sql.js";
import type { Trail } from "../observed/trail.js";
import type { Lab } from "../prepared-design.js";
import type { Layers, Loaded } from "./data/data.js";
import type { Start } from "./data/world.js";
import type { RunSummary } from "./paths/alike-runs.js";
import type { Dimensions } from "./paths/dimensions.js";
import { listShapes } from "./paths/list-choices.js";
import { type Probe, runEveryWay } from "./paths/single-run.js";

/** A choice in each dimension: the parameters' first, then the data's. */
export type Combination = readonly number[];

/** One request from one start that takes a path of its own. */
export interface Witness extends Loaded, Omit<Probe, "trails" | "states"> {
  readonly operation: Operation;
  readonly params: Row;
  /** It also holds in another version of the design whose steps and tables are the same. */
  readonly runs: RunSummary;
  /** The whole design's data, of which `start` is a slice. */
  readonly layers: Layers;
  /** The same before its free values were chosen. */
  readonly origin: Layers;
  readonly combination: Combination;
  /** The parameters that the solver chose. They stand in place of the combination's. */
  readonly solved: Row;
  /** The path, and the path of the same request sent again: they differ where there is enough for one, not for two. */
  readonly signature: string;
  /** Which parts of a new row's key another row has too, where that matters. */
  readonly sharing: string;
  /** Sent again, it goes another way. */
  readonly isBoundary: boolean;
  /** The decision that it was brought one request short of, where it is for a rival to make. */
  readonly limit?: string;
  /** The decision that it was the first to make, where nothing else tells it from another witness. */
  readonly decision?: string;
}

/** One request from one start, before it is run. */
export interface Try extends Pick<Witness, "origin" | "combination" | "solved"> {
  /** The decision that its numbers were solved to flip. */
  readonly flipped?: Flip;
}

/** Its runs. They are made again when needed, since keeping them for a large design would take most of its memory. */
export function trailsOf(lab: Lab, { world, operation, params }: Witness): readonly Trail[] {
  return runEveryWay(lab, world, operation, params);
}

export function meritOf({ acts, endsOk, isBoundary, path }: Witness): number {
  return Number(acts) * 4000 + Number(endsOk) * 2000 + Number(isBoundary) * 1000 + Math.min(path.length, 999);
}

/** A message that its publisher made, unlike one from outside the design. */
export function hasPublisher({ params }: Pick<Witness, "params">): boolean {
  return Object.hasOwn(params, "message_id");
}

/** How a request stands to the rows that it names, as far as that could matter beyond its path. */
export function aimOf(
  parameters: Dimensions["parameters"],
  start: Start,
  params: Row,
  first: Pick<Probe, "acts" | "matchesNothing">,
): { aim: string; sharing: string } {
  const identities = parameters.filter(({ role }) => role === "identity");
  const twins = identities.map(({ name, domain }) =>
    params[name] === null
      ? null
      : identities.findIndex((other) => other.domain === domain && params[other.name] === params[name]),
  );
  // A write that matches nothing is one thing where its row is missing, and another where its guard fails.
  const existing =
    first.acts && first.matchesNothing ? identities.map((each) => each.names?.(start, params[each.name] ?? null)) : "";
  const aimedAt = identities.flatMap(({ name, tellsRowsApart }) => (tellsRowsApart ? params[name] : []));
  const sharing = first.acts
    ? identities
        .flatMap(
          (each) =>
            (each.isStoredIn ?? (each.isPartOfKey ? each.names : undefined))?.(start, params[each.name] ?? null) ?? [],
        )
        .join()
    : "";
  return { aim: `${twins}${listShapes(parameters, params)}/${sharing}/${existing}/${aimedAt}`, sharing };
}

/** Names a decision that was flipped. */
export interface Flip {
  readonly key: string;
  /** The decisions before this one were flipped by an earlier try. */
  readonly index: number;
  readonly from: string;
  readonly isOfFirstRun: boolean;
}
