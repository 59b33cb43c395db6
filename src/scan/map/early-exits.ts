/** A function that adds an entry and removes it again, and has a way out between the two. */
import type { CallNode, CodeNode, ExitNode } from "../code.js";
import { type CodeSite, type Enclosure, framesOf, type VariableAccess } from "../facts/program.js";
import { lastName, NONE, partsOf } from "../nodes.js";
import { exclude } from "./conditions.js";

const CANNOT_FAIL = /^(sleep|delay|wait|catch|allSettled|acquire|Promise|put)$/;

/** The statements that follow a site on its own path, as far as the branch or loop that it stands in. */
function bodyOf({ routine, frame }: CodeSite): readonly CodeNode[] | undefined {
  let inner: Enclosure | undefined = frame;
  while (inner?.kind === "branch" && inner.isPast) inner = inner.outer;
  if (!inner) return routine.func?.body;
  return inner.kind === "branch" ? inner.node[inner.side] : undefined;
}

/** It is waited for, and nothing in it is known to catch what goes wrong. */
function mayFail(call: CallNode, { routine }: CodeSite): boolean {
  const callees = routine.calls.filter((edge) => edge.call === call).map(({ callee }) => callee.func?.body ?? NONE);
  const isGuarded = (body: readonly CodeNode[]): boolean => body.some((node) => node.kind === "attempt" && node.rescue);
  return !!call.isAwaited && !CANNOT_FAIL.test(lastName(call)) && !callees.some(isGuarded);
}

function waysInto(node: CodeNode, { line }: CodeSite): (readonly CodeNode[])[] {
  if (node.kind !== "branch") return [partsOf(node)];
  // What is tested right after the entry goes in is mostly whether it was there already.
  return node.line <= line + 1 && /^(loaded|ok|exists)$/.test(lastName(node.test)) ? [] : [node.yes, node.no];
}

/** The line of a return, a throw or a call that can fail, by which the function ends with the entry still there. */
export function escapeOf({ site }: VariableAccess, drops: readonly VariableAccess[]): number | undefined {
  const isSure = (drop: VariableAccess): boolean =>
    framesOf(drop.site).some(
      (frame) => frame.kind === "callback" || (frame.kind === "attempt" && frame.part !== "body"),
    );
  if (drops.some((drop) => drop.site.routine !== site.routine || isSure(drop))) return undefined;
  const lines = drops.filter((drop) => !exclude(drop.site, site)).map((drop) => drop.site.line);
  const last = Math.max(...lines);
  const isWayOut = (node: CallNode | ExitNode, isCaught: boolean): boolean => {
    if (node.line <= site.line || node.line >= last) return false;
    if (node.kind === "exit" && node.how !== "throw") return node.how === "return";
    return !isCaught && (node.kind === "exit" || mayFail(node, site));
  };
  const search = (nodes: readonly CodeNode[], isCaught: boolean): number | undefined => {
    for (const node of nodes) {
      if ((node.kind === "remove" || node.kind === "call") && lines.includes(node.line)) return undefined;
      if ((node.kind === "exit" || node.kind === "call") && isWayOut(node, isCaught)) return node.line;
      const catches = isCaught || (node.kind === "attempt" && !!node.rescue) || lastName(node) === "catch";
      const found = waysInto(node, site)
        .map((side) => search(side, catches))
        .find(Boolean);
      if (found) return found;
    }
    return undefined;
  };
  return search(bodyOf(site) ?? NONE, false);
}
