import type { CodeNode } from "../code.js";
import { isEmpty } from "../facts/accesses.js";
import { type CodeSite, type Enclosure, framesOf, type VariableAccess, type VariablePath } from "../facts/program.js";
import { contains, everyNode, lastName, spelled } from "../nodes.js";
import { Vocabulary } from "../words.js";

const CLOCK = new Vocabulary(
  "now since until after before monotonic utcnow elapsed age cutoff stale idle timeout threshold",
);
const EXPIRY = new Vocabulary("expire expired expiry expiration ttl deadline");
const SHORT_FOR_EXPIRY = new Vocabulary("exp until");
const LIMITS = new Vocabulary("max limit capacity cap maxsize");
const REFERENCES = new Vocabulary("ref refcount users holders waiters");
const ORDERINGS = ["<", "<=", ">", ">="];

function mentions(test: CodeNode, words: Vocabulary): boolean {
  return contains(test, (node) => (node.kind === "name" || node.kind === "member") && words.isIn(node.name));
}

/** The conditions that a site stands under, the nearest first. */
export function testsOf(site: CodeSite, withPast = true): CodeNode[] {
  return framesOf(site).flatMap((frame) => {
    if (frame.kind === "branch") return withPast || !frame.isPast ? [frame.node.test] : [];
    return frame.kind === "loop" && frame.test ? [frame.test] : [];
  });
}

export function testsExpiry(test: CodeNode): boolean {
  return mentions(test, EXPIRY);
}

export function testsTime(test: CodeNode): boolean {
  // `if (timeout)` asks whether there is one.
  if (test.kind === "name" && !/expired|stale/i.test(test.name)) return false;
  return (
    testsExpiry(test) ||
    mentions(test, CLOCK) ||
    contains(test, (node) => node.kind === "call" && lastName(node) === "time")
  );
}

/** It asks whether something has expired. */
export function checksExpiry(body: readonly CodeNode[]): boolean {
  return body.some((statement) => contains(statement, (node) => node.kind === "branch" && testsDeadline(node.test)));
}

/** Also by a short name, such as `until`, where a clock bears that out. */
export function testsDeadline(test: CodeNode): boolean {
  return testsExpiry(test) || (testsTime(test) && mentions(test, SHORT_FOR_EXPIRY));
}

export function comparesTimes(body: readonly CodeNode[]): boolean {
  let found = false;
  everyNode(body, (node) => {
    found ||= node.kind === "operation" && ORDERINGS.includes(node.operator) && testsTime(node);
    found ||= node.kind === "call" && /^(After|Before)$/.test(lastName(node));
    return !found;
  });
  return found;
}

function sized(node: CodeNode): CodeNode | undefined {
  if (node.kind === "operation") return node.operator === "size" ? node.parts[0] : undefined;
  return node.kind === "call" && node.callee.kind === "member" && /^(len|size)$/i.test(node.callee.name)
    ? node.callee.of
    : undefined;
}

/** Whether an expression is one of these at a depth: `hits[ip]` and `hits.get(ip)` are one below `hits`. */
function isAt(node: CodeNode | undefined, holders: readonly VariablePath[], depth: number): boolean {
  if (node?.kind === "index") return isAt(node.of, holders, node.key ? depth - 1 : depth);
  if (node?.kind === "call" && node.callee.kind === "member")
    return isAt(node.callee.of, holders, node.args.length ? depth - 1 : depth);
  const name = lastName(node);
  return holders.some((holder) => holder.depth === depth && holder.variable.name === name);
}

/** Whether it compares the size of a collection, or at a depth that of an entry, with a limit. */
export function testsSize(test: CodeNode, holders: readonly VariablePath[], depth: number): boolean {
  return contains(test, (node) => {
    if (node.kind !== "operation" || ![...ORDERINGS, "=="].includes(node.operator) || node.parts.some(isEmpty))
      return false;
    return node.parts.some((part) => contains(part, (inner) => !!sized(inner) && isAt(sized(inner), holders, depth)));
  });
}

