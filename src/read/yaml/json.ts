/** Strict JSON is read by this short way, in a tenth of the time. It gives the nodes that the YAML library would. */
import { Pair, type ParsedNode, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { LIMITS } from "../limits.js";

/** A string, a bracket or another value. Commas and colons say nothing once the text is known to be valid. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}]+/g;
/** The library ends a line only at a line feed. */
const LONE_RETURN = /\r(?!\n)/;

function isObject(text: string): boolean {
  try {
    return text.trimStart().startsWith("{") && Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

function nodeOf(token: string): Scalar | YAMLMap | YAMLSeq {
  if (token === "{") return new YAMLMap();
  if (token === "[") return new YAMLSeq();
  const isQuoted = token.startsWith('"');
  const scalar = new Scalar(isQuoted && !token.includes("\\") ? token.slice(1, -1) : JSON.parse(token));
  scalar.type = isQuoted ? "QUOTE_DOUBLE" : "PLAIN";
  scalar.source = isQuoted ? scalar.value : token;
  return scalar;
}

function add(parent: YAMLMap | YAMLSeq, node: Scalar | YAMLMap | YAMLSeq): void {
  if (parent instanceof YAMLSeq) return void parent.items.push(node);
  const last = parent.items.at(-1);
  if (last?.value === null) last.value = node;
  else parent.items.push(new Pair(node));
}

/** Undefined for all but one valid object within the limits. The library then says what is wrong. */
export function parseJson(text: string): ParsedNode | undefined {
  if (text.length > LIMITS.characters || LONE_RETURN.test(text) || !isObject(text)) return undefined;
  const open: (YAMLMap | YAMLSeq)[] = [];
  let count = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const end = index + token.length;
    const parent = open.at(-1);
    if (parent?.range && (token === "}" || token === "]")) {
      parent.range = [parent.range[0], end, end];
      open.pop();
      if (open.length === 0) return parent as ParsedNode;
      continue;
    }
    const node = nodeOf(token);
    node.range = [index, end, end];
    if (parent) add(parent, node);
    if (!(node instanceof Scalar)) open.push(node);
    if (open.length > LIMITS.nesting || ++count > LIMITS.values) break;
  }
  return undefined;
}
