/** What is taken out of an accumulator, and whether it comes back. */
import type { CodeNode } from "../../code.js";
import { isEmpty } from "../../facts/accesses.js";
import {
  type CodeRoutine,
  type CodeSite,
  type Edge,
  framesOf,
  hostOf,
  type Variable,
  type VariableAccess,
} from "../../facts/program.js";
import type { MemoryPiece } from "../../map/memory.js";
import { calleesOf, flowOf } from "../../map/reach.js";
import { contains, lastName, NONE } from "../../nodes.js";

export function isPutBack({ accesses }: MemoryPiece, { routine, line }: CodeSite): boolean {
  // A buffer often has the interface of the store behind it, and is not that store.
  const isNamesake = (edge: Edge): boolean =>
    !!edge.call &&
    edge.callee.owner === routine.owner &&
    routine.calls.some(({ call, callee }) => call === edge.call && callee.owner?.declared?.isInterface);
  const later = routine.calls
    .filter((edge) => (edge.site.line >= line || edge.how !== "call") && !isNamesake(edge))
    .flatMap(({ callee }) => [...calleesOf(callee, 2)]);
  const adds = ({ does, value, site }: VariableAccess): boolean =>
    !isEmpty(value) &&
    (does === "grow" || does === "count" || does === "replace" || (does === "trim" && site.line !== line));
  const isAfter = (site: CodeSite): boolean =>
    site.line >= line || framesOf(site).some((frame) => frame.kind === "attempt" && frame.part === "always");
  return accesses.some(
    (access) =>
      adds(access) && (access.site.routine === routine ? isAfter(access.site) : later.includes(access.site.routine)),
  );
}

/** The lists that a loop fills with what it takes out. */
function gatheredBy(variable: Variable, site: CodeSite): Variable[] {
  const loop = framesOf(site).find((frame) => frame.kind === "loop" && !frame.endless);
  const isFilled = ({ accesses = [], line }: Variable): boolean =>
    !!loop &&
    "line" in loop &&
    line < loop.line &&
    accesses.some(({ does, site: at }) => does === "grow" && framesOf(at).includes(loop));
  const isLocal = ({ role }: Variable): boolean => role === "local";
  return loop ? [...flowOf([variable], "feeds", 4, isLocal)].filter((each) => isLocal(each) && isFilled(each)) : [];
}

/** What was taken out before the reset, and each function that holds it then: this one, or a caller that it is returned to. */
export function batchesOf({ variable }: MemoryPiece, reset: CodeSite): Map<CodeRoutine, Variable[]> {
  const { routine, line } = reset;
  const isOwn = (each: Variable): boolean =>
    each.role === "local" && !!each.routine && hostOf(each.routine) === routine;
  const copies = (variable.feeds ?? NONE).filter((each) => isOwn(each) && each.line <= line);
  const batches = new Map<CodeRoutine, Variable[]>();
  for (const each of flowOf(
    [...copies, ...gatheredBy(variable, reset)],
    "feeds",
    5,
    (next) => next.role === "local" || next === routine.result,
  )) {
    const host = each.role === "local" && each.routine ? hostOf(each.routine) : undefined;
    // `store(take())` has no name for the batch.
    const callers = each === routine.result ? routine.callers.map(({ site }) => site.routine) : NONE;
    for (const holder of host ? [host] : new Set(callers))
      batches.set(holder, [...(batches.get(holder) ?? NONE), each]);
  }
  return batches;
}

/** It moves items into a batch: `splice(0, 100)`, or a loop that pops them into a list. */
export function takesBatch({ variable }: MemoryPiece, { does, depth, site, guess }: VariableAccess): boolean {
  if (does !== "trim" || depth || guess) return false;
  if (gatheredBy(variable, site).length > 0) return true;
  return (variable.feeds ?? NONE).some(
    ({ role, values = NONE, accesses = NONE }) =>
      role === "local" &&
      (values.some(({ node }) => node.kind === "call" && node.line === site.line && lastName(node) === "splice") ||
        accesses.some(
          (each) => each.does === "grow" && each.site.routine === site.routine && each.site.line === site.line,
        )),
  );
}

/** A loop through it, or one that runs while it has any, takes its entries out one at a time. */
export function takesEach({ variable }: MemoryPiece, { does, depth, site, guess }: VariableAccess): boolean {
  if ((does !== "drop" && does !== "trim") || depth || guess) return false;
  const { frame } = site;
  if (frame?.kind !== "loop" || frame.endless) return false;
  const isIt = (node: CodeNode): boolean => lastName(node) === variable.name;
  return frame.over.some((place) => place.variable === variable) || (!!frame.test && contains(frame.test, isIt));
}
