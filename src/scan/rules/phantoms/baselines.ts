import { hostOf, type Variable, type VariableAccess } from "../../facts/program.js";
import { testsTime } from "../../map/conditions.js";
import type { MemoryPiece } from "../../map/memory.js";
import { flowOf, storesAmong } from "../../map/reach.js";
import { contains, everyNode, namesAlong } from "../../nodes.js";
import { shownAt } from "../rule.js";

import type { Phantom } from "./phantom.js";
import { isDurable } from "./storage.js";

/** A number that is noted when something starts, and subtracted from another when it ends, for a result that is stored. */
export function ofBaseline(piece: MemoryPiece, write: VariableAccess): Phantom | undefined {
  if (!write.value || testsTime(write.value) || /time|_at$|At$/.test(piece.variable.name)) return undefined;
  // What goes through all entries, or adds them up, is about no one start.
  const isNear = ({ role, iterates, accesses }: Variable): boolean =>
    (role === "local" || role === "parameter") && !iterates && !accesses?.some(({ does }) => does === "count");
  const carriers = [...flowOf([piece.variable], "feeds", 2, isNear)].filter(isNear);
  const names = new Set([piece.variable.name, ...carriers.map(({ name }) => name)]);
  for (const { routine } of carriers) {
    if (!routine?.func || hostOf(routine) === write.site.routine) continue;
    let difference: Variable | undefined;
    everyNode(routine.func.body, (node) => {
      const subtracts = (part: typeof node): boolean =>
        part.kind === "operation" &&
        part.operator === "-" &&
        namesAlong(part.parts[1]).some((name) => names.has(name)) &&
        !testsTime(part);
      const target =
        node.kind === "assign" && node.value && contains(node.value, subtracts)
          ? routine.unit.symbols.get(node.target)
          : undefined;
      if (target?.kind === "variable") difference ??= target;
      return true;
    });
    const host = difference?.routine && hostOf(difference.routine);
    const store = host?.stores.find(
      (each) => each.writes && isDurable(each) && each.site.line > (difference?.line ?? 0),
    );
    const kept = store ?? (difference && storesAmong(flowOf([difference], "feeds", 4)).find(isDurable));
    if (!difference || !kept || !difference.feeds?.length) continue;
    return {
      severity: "med",
      write,
      message: `${piece.name} keeps a starting value only in memory, and ${difference.name} is worked out from it and stored. A restart in between loses the start, and with it the result.`,
      doubt: "the two are taken to lie far enough apart for a restart to come between",
      more: [
        { file: difference.unit.file, line: difference.line, text: "is subtracted" },
        shownAt(kept.site, "the result is stored"),
      ],
    };
  }
  return undefined;
}
