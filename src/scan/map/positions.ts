/** State that says how far a program has read in something that outlives it. */
import type { CallNode, CodeNode } from "../code.js";
import type { CodeRoutine, CodeSite, Store, Variable, VariableAccess } from "../facts/program.js";
import { contains, everyNode, lastName, NONE } from "../nodes.js";
import { calleesOf, flowOf, storesAmong } from "./reach.js";

export interface ReadingPosition {
  /** Where reading goes on from it. */
  readonly read: CodeSite;
  readonly advance: VariableAccess;
}

const STEPS = 6;

/** The reads of a file, a database or Redis whose results reach it. */
function readsFeeding(variable: Variable): Store[] {
  const isPassing = ({ role }: Variable): boolean => role === "local" || role === "result";
  return storesAmong(flowOf([variable], "fedBy", STEPS, isPassing)).filter(
    ({ place }) => place !== "service" && place !== "storage",
  );
}

function leadsTo(call: CallNode, { calls }: CodeRoutine, read: Store): boolean {
  return (
    read.call === call ||
    calls.some((edge) => edge.call === call && !edge.isGuess && calleesOf(edge.callee, 1).has(read.site.routine))
  );
}

/** One function gives it to a read or a seek, and afterwards sets it by what that brought. */
export function positionOf(variable: Variable): ReadingPosition | undefined {
  const { accesses = NONE, feeds = NONE } = variable;
  const changes = accesses.filter(
    ({ does, value, site: { routine } }) =>
      ["replace", "count", "grow"].includes(does) &&
      value &&
      value.kind !== "literal" &&
      routine.func &&
      !routine.func.isConstructor,
  );
  const [advance] = changes;
  // What another function sets as well may be restored there.
  if (!advance || advance.guess || changes.some(({ site }) => site.routine !== advance.site.routine)) return undefined;
  const { routine } = advance.site;
  if (!accesses.some(({ does, site }) => does === "read" && site.routine === routine && site.line < advance.site.line))
    return undefined;
  const names = new Set(
    [variable, ...feeds.filter((each) => each.role === "local" && each.routine === routine)].map(({ name }) => name),
  );
  const isIt = (node: CodeNode): boolean => (node.kind === "name" || node.kind === "member") && names.has(node.name);
  const reads = readsFeeding(variable);
  let line: number | undefined;
  everyNode(routine.func?.body ?? NONE, (node) => {
    if (node.kind !== "call" || node.line >= advance.site.line) return true;
    const isGiven = [...node.args, ...node.named.map(({ value }) => value)].some((arg) => contains(arg, isIt));
    if (isGiven && (/^seek$/i.test(lastName(node)) || reads.some((read) => leadsTo(node, routine, read))))
      line ??= node.line;
    return true;
  });
  return line === undefined ? undefined : { read: { routine, line }, advance };
}
