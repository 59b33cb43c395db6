import type { Source } from "../source.js";
import { child, isBlank, type Node, pairsOf, textsOf } from "./node.js";
import { parseYaml } from "./parse.js";

const STEP_START =
  /^\s*(select|insert|update|delete|begin|with|replica|require|let|if|for|retry|redis|try|get|set|add|remove|clear|atomic|parallel|lock|call|publish|ack|expire|show)\b/im;

function hasSteps(operation: Node): boolean {
  if (operation.kind === "scalar") return STEP_START.test(operation.text);
  return operation.kind === "list" ? operation.items.some(hasSteps) : child(operation, "steps") !== undefined;
}

function hasShape(root: Node): boolean {
  if (textsOf(child(root, "schema")).some((text) => /\bcreate\s+table\b/i.test(text))) return true;
  const entities = pairsOf(child(root, "entities"));
  if (child(root, "logic_audit") || pairsOf(child(root, "operations")).some(({ value }) => hasSteps(value)))
    return true;
  return entities.length > 0 && entities.every(({ value }) => value.kind === "mapping" || isBlank(value));
}

/** One with a syntax error counts when its keys say so, or a slip would take a design out of the audit unseen. */
export function hasDesignShape(source: Source): boolean {
  const { documents, problems } = parseYaml(source);
  if (documents.length || !problems.length) return documents.some(hasShape);
  return /^(logic_audit|entities|operations):|^\s{0,4}"(logic_audit|entities|operations)":/m.test(source.text);
}
