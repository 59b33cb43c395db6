import type { CodeNode } from "../code.js";
import { type CodeRoutine, framesOf, type VariableAccess } from "../facts/program.js";
import { contains, NONE } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { comparesTimes, isAskedFor, isInLoop, testsEmptiness, testsExpiry, testsOf, testsTime } from "./conditions.js";
import { PERIODIC } from "./phases.js";
import type { Subject } from "./removal.js";
import { ENDS_ENTRY, entryTestOf } from "./signs.js";

const LOOKS_UP = new Vocabulary("get lookup peek has is");
const TAKES = new Vocabulary("and or take pop consume");

/** The entry is looked up, found too old, and dropped: which never happens to one that nobody asks for. */
export function isOnRead(access: VariableAccess, subject: Subject): boolean {
  const { site, key } = access;
  const { variable, phases } = subject;
  const isLater =
    framesOf(site).some(
      (frame) => frame.kind === "callback" || (frame.kind === "attempt" && frame.part === "always"),
    ) || phases.at(site) === PERIODIC;
  if (!key || isLater || isInLoop(site) || isForEach(site.routine, subject)) return false;
  const isOfEntry = entryTestOf(variable);
  if (testsOf(site, false).some((test) => testsTime(test) && isOfEntry(test))) return true;
  // Where a take asks only whether the entry is there, a look-up that drops it has found something wrong with it.
  const isLookUp = LOOKS_UP.starts(site.routine.name) && !TAKES.isIn(site.routine.name);
  if (isLookUp && isAskedFor(access, subject.accesses) && testsOf(site).length > 1 && testsOf(site, false).length > 0)
    return true;
  const isExpiring = (node: CodeNode): boolean =>
    subject.hasValues && node.kind === "branch" && testsExpiry(node.test) && isOfEntry(node.test);
  const body = site.routine.func?.body ?? NONE;
  if (!ENDS_ENTRY.starts(site.routine.name) && body.some((statement) => contains(statement, isExpiring))) return true;
  // A sliding window drops what is too old from its entry, and then the entry if that leaves it empty.
  const [nearest] = testsOf(site, false);
  const isBare = (test: CodeNode): boolean =>
    test.kind === "name" || (test.kind === "operation" && test.operator === "not");
  const isEmptied = !!nearest && (testsEmptiness(nearest) || isBare(nearest)) && isOfEntry(nearest);
  return isEmptied && comparesTimes(body);
}

/** A timer calls it, or a loop through the collection does. */
export function isForEach({ callers }: CodeRoutine, { accesses }: Subject): boolean {
  return callers.some(
    ({ how, site }) =>
      how === "timer" ||
      (isInLoop(site) &&
        accesses.some((other) => other.does === "each" && !other.depth && other.site.routine === site.routine)),
  );
}
