/** Starts that look like any other while their request runs alone, and tell only beside a rival. */
import { footprintOf, footprintOfStatement, tablesWritten } from "../../../analysis/access/footprint.js";
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { factsOfStatement } from "../../../sql/stores.js";
import { eventsOf } from "../../observed/trail.js";
import type { Lab } from "../../prepared-design.js";
import { load, slice } from "../data/data.js";
import type { Found } from "../find-witnesses.js";
import type { PathSearch } from "../paths/path-search.js";
import { probe } from "../paths/single-run.js";
import type { Witness } from "../witness.js";

const MOST_TRIED = 12;

/** Whether the run locks a gap where it finds no row, and goes on to insert into that table. */
export function locksGap(lab: Lab, { world, operation, params, acts, matchesNothing }: Witness): boolean {
  if (!acts || !matchesNothing) return false;
  const statements = probe(lab, world, operation, params, false)
    .trails.flatMap(eventsOf)
    .filter((event) => event.kind === "sql");
  return statements.some(({ statement, answer }, at) => {
    if (answer.count > 0 || statement.kind === "insert" || !factsOfStatement(lab.design, statement).locksGaps)
      return false;
    const footprint = footprintOfStatement(statement, lab.design);
    const locked = [...footprint.rowLocks, ...tablesWritten(footprint)];
    return statements
      .slice(at)
      .some((later) => later.statement.kind === "insert" && locked.includes(later.statement.table));
  });
}

/** A run after which the rival, which counts the rows that it changes, does other work: it is the last of several, say. */
export function tippingCount(lab: Lab, { search, witnesses }: Found, rival: PathSearch): Witness | undefined {
  const written = tablesWritten(footprintOf(search.operation, lab.design));
  const counts = flowOf(rival.operation, lab.design).tests.some(
    ({ left }) => !left.traits.includes("rows") && left.counts.some((table) => written.includes(table)),
  );
  const [wanted] = counts && rival !== search ? rival.acting() : [];
  if (!wanted) return undefined;
  const scope = lab.scopeOfAll([search.operation, rival.operation]);
  const tips = ({ layers, operation, params }: Witness): boolean => {
    const loaded = load(lab, slice(layers, scope));
    if (!loaded) return false;
    const sent = rival.aimed(loaded.start, wanted);
    const [own] = probe(lab, loaded.world, operation, params, false).trails;
    const [before, after] = [loaded, own ?? loaded].map(({ world }) => probe(lab, world, rival.operation, sent, false));
    return before?.acts === true && after?.acts === true && before.path !== after.path;
  };
  return witnesses
    .filter(({ acts, endsOk }) => acts && endsOk)
    .slice(0, MOST_TRIED)
    .find(tips);
}
