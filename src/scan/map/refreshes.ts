/** Removals that a write of the same key undoes. */
import type { CodeNode } from "../code.js";
import { type CodeSite, type Enclosure, framesOf, type VariableAccess } from "../facts/program.js";
import { lastName, NONE, spelled } from "../nodes.js";
import { exclude, isSame } from "./conditions.js";
import { argumentOf } from "./keys/sources.js";
import type { Subject } from "./removal.js";

type Branch = Extract<Enclosure, { kind: "branch" }>;

/** So near, a write is taken to belong to the removal, whatever it depends on. */
const NEAR = 12;

function isBranch(frame: Enclosure): frame is Branch {
  return frame.kind === "branch";
}

/** The name that a condition consists of, and the value that this has on its side. */
function flagOf({ node: { test }, side }: Branch): string | undefined {
  const isNegated = test.kind === "operation" && test.operator === "not";
  const flag = isNegated ? test.parts[0] : test;
  return flag?.kind === "name" ? `${flag.name} ${(side === "yes") !== isNegated}` : undefined;
}

/** The flags that the way to a site has tested or set. */
function flagsAt(site: CodeSite): string[] {
  const setBy = (node: CodeNode): string[] =>
    node.kind === "assign" && node.value?.kind === "literal"
      ? [`${spelled(node.target)} ${node.value.value.toLowerCase()}`]
      : [];
  return framesOf(site)
    .filter(isBranch)
    .flatMap((frame) => [flagOf(frame) ?? [], frame.isPast ? NONE : frame.node[frame.side].flatMap(setBy)].flat());
}

/** It is the way that is taken when the key is not there, as it is not after the removal. */
function isForMissing({ node, side }: Branch, key: CodeNode, { accesses }: Subject, { routine }: CodeSite): boolean {
  const asked = node.test.kind === "operation" && node.test.operator === "and" ? node.test.parts[0] : node.test;
  const isPresence =
    asked?.kind === "operation" ? asked.operator === "in" : /^(has|ok|exists|found)$/.test(lastName(asked));
  const isLookUp = ({ does, site, key: other }: VariableAccess): boolean =>
    does === "read" && site.routine === routine && site.line === node.line && isSame(other?.node, key);
  return side === "no" && isPresence && accesses.some(isLookUp);
}

/** Whatever passes the first site goes on to the write, as far as the conditions between them go. */
function leadsTo(from: CodeSite, { site }: VariableAccess, key: CodeNode, subject: Subject): boolean {
  const [own, flags] = [framesOf(from), flagsAt(from)];
  const leaves = own.some(
    (frame) =>
      isBranch(frame) &&
      !frame.isPast &&
      !framesOf(site).includes(frame) &&
      frame.node[frame.side].at(-1)?.kind === "exit",
  );
  const isMet = (frame: Enclosure): boolean =>
    own.includes(frame) ||
    (isBranch(frame) && (flags.includes(flagOf(frame) ?? "") || isForMissing(frame, key, subject, site)));
  return !leaves && framesOf(site).every(isMet);
}

function writesAfter(site: CodeSite, key: CodeNode, depth: number, { growths }: Subject): VariableAccess[] {
  if (!framesOf(site).every(isBranch)) return [];
  return growths.filter(
    (growth) =>
      growth.depth === depth &&
      growth.site.routine === site.routine &&
      growth.site.line > site.line &&
      !exclude(growth.site, site) &&
      isSame(growth.key?.node, key),
  );
}

/** Dropped and put back at once, to move it to the end or to give it a new value. */
export function isRefresh({ site, key, depth }: VariableAccess, subject: Subject): boolean {
  return !!key && writesAfter(site, key.node, depth, subject).some((growth) => growth.site.line < site.line + NEAR);
}

/** The same path puts it back further on, in its own function or in each caller. */
export function isPutBackLater({ site, key, depth }: VariableAccess, subject: Subject): boolean {
  if (!key) return false;
  const isUndone = (from: CodeSite, under: CodeNode): boolean =>
    writesAfter(from, under, depth, subject).some((growth) => leadsTo(from, growth, under, subject));
  if (isUndone(site, key.node)) return true;
  const parameter = key.unit.symbols.get(key.node);
  if (parameter?.kind !== "variable" || !site.routine.parameters.includes(parameter)) return false;
  const { callers, func, owner } = site.routine;
  // Code that was not read may call a public method to remove for good.
  if (!callers.length || (owner && !func?.isPrivate) || !framesOf(site).every(isBranch)) return false;
  return callers.every(({ how, call, site: from }) => {
    const given = how === "call" && call ? argumentOf(call, parameter) : undefined;
    return !!given && isUndone(from, given);
  });
}
