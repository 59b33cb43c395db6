/** What becomes of a call that fails. */
import type { CallNode, CodeNode } from "../code.js";
import { type CodeSite, framesOf } from "../facts/program.js";
import { contains, everyNode, lastName, NONE } from "../nodes.js";

/** Where a failure is noticed and goes no further. */
export interface Swallowing extends CodeSite {
  /** The function ends there, or the round of its loop does. */
  readonly leaves: boolean;
  /** What follows that loop still runs. */
  readonly onlySkips?: boolean;
}

const FAILURES = /^(err|error|\w+Err)$/;
/** How far below a call its outcome is looked at. */
const MOST_LINES = 8;

function has(body: readonly CodeNode[], test: (node: CodeNode) => boolean): boolean {
  return body.some((statement) => contains(statement, test));
}

/** It stands in a `catch`, or under `if err != nil`. */
export function isOnFailure(site: CodeSite): boolean {
  const frames = framesOf(site);
  const isFailure = (test: CodeNode): boolean =>
    test.kind === "operation" && test.operator === "!=" && FAILURES.test(lastName(test.parts[0]));
  const isCatch = (node: CodeNode): boolean =>
    node.kind === "call" &&
    lastName(node) === "catch" &&
    node.line === site.line &&
    !contains(node, (part) => /^(then|finally)$/.test(lastName(part)) && "line" in part && part.line === site.line);
  return frames.some((frame) => {
    if (frame.kind === "attempt") return frame.part === "rescue";
    if (frame.kind === "callback") return has(site.routine.func?.body ?? NONE, isCatch);
    return frame.kind === "branch" && frame.side === "yes" && isFailure(frame.node.test);
  });
}

/** Nothing looks at how it went: its result is left unread, or it is only waited for until it has settled. */
export function ignoringOf({ routine, line }: CodeSite, call: CallNode): Swallowing | undefined {
  const isIt = (node: CodeNode): boolean => node === call;
  const dropsResult = (node: CodeNode): boolean =>
    isIt(node) ||
    (node.kind === "assign" && node.target.kind === "operation" && node.value === call) ||
    (node.kind === "operation" && node.operator === "spawn" && node.parts.some(isIt));
  const settles = (node: CodeNode): boolean => {
    let isInside = false;
    everyNode(lastName(node) === "allSettled" && node.kind === "call" ? node.args : NONE, (part) => {
      isInside ||= isIt(part);
      return !isInside;
    });
    return isInside;
  };
  // `_, err := ...` gives its failure to a second assignment on the same line.
  const isUnread = (body: readonly CodeNode[]): boolean =>
    body.some((node, at) => {
      const next = body[at + 1];
      if (next?.kind === "assign" && next.line === line && next.target.kind === "name") return false;
      return routine.unit.language.returnsFailures ? dropsResult(node) : settles(node);
    });
  let found = false;
  everyNode(routine.func ? [routine.func] : NONE, (node) => {
    if (node.kind === "branch") found ||= isUnread(node.yes) || isUnread(node.no);
    else if ("body" in node) found ||= isUnread(node.body);
    return !found;
  });
  return found ? { routine, line, leaves: false } : undefined;
}

export function swallowingOf(site: CodeSite): Swallowing | undefined {
  const { routine } = site;
  const isExit = (node: CodeNode): boolean => node.kind === "exit";
  const endOf = (line: number, body: readonly CodeNode[]): Swallowing => ({
    routine,
    line,
    leaves: has(body, isExit),
    onlySkips: !has(body, (node) => node.kind === "exit" && node.how !== "skip"),
  });
  for (const frame of framesOf(site)) {
    const rescue = frame.kind === "attempt" && frame.part === "body" ? frame.node.rescue : undefined;
    if (frame.kind !== "attempt" || !rescue) continue;
    const isPassedOn = has(rescue, (node) => node.kind === "exit" && node.how === "throw");
    return isPassedOn ? undefined : endOf(frame.node.line, rescue);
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
    if (isSettled && !has(body, mayPassOn)) found = endOf(node.line, body);
    return !isSettled;
  });
  return found;
}
