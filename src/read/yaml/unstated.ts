import type { Draft, UnstatedDraft } from "../draft.js";
import { child, type Node, type Pair, plainOf, textOf } from "./node.js";
import type { YamlReader } from "./reader.js";

const NAME = /^[\p{L}_][\p{L}\p{N}_]*$/u;

/** `readPart` reads the design that stands under `yes` or `no`. */
export function readUnstated(
  { key, value }: Pair,
  reading: YamlReader,
  readPart: (node: Node) => Draft[],
): UnstatedDraft[] {
  const name = key.text.trim();
  const ask = textOf(value) ?? textOf(child(value, "ask"));
  if (!NAME.test(name)) {
    reading.fail(key.span, `\`${name}\` cannot be tested in a step`, "Name it with letters, digits and `_` alone.");
  }
  if (!ask && (value.kind === "scalar" || child(value, "ask"))) {
    reading.fail(key.span, `\`${name}\` asks nothing`, "Give it `ask:` with a question whose safer answer is yes.");
  }
  const [yes, no] = ["yes", "no"].map((answer) => {
    const part = child(value, answer);
    const nested = child(part, "unstated");
    if (nested) reading.fail(nested.span, "an answer cannot leave more open", "Move this to the outer `unstated`.");
    return part?.kind === "mapping" ? readPart(part) : undefined;
  });
  for (const draft of [...(yes ?? []), ...(no ?? [])]) {
    reading.problems.push(...(draft.problems ?? []));
    for (const { span } of draft.includes ?? []) reading.fail(span, "an answer cannot include a file", "Write it out.");
  }
  const entry = value.kind === "mapping" ? (plainOf(value) as Record<string, unknown>) : { ask };
  const [ifYes, ifNo] = [textOf(child(value, "if_yes")), textOf(child(value, "if_no"))];
  return ask ? [{ name, span: key.span, ask, ifYes, ifNo, entry, yes, no }] : [];
}
