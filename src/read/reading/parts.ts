/** A reading's file, split into the parts that go stale, and are confirmed, one by one. */
import { dirname } from "node:path";
import { InputError, type Problem, type Span } from "../../model/source.js";
import { pathIn } from "../files/paths.js";
import type { Source } from "../source.js";
import { child, itemsOf, type Mapping, type Node, pairsOf, spanOfPair, textOf, textsOf } from "../yaml/node.js";
import { parseYaml } from "../yaml/parse.js";
import { CitationFinder, type WrittenCitation } from "./citations.js";

export interface ReadingPart {
  /** `operations.POST /orders`. A key that holds one value, such as `database`, is a part by itself. */
  readonly id: string;
  readonly section: string;
  readonly name: string;
  readonly span: Span;
  /** Without its `lines`. */
  readonly node: Node;
  readonly citations: readonly WrittenCitation[];
}

/** The keys that only logic-audit writes. */
export const OWN_KEYS = ["pinned", "confirmed"];
const LISTS = ["accepted", "skipped"];
const NAMED = "entities resources queues externals operations invariants scenarios unstated answers".split(" ");

/** The one mapping that a reading is. Throws an InputError where the file is anything else. */
export function rootOf(source: Source): Mapping {
  const { documents, problems } = parseYaml(source);
  const [root = { kind: "mapping", span: source.spanAt(0, 0), pairs: new Map() }, second] = documents;
  if (problems.length) throw new InputError(problems.map((problem) => source.withExcerpt(problem)));
  if (root.kind === "mapping" && !second) return root;
  const mend = "Write one mapping with keys such as `operations`.";
  throw new InputError([{ span: (second ?? root).span, message: "this is not a reading", mend }]);
}

/** The files under `reads`, by their paths from the working folder. */
export function filesReadBy(root: Mapping): string[] {
  return textsOf(child(root, "reads")).map((path) => pathIn(dirname(root.span.file), path));
}

function entriesOf(section: string, value: Node, whole: Span): { name: string; span: Span; value: Node }[] {
  if (LISTS.includes(section)) {
    return itemsOf(value).map((item) => ({
      name: ["finding", "rule", "subject"].flatMap((key) => textOf(child(item, key)) ?? []).join(" "),
      span: item.span,
      value: item,
    }));
  }
  if (!NAMED.includes(section) || value.kind !== "mapping") return [{ name: "", span: whole, value }];
  return pairsOf(value).map((pair) => ({ name: pair.key.text.trim(), span: spanOfPair(pair), value: pair.value }));
}

export function partsOf(root: Mapping, documents: readonly string[]): { parts: ReadingPart[]; problems: Problem[] } {
  const problems: Problem[] = [];
  const parts = pairsOf(root).flatMap((pair) => {
    const section = pair.key.text;
    if ([...OWN_KEYS, "reads", "lines"].includes(section)) return [];
    return entriesOf(section, pair.value, spanOfPair(pair)).flatMap(({ name, span, value }) => {
      if (name === "lines" && /^L?\d/.test(textOf(value) ?? "")) return [];
      const finder = new CitationFinder(documents);
      const node = finder.take(value, span);
      problems.push(...finder.problems);
      return { id: name ? `${section}.${name}` : section, section, name, span, node, citations: finder.citations };
    });
  });
  return { parts, problems };
}

/** The design that these parts of a reading make. */
export function rootWith(root: Mapping, parts: readonly ReadingPart[]): Mapping {
  const pairs = [...root.pairs].flatMap(([section, pair]) => {
    const own = parts.filter((part) => part.section === section && section !== "skipped");
    const [first] = own;
    if (!first) return [];
    let value = first.node;
    if (LISTS.includes(section)) value = { kind: "list", span: pair.value.span, items: own.map(({ node }) => node) };
    else if (first.name && pair.value.kind === "mapping") {
      const kept = [...pair.value.pairs].flatMap(([name, inner]) => {
        const part = own.find((each) => each.name === name.trim());
        return part ? [[name, { ...inner, value: part.node }] as const] : [];
      });
      value = { ...pair.value, pairs: new Map(kept) };
    }
    return [[section, { ...pair, value }] as const];
  });
  return { ...root, pairs: new Map(pairs) };
}
