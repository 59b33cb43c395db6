/** Keys that come from outside, and that the code lets in only from a list. */
import { memoised } from "../../model/collections.js";
import type { CodeNode } from "../code.js";
import { type CodeSite, type Expression, framesOf, type Unit } from "../facts/program.js";
import { everyNode, lastName, NONE, namesAlong } from "../nodes.js";
import { isSame } from "./conditions.js";
import { SETTINGS } from "./keys/ranges.js";

/** It is written out, or is a variable that starts so and never grows. */
function isFixedList(node: CodeNode | undefined, unit: Unit): boolean {
  if (node?.kind === "make") return node.entries.length > 0 && node.entries.every(({ name }) => name !== "...");
  if (node?.kind === "operation") return node.operator === "tuple";
  if (node?.kind === "call") return /^(Set|set|frozenset)$/.test(lastName(node)) && isFixedList(node.args[0], unit);
  if (node?.kind === "cast") return isFixedList(node.value, unit);
  const variable = node && unit.symbols.get(node);
  if (variable?.kind !== "variable") return /^[A-Z][A-Z_\d]+$/.test(lastName(node));
  const [only, second] = variable.values ?? NONE;
  const isOwnValue = !!only && !second && only.node.kind !== "name" && isFixedList(only.node, only.unit);
  return isOwnValue && !variable.accesses?.some(({ does }) => does === "grow");
}

/** Whether a test can come out so only for one of a few keys. */
function admitsFew(test: CodeNode, outcome: boolean, key: Expression, steps = 2): boolean {
  const isKey = (node: CodeNode | undefined): boolean => isSame(node, key.node);
  if (test.kind === "index") return outcome && isKey(test.key) && isFixedList(test.of, key.unit);
  if (test.kind === "call" && test.callee.kind === "member") {
    const list = test.args.length > 1 && lastName(test) === "Contains" ? test.args[0] : test.callee.of;
    return (
      outcome &&
      /^(has|includes|get|Contains)$/.test(lastName(test)) &&
      test.args.some(isKey) &&
      isFixedList(list, key.unit)
    );
  }
  if (test.kind === "name") {
    const variable = key.unit.symbols.get(test);
    const [only, second] = variable?.kind === "variable" ? (variable.values ?? NONE) : NONE;
    return steps > 0 && !!only && !second && admitsFew(only.node, outcome, key, steps - 1);
  }
  if (test.kind !== "operation") return false;
  const { operator, parts } = test;
  const admits = (part: CodeNode): boolean => admitsFew(part, operator === "not" ? !outcome : outcome, key, steps);
  if (operator === "in") return outcome && isKey(parts[0]) && isFixedList(parts[1], key.unit);
  if (operator === "==" || operator === "!=")
    return outcome === (operator === "==") && parts.some(isKey) && parts.some(({ kind }) => kind === "literal");
  if (operator === "not" || operator === "outcome") return parts.some(admits);
  if (operator !== "and" && operator !== "either") return false;
  return outcome === (operator === "and") ? parts.some(admits) : parts.every(admits);
}

/** The names by which a file looks things up in its configuration, as `camera` in `config.cameras[camera]`. */
export const configuredKeysOf = memoised(({ body }: Unit): ReadonlySet<string> => {
  const names = new Set<string>();
  everyNode(body, (node) => {
    const name = node.kind === "index" && node.of.kind === "member" ? lastName(node.key) : "";
    if (
      name &&
      !/^(.|key|name)$/.test(name) &&
      namesAlong(node)
        .slice(0, -1)
        .some((each) => SETTINGS.isIn(each))
    )
      names.add(name);
    return true;
  });
  return names;
});

export function isVetted(key: Expression, site: CodeSite): boolean {
  return framesOf(site).some(
    (frame) => frame.kind === "branch" && admitsFew(frame.node.test, frame.side === "yes", key),
  );
}
