import { statementsOf } from "../checks/statements.js";
import { type Design, named, type Operation } from "../model/design.js";
import { tableOf } from "./editing/conditions.js";
import { changed, racersOf } from "./editing/flow.js";
import { writingAtOnce } from "./editing/transactions.js";
import type { Technique } from "./types.js";

function staysInOneStore(design: Design, operation: Operation): boolean {
  const tables = statementsOf(operation).flatMap(
    ({ statement }) => named(design.entities, tableOf(statement) ?? "") ?? [],
  );
  return new Set(tables.map(({ store }) => store)).size <= 1;
}

export const oneTransaction: Technique = {
  rules: [
    "partial-write",
    "dual-write",
    "stuck-state",
    "stale-cache",
    "silent-reset",
    "inconsistent-read",
    "invariant-violation",
    "duplicate-effect",
    "orphan-records",
  ],
  propose({ site }, design) {
    const struck = site.fault?.operation ? [site.fault.operation] : racersOf(site);
    const operations = changed(struck, (each) =>
      staysInOneStore(design, each) ? writingAtOnce(each.steps) : undefined,
    );
    const tradeOff = "Its row locks are held until the commit, so keep slow work out of it.";
    return operations.length ? [{ title: "Make the writes in one transaction", tradeOff, edit: { operations } }] : [];
  },
};
