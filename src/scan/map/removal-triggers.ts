/** What makes the code remove one key. Only the end of what an entry belongs to comes for every entry. */
import type { CodeNode } from "../code.js";
import { isHandler } from "../facts/callbacks.js";
import { type CodeRoutine, type CodeSite, framesOf, type VariableAccess } from "../facts/program.js";
import { contains, lastName, NONE } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { isAskedFor, testsOf } from "./conditions.js";
import type { Subject } from "./removal.js";
import { CACHES } from "./signs.js";

/** `use` takes the entry in order to use it, and `change` is any other reason. */
export type RemovalTrigger = "end" | "use" | "change";

const ENDS = new Vocabulary(
  `close closed disconnect disconnected end ended finish finished complete completed release done stop stopped unregister
  deregister unsubscribe remove removed delete deleted del destroy destroyed dispose cleanup clean exit leave left expire
  expired timeout cancel evict forget drop discard free teardown terminate prune purge abort detach finalize flush unload
  clear gc sweep reap`,
);
const INVALIDATES = new Vocabulary("invalidate bust refresh reload cache");
const TAKES = new Vocabulary("pop take consume redeem claim exchange verify validate confirm");
const MOST_CALLERS = 8;

function namesEnd({ name }: CodeRoutine): boolean {
  return ENDS.isIn(name) && !INVALIDATES.isIn(name);
}

/** By its function's name, the event that it is for, its place in a `finally` or a callback, or likewise its callers. */
function isAtEnd(site: CodeSite, levels = 2): boolean {
  const { routine } = site;
  const isEnd = (node: CodeNode): boolean =>
    (node.kind === "literal" && node.type === "text" && ENDS.isIn(node.value)) ||
    (node.kind === "member" && ENDS.ends(node.name));
  const isLater = framesOf(site).some(
    (frame) => frame.kind === "callback" || (frame.kind === "attempt" && frame.part === "always"),
  );
  if (namesEnd(routine) || isLater || testsOf(site, false).some((test) => contains(test, isEnd))) return true;
  return routine.callers
    .slice(0, MOST_CALLERS)
    .some(
      ({ how, site: from, isGuess }) =>
        how === "timer" ||
        (how === "call"
          ? levels > 0 && !isGuess && isAtEnd(from, levels - 1)
          : !routine.name && !(routine.func && isHandler(routine.func))),
    );
}

/** What it removes is given to a variable, or back to the caller. */
function isUsed(drop: VariableAccess, { variable, accesses, growths }: Subject): boolean {
  const { routine, line } = drop.site;
  const isTaking = (node: CodeNode): boolean =>
    node.kind === "call" && node.line === line && /^(pop|LoadAndDelete)$/.test(lastName(node));
  const isGivenAway = (variable.feeds ?? NONE).some(({ values }) =>
    values?.some(({ node, unit }) => unit === routine.unit && contains(node, isTaking)),
  );
  const isHeld = (variable.feeds ?? NONE).some(
    (each) => each.role === "local" && each.routine === routine && each.line <= line,
  );
  const isChanged = growths.some(({ site }) => site.routine === routine);
  return isGivenAway || (isAskedFor(drop, accesses) && (TAKES.isIn(routine.name) || (isHeld && !isChanged)));
}

export function isInvalidation({ site }: VariableAccess): boolean {
  const { name } = site.routine;
  return INVALIDATES.starts(name) || (/^_*(clear|reset)/i.test(name) && CACHES.ends(name));
}

/** A key that comes out of another collection is the next to be evicted. */
export function isPicked({ key }: VariableAccess): boolean {
  const named = key?.unit.symbols.get(key.node);
  const given = named?.kind === "variable" ? (named.values ?? NONE).map(({ node }) => node) : NONE;
  return [key?.node, ...given].some(
    (node) => node?.kind === "index" || /^(shift|pop|popleft|next|Front|Back)$/.test(lastName(node)),
  );
}

export function triggerOf(drop: VariableAccess, subject: Subject): RemovalTrigger {
  if (isInvalidation(drop)) return "change";
  if (isAtEnd(drop.site)) return "end";
  if (isPicked(drop)) return "end";
  return isUsed(drop, subject) ? "use" : "change";
}