/** Whether it asks if some collection has grown past a size. */
export function testsAnySize(test: CodeNode): boolean {
  return (
    test.kind === "operation" &&
    /^>=?$/.test(test.operator) &&
    !!test.parts[0] &&
    !!sized(test.parts[0]) &&
    !test.parts.some(isEmpty)
  );
}

export function testsLimit(test: CodeNode): boolean {
  return contains(
    test,
    (node) => node.kind === "operation" && ORDERINGS.includes(node.operator) && mentions(node, LIMITS),
  );
}

export function testsEmptiness(test: CodeNode): boolean {
  return contains(test, (node) => {
    if (node.kind !== "operation" || !node.parts.some(sized)) return false;
    return node.operator === "not" || node.parts.some(isEmpty);
  });
}

export function testsReferences(test: CodeNode): boolean {
  return testsEmptiness(test) || (mentions(test, REFERENCES) && contains(test, isEmpty));
}

/** Whether a site runs only while something of this name is missing, as where it is made on first use. */
export function isFirstUse(site: CodeSite, name: string): boolean {
  const isIt = (node: CodeNode): boolean => (node.kind === "name" || node.kind === "member") && node.name === name;
  const isComparedBy = (node: CodeNode, operator: string): boolean =>
    node.kind === "operation" && node.operator === operator && node.parts.some(isIt) && node.parts.some(isEmpty);
  const isMissing = (node: CodeNode): boolean =>
    isComparedBy(node, "==") || (node.kind === "operation" && node.operator === "not" && node.parts.some(isIt));
  const isThere = (node: CodeNode): boolean => isComparedBy(node, "!=");
  return framesOf(site).some(
    (frame) =>
      frame.kind === "branch" &&
      (frame.side === "yes"
        ? contains(frame.node.test, isMissing)
        : isIt(frame.node.test) || contains(frame.node.test, isThere)),
  );
}

/** It is made beside something else, in the branch that finds that missing. */
export function isMadeWithOther(site: CodeSite): boolean {
  const { frame } = site;
  if (frame?.kind !== "branch" || frame.isPast) return false;
  return frame.node[frame.side].some(
    (node) =>
      node.kind === "assign" &&
      node.target.kind === "member" &&
      node.value?.kind === "make" &&
      isFirstUse({ ...site, frame: { ...frame, outer: undefined } }, node.target.name),
  );
}

/** It stands in `if (!entry) { ...; continue; }`, and so only tidies up after what is gone already. */
export function isUnderAbsence({ frame }: CodeSite): boolean {
  if (frame?.kind !== "branch" || frame.side !== "yes" || frame.node.yes.at(-1)?.kind !== "exit") return false;
  const { test } = frame.node;
  return test.kind === "operation" && test.operator === "not" && test.parts[0]?.kind === "name";
}

/** It runs for each of a number of things, which a loop that serves for ever does not count as. */
export function isInLoop(site: CodeSite): boolean {
  return framesOf(site).some((frame) => frame.kind === "loop" && !frame.endless);
}

/** Whether no run of one function passes both sites. */
export function exclude(a: CodeSite, b: CodeSite): boolean {
  const others = framesOf(b);
  const isOpposite = (frame: Enclosure): boolean =>
    frame.kind === "branch" &&
    others.some((other) => other.kind === "branch" && other.node === frame.node && other.side !== frame.side);
  return framesOf(a).some(isOpposite);
}

export function isSame(a: CodeNode | undefined, b: CodeNode | undefined): boolean {
  return !!a && !!b && a.kind !== "literal" && spelled(a) !== "" && spelled(a) === spelled(b);
}

/** Its function looks the same key up before it. */
export function isAskedFor({ site, key }: VariableAccess, accesses: readonly VariableAccess[]): boolean {
  return accesses.some(
    (other) =>
      other.does === "read" &&
      other.site.routine === site.routine &&
      other.site.line <= site.line &&
      isSame(other.key?.node, key?.node),
  );
}

/** It goes through the keys only to find those of one thing: `if (key.startsWith(id))`. */
export function isForOneGroup({ site }: VariableAccess): boolean {
  const [nearest] = testsOf(site, false);
  return isInLoop(site) && nearest?.kind === "call" && /^(starts_?with|HasPrefix)$/i.test(lastName(nearest));
}
