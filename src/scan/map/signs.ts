/** What the code around a collection gives away: that it is kept for long, and for things that come and go. */
import type { CodeNode } from "../code.js";
import type { CodeSite, Variable, VariableAccess } from "../facts/program.js";
import { contains, lastName, NONE } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { checksExpiry, isInLoop, testsDeadline, testsExpiry, testsOf } from "./conditions.js";
import { flowOf } from "./reach.js";

export const PER_CALLER = new Vocabulary("limiter lock mutex mutexes attempt throttle breaker");
/** What remembers that something has happened, which happens to ever new things. */
export const MEMORIES = new Vocabulary("cooldown seen processed dedup dedupe handled notified history");
export const CACHES = new Vocabulary("cache cached memo");
/** A function that starts so removes its entry whether or not that has expired. */
export const ENDS_ENTRY = new Vocabulary("delete remove finish close unregister");
const CLOCKS = /^(now|Now|utcnow|time|monotonic|Date)$/;

/** What is put in, and what that was given if it is a variable. */
export function valuesOf(value: CodeNode | undefined, { routine }: CodeSite): CodeNode[] {
  const made = value && routine.unit.symbols.get(value);
  return [value ?? [], made?.kind === "variable" ? (made.values ?? NONE).map(({ node }) => node) : []].flat();
}

export function isClock(node: CodeNode): boolean {
  return node.kind === "call"
    ? node.args.length === 0 && CLOCKS.test(lastName(node))
    : node.kind === "name" && node.name === "now";
}

/** It notes the time, and so records something that happened. */
export function isStamped(value: CodeNode | undefined, site: CodeSite): boolean {
  return valuesOf(value, site).some((node) => contains(node, isClock));
}

/** What is put in says when it expires: `{ expiresAt }`, or the time now and some more. */
export function hasDeadline({ value, site }: VariableAccess): boolean {
  const isLater = (node: CodeNode): boolean =>
    node.kind === "call"
      ? lastName(node) === "Add" && isStamped(node.callee, site)
      : node.kind === "operation" && node.operator === "+" && isStamped(node.parts[0], site);
  const isNamed = (node: CodeNode): boolean =>
    node.kind === "make" &&
    node.entries.some((entry) => /^expir/i.test(entry.name ?? "") && valuesOf(entry.value, site).some(isLater));
  return valuesOf(value, site).some((node) => isLater(node) || isNamed(node));
}

/** Where an entry is added or looked up, the code asks whether it has expired. */
export function hasExpiry(accesses: readonly VariableAccess[]): boolean {
  const readers = new Set(accesses.filter(({ does, key }) => does === "read" && key).map(({ site }) => site.routine));
  return (
    accesses.some(({ does, site }) => does === "grow" && testsOf(site).some(testsExpiry)) ||
    [...readers].some(({ func }) => checksExpiry(func?.body ?? NONE))
  );
}

/** Tells whether a condition is about the collection, or about what was taken from it. */
export function entryTestOf(variable: Variable): (test: CodeNode) => boolean {
  const copies = [...flowOf([variable], "feeds", 2, ({ role }) => role === "local")].filter(
    ({ role }) => role === "local",
  );
  const names = new Set([variable.name, ...copies.map(({ name }) => name)]);
  return (test: CodeNode): boolean => contains(test, (node) => names.has(lastName(node)));
}

/** Where an entry is looked up, the code asks whether that entry has expired. */
export function expiresOnRead(variable: Variable, accesses: readonly VariableAccess[]): boolean {
  const isOfEntry = entryTestOf(variable);
  const readers = new Set(
    accesses.filter(({ does, key, site }) => does === "read" && key && !isInLoop(site)).map(({ site }) => site.routine),
  );
  const isExpiring = (node: CodeNode): boolean =>
    node.kind === "branch" && testsDeadline(node.test) && isOfEntry(node.test);
  return [...readers].some(
    ({ func, name }) => !ENDS_ENTRY.starts(name) && func?.body.some((statement) => contains(statement, isExpiring)),
  );
}

/** Nobody writes an expiry, a lock or a history for an object that is dropped after one use. */
export function isMeantToLast(variable: Variable, accesses: readonly VariableAccess[]): boolean {
  const { name, owner, declaredType } = variable;
  const isExported = !!owner?.declared && /^[A-Z]/.test(owner.name);
  const isShared = [...(owner?.fields.values() ?? NONE)].some(({ declaredType, values }) =>
    /^(RW|R)?(Mutex|Lock)$/.test(declaredType?.name ?? lastName(values?.[0]?.node)),
  );
  const isNamed = [PER_CALLER, MEMORIES, CACHES].some((words) => words.isIn(name));
  return (isExported && (isNamed || isShared || declaredType?.from === "sync")) || expiresOnRead(variable, accesses);
}
