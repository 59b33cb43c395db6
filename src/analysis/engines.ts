import { statementsOf, stepsOf } from "../explore/access/of-tables.js";
import { unique } from "../model/collections.js";
import type { Design } from "../model/design.js";
import type { Entity } from "../model/entity.js";
import { type Flaw, racersOf } from "./flaw.js";
import { entityOf } from "./statements.js";

/** The tables without transactions, among those of a flaw's operations that open one. */
export function uncoveredTables(design: Design, site: Flaw["site"]): Entity[] {
  return unique(
    racersOf(site)
      .filter((operation) => stepsOf(operation).some(({ kind }) => kind === "begin"))
      .flatMap((operation) => statementsOf(operation).flatMap(({ statement }) => entityOf(design, statement) ?? []))
      .filter(({ plainEngine }) => plainEngine !== undefined),
  );
}
