/** What becomes of a call that fails. */
import type { CodeNode } from "../code.js";
import { type CodeSite, framesOf } from "../facts/program.js";
import { contains, everyNode, lastName, NONE } from "../nodes.js";

/** Where a failure is noticed and goes no further. */
export interface Swallowing extends CodeSite {
  /** The function ends there. */
  readonly leaves: boolean;
}

const FAILURES = /^(err|error|\w+Err)$/;
/** How far below a call its outcome is looked at. */
const MOST_LINES = 8;

function has(body: readonly CodeNode[], test: (node: CodeNode) => boolean): boolean {
  return body.some((statement) => contains(statement, test));
}

export function swallowingOf(site: CodeSite): Swallowing | undefined {
  const { routine } = site;
  const isExit = (node: CodeNode): boolean => node.kind === "exit";
  for (const frame of framesOf(site)) {
    const rescue = frame.kind === "attempt" && frame.part === "body" ? frame.node.rescue : undefined;
    if (frame.kind !== "attempt" || !rescue) continue;
    const isPassedOn = has(rescue, (node) => node.kind === "exit" && node.how === "throw");
    return isPassedOn ? undefined : { routine, line: frame.node.line, leaves: has(rescue, isExit) };
  }
  // A function with a result can pass a failure on, by returning it now or by keeping it for later.
  const mayPassOn = (node: CodeNode): boolean =>
    !!routine.func?.result && (node.kind === "assign" || (node.kind === "exit" && node.how !== "skip"));
  let [found, isSettled]: [Swallowing | undefined, boolean] = [undefined, false];
  everyNode(routine.func?.body ?? NONE, (node) => {
    if (isSettled || !("line" in node) || node.line < site.line || node.line > site.line + MOST_LINES)
      return !isSettled;
    const isTest = node.kind === "branch" && contains(node.test, (part) => FAILURES.test(lastName(part)));
    const body = isTest ? [...node.yes, ...node.no] : NONE;
    isSettled = isTest || (node.kind === "call" && lastName(node) === "catch");
    if (isSettled && !has(body, mayPassOn)) found = { routine, line: node.line, leaves: has(body, isExit) };
    return !isSettled;
  });
  return found;
}
