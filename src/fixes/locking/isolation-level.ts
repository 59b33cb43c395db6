import { statementsOf } from "../../analysis/access/of-tables.js";
import { isolationOf, type Operation } from "../../model/design.js";
import type { Isolation } from "../../model/sql.js";
import { changed } from "../editing/flow.js";
import { inOneTransaction } from "../editing/transactions.js";
import { racersOf } from "../flaw.js";
import { offer, type Proposal, type Technique } from "../technique.js";

function at(isolation: Isolation, racers: readonly Operation[], title: string, tradeOff: string): Proposal[] {
  const operations = changed(racers, (operation) =>
    inOneTransaction(
      operation.steps,
      statementsOf(operation).map(({ step }) => step),
      isolation,
    ),
  );
  return offer(title, tradeOff, operations);
}

export const oneSnapshot: Technique = ({ site: { operation } }) =>
  at(
    "repeatable read",
    operation ? [operation] : [],
    "Read everything from one snapshot",
    "The values may be a moment old, but they fit together.",
  );

export const serializable: Technique = ({ site }) =>
  site.cause === "alone" || site.cause === "fault"
    ? []
    : at(
        "serializable",
        racersOf(site),
        "Run it as a serializable transaction",
        "The database refuses one of two that conflict, and its caller must retry.",
      );

/** InnoDB locks the gap where a missing row would be, except at read committed. */
export const noGapLocks: Technique = ({ site }, design) =>
  design.database === "mysql" && isolationOf(design) !== "read committed"
    ? at(
        "read committed",
        racersOf(site),
        "Run it at read committed, which locks no gaps",
        "Each statement sees newer commits, so only a unique key keeps a second insert out.",
      )
    : [];
