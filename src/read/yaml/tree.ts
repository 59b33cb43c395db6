import { type Alias, isAlias, isMap, isScalar, type ParsedNode, type YAMLMap, type Scalar as YamlScalar } from "yaml";
import { InputError, type Problem, type Span } from "../../model/source.js";
import type { Value } from "../../model/sql.js";
import { LIMITS, weightOf } from "../limits.js";
import { blankControls } from "../normalise.js";
import { limitError } from "../problems.js";
import { itemsOf, type Mapping, type Node, type Pair, type Scalar } from "./node.js";
import { type PlacedText, type Quoting, rewritten, slice } from "./placed-text.js";

interface Anchor {
  /** Undefined while it is still being read. */
  node?: Node;
  size: number;
  characters: number;
  height: number;
}

const QUOTINGS: Partial<Record<YamlScalar.Type, Quoting>> = { QUOTE_DOUBLE: '"', QUOTE_SINGLE: "'" };

export function tooDeepError(span: Span): InputError {
  const message = `values are nested more than ${LIMITS.nesting} levels deep`;
  return new InputError([{ span, message, mend: "Flatten them, or close the bracket that was left open." }]);
}

const UNALIAS = "Split the design, and do not build aliases out of aliases.";

export function tooManyError(span: Span): InputError {
  return limitError(span, LIMITS.values, "values in the file, counting each use of an alias", UNALIAS);
}

function primitive(value: unknown, text: string): Value {
  return value === null || typeof value === "boolean" || Number.isFinite(value) ? (value as Value) : text;
}

/** Turns the library's nodes into ours. Throws an InputError for aliases that loop or explode. */
export class TreeBuilder {
  readonly problems: Problem[] = [];
  private readonly anchors = new Map<string, Anchor>();
  private size = 0;
  private characters = 0;
  private deepest = 0;

  constructor(private readonly whole: PlacedText) {}

  build(node: ParsedNode, depth = 0): Node {
    if (isAlias(node)) return this.alias(node, depth);
    this.count(1, depth, node);
    if (!node.anchor) return this.content(node, depth);
    const anchor: Anchor = { size: 0, characters: 0, height: 0 };
    const before = { size: this.size, characters: this.characters, deepest: this.deepest };
    this.anchors.set(node.anchor, anchor);
    this.deepest = depth;
    anchor.node = this.content(node, depth);
    anchor.size = this.size - before.size + 1;
    anchor.characters = this.characters - before.characters;
    anchor.height = this.deepest - depth;
    this.deepest = Math.max(this.deepest, before.deepest);
    return anchor.node;
  }

  private spanOf({ range: [start, end] }: ParsedNode): Span {
    let last = end;
    while (last > start && /\s/.test(this.whole.text.charAt(last - 1))) last--;
    return this.whole.spanAt(start, last);
  }

  private count(size: number, depth: number, node: ParsedNode): void {
    this.size += size;
    this.deepest = Math.max(this.deepest, depth);
    if (depth > LIMITS.nesting) throw tooDeepError(this.spanOf(node));
    if (this.size > LIMITS.values) throw tooManyError(this.spanOf(node));
  }

  private countText(length: number, node: ParsedNode): void {
    this.characters += length;
    if (this.characters > LIMITS.characters)
      throw limitError(
        this.spanOf(node),
        LIMITS.characters,
        "characters, or a third as many words and symbols, in the file's values",
        UNALIAS,
      );
  }

  private alias(alias: Alias.Parsed, depth: number): Node {
    const anchor = this.anchors.get(alias.source);
    if (anchor?.node) {
      this.count(anchor.size, depth + anchor.height, alias);
      this.countText(anchor.characters, alias);
      return anchor.node;
    }
    const [fault, mend] = anchor
      ? ["stands inside the value that it names", "Write the value out: a design cannot contain itself."]
      : ["has no anchor before it", `Put \`&${alias.source}\` on an earlier value, or put quotes around this text.`];
    throw new InputError([{ span: this.spanOf(alias), message: `the alias \`*${alias.source}\` ${fault}`, mend }]);
  }

  private content(node: Exclude<ParsedNode, Alias.Parsed>, depth: number): Node {
    if (isScalar(node)) return this.scalar(node);
    if (isMap(node)) return this.mapping(node, depth);
    return { kind: "list", span: this.spanOf(node), items: node.items.map((item) => this.build(item, depth + 1)) };
  }

  private scalar(node: YamlScalar.Parsed): Scalar {
    const [start, end] = node.range;
    const quoting = QUOTINGS[node.type ?? "PLAIN"] ?? "";
    const isBlock = node.type === "BLOCK_LITERAL" || node.type === "BLOCK_FOLDED";
    const first = isBlock ? Math.min(end, this.whole.text.indexOf("\n", start) + 1 || end) : start + quoting.length;
    const written = slice(this.whole, first, end - quoting.length);
    const text = blankControls(node.source);
    this.countText(weightOf(text), node);
    return {
      kind: "scalar",
      span: this.spanOf(node),
      value: primitive(node.value, text),
      text,
      spanAt: rewritten(node.source, written, quoting).spanAt,
      unfolded: node.type === "PLAIN" || node.type === "BLOCK_FOLDED" ? this.unfolded(first, end) : undefined,
    };
  }

  private unfolded(start: number, end: number): PlacedText | undefined {
    const { text } = this.whole;
    if (!text.slice(start, end).trimEnd().includes("\n")) return undefined;
    const lineStart = text.lastIndexOf("\n", start - 1) + 1;
    return text.slice(lineStart, start).trim() ? undefined : slice(this.whole, lineStart, end);
  }

  private mapping(node: YAMLMap.Parsed, depth: number): Mapping {
    const pairs = new Map<string, Pair>();
    const inherited: Pair[][] = [];
    for (const item of node.items) {
      const key = this.build(item.key, depth + 1);
      if (key.kind !== "scalar") {
        this.problems.push({ span: key.span, message: "a key must be text", mend: "Put quotes around it." });
        continue;
      }
      const value = item.value ? this.build(item.value, depth + 1) : { ...key, value: null, text: "" };
      if (key.text !== "<<") this.addPair(pairs, { key, value });
      else for (const base of itemsOf(value)) if (base.kind === "mapping") inherited.push([...base.pairs.values()]);
    }
    for (const pair of inherited.flat()) if (!pairs.has(pair.key.text)) pairs.set(pair.key.text, pair);
    return { kind: "mapping", span: this.spanOf(node), pairs };
  }

  private addPair(pairs: Map<string, Pair>, pair: Pair): void {
    const { text, span } = pair.key;
    const first = pairs.get(text)?.key.span.line;
    if (first === undefined) pairs.set(text, pair);
    else {
      const message = `\`${text}\` is given twice; the first is on line ${first}`;
      this.problems.push({ span, message, mend: "Join the two, or rename one." });
    }
  }
}
