/** A bound with no removal: a full collection takes no new key. */
import type { CodeNode } from "../code.js";
import type { VariableAccess, VariablePath } from "../facts/program.js";
import { contains, lastName, NONE } from "../nodes.js";
import { isSame, testsOf, testsSize } from "./conditions.js";

/** A limit on how many there are, and not on each. */
const MOST_ENTRIES = /^_*max\w*(entries|keys|items|tracked\w*)$/i;

export function isRefusedWhenFull({ site, key, depth }: VariableAccess, holders: readonly VariablePath[]): boolean {
  const { calls, func } = site.routine;
  const measures = (node: CodeNode): boolean => testsSize(node, holders, depth);
  const asksHelper = (node: CodeNode): boolean =>
    node.kind === "call" &&
    calls.some(({ call, callee, isGuess }) => call === node && !isGuess && !!callee.func?.body.some(measures));
  const isFull = (test: CodeNode): boolean =>
    measures(test) || (!depth && contains(test, (node) => MOST_ENTRIES.test(lastName(node)) || asksHelper(node)));
  // Past the limit, new keys are counted under one that stands for all others.
  const folds = (node: CodeNode): boolean =>
    node.kind === "branch" &&
    node.line <= site.line &&
    node.yes.some((each) => each.kind === "assign" && isSame(each.target, key?.node)) &&
    measures(node.test);
  return testsOf(site).some(isFull) || (func?.body ?? NONE).some((statement) => contains(statement, folds));
}
