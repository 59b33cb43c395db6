import type { Scope } from "../../prepared-design.js";
import type { Layers, Loaded } from "../data/data.js";

/** What one call of `witnessesFrom` has met. */
export interface Visit {
  readonly message: boolean;
  readonly bases: Map<Layers, Base | undefined>;
  readonly tried: Set<string>;
}

export interface Base extends Loaded {
  readonly number: number;
  readonly tolerated: Scope["invariants"];
  readonly starts: Map<string, Loaded | undefined>;
}
