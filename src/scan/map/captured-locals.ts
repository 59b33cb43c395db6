/** Local variables that are still in use when their function has done its first work. */
import { type CodeRoutine, type CodeSite, framesOf, type Variable, type VariableAccess } from "../facts/program.js";
import { type Phases, REQUEST } from "./phases.js";

/** A local record is used wherever its fields are. */
function accessesOf({ accesses = [], values = [], unit }: Variable): VariableAccess[] {
  const made = values.flatMap(({ node }) => (node.kind === "make" && unit.symbols.get(node)) || []);
  const fields = made.flatMap((each) => (each.kind === "owner" ? [...each.fields.values()] : []));
  return [...accesses, ...fields.flatMap((field) => field.accesses?.filter(({ guess }) => !guess) ?? [])];
}

/** Whether an inner function can still be called when the outer one has returned. */
function outlives(inner: CodeRoutine, outer: CodeRoutine, depth = 3): boolean {
  if (inner === outer || depth === 0) return false;
  if (inner.owner?.declared && inner.parent === outer) return true;
  return inner.callers.some(
    ({ how, site }) => how !== "call" || (site.routine !== inner && outlives(site.routine, outer, depth - 1)),
  );
}

/** It is declared before a loop which serves for ever, and grows inside it. */
function isServedBy({ accesses = [], line }: Variable): boolean {
  const loopLine = (site: CodeSite): number =>
    framesOf(site).flatMap((frame) => (frame.kind === "loop" && frame.endless ? [frame.line] : []))[0] ?? 0;
  return accesses.some(({ site, does }) => does === "grow" && loopLine(site) > line);
}

export function outlastsCall(variable: Variable, host: CodeRoutine, phases: Phases): boolean {
  const accesses = accessesOf(variable);
  const result = variable.routine?.result;
  if (!host.func)
    return !(result && variable.feeds?.includes(result)) && accesses.some(({ site }) => site.routine !== host);
  // A function that reads at its end what its callbacks gathered has waited for them.
  const lastGrowth = Math.max(
    ...accesses.flatMap(({ does, site }) => (does === "grow" && site.routine !== host ? [site.line] : [])),
  );
  const isAwaited =
    lastGrowth > 0 &&
    accesses.some(
      ({ does, site }) => (does === "size" || does === "each") && site.routine === host && site.line > lastGrowth,
    );
  const isReturned = host.result?.values?.some(({ node, unit }) => unit.symbols.get(node) === variable);
  // A record that is passed on is used by other functions, which says nothing of how long.
  const isInner = ({ parent }: CodeRoutine): boolean => !!parent && (parent === host || isInner(parent));
  const isCaptured = accesses.some(({ site }) => isInner(site.routine) && outlives(site.routine, host));
  return (!isAwaited && !isReturned && isCaptured) || (!(phases.of(host) & REQUEST) && isServedBy(variable));
}
