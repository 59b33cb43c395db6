/** Finds the places where a reading cites its documents: `lines: 12, 31-33` and `-- L31`. */
import { basename } from "node:path";
import type { Citation } from "../../model/reading.js";
import type { Problem } from "../../model/source.js";
import type { Range } from "../source.js";
import { isBlank, itemsOf, type Mapping, type Node, type Scalar, spanOfPair } from "../yaml/node.js";

export interface WrittenCitation extends Citation {
  /** Where its numbers stand in the reading. */
  readonly numbers: Range;
  /** What it speaks for: a mapping, or the line that a mark ends. */
  readonly scope: Range;
  readonly isMark: boolean;
}

const ITEM = /(?:([^\s,;:()]+\.[a-z]\w*)(?::\s*|\s+|#))?(L?)((\d+)(?:\s*[-–—]\s*L?(\d+))?)/iy;
const COMMENT = /--[ \t]*(?:including deleted\W*)?/g;
const SEPARATOR = /\s*[,;\s]\s*/y;
/** Their keys are names of the design, and their values are data, so `lines` there is no citation. */
const DATA_KEYS = ["given", "params", "requests"];
/** Their keys are names too, but a value such as `12` can only be a citation. */
const NAME_KEYS = ["entities", "fields", "mirrors", "resources", "queues", "externals", "operations"];

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

export class CitationFinder {
  readonly citations: WrittenCitation[] = [];
  readonly problems: Problem[] = [];

  /** A citation that names no file is of the first document. */
  constructor(private readonly documents: readonly string[]) {}

  /** Notes the citations in a value, and gives the value without its `lines`. */
  take(node: Node, scope: Range, key = ""): Node {
    if (DATA_KEYS.includes(key)) return node;
    if (node.kind === "list") return { ...node, items: node.items.map((item) => this.take(item, item.span)) };
    if (node.kind === "mapping") return this.takeMapping(node, scope, key);
    this.marks(node);
    return node;
  }

  private takeMapping(node: Mapping, scope: Range, key: string): Mapping {
    const pairs = [...node.pairs].flatMap(([name, pair]) => {
      const looksCited = itemsOf(pair.value).some((item) => item.kind === "scalar" && /^L?\d/.test(item.text));
      if (name === "lines" && (looksCited || !NAME_KEYS.includes(key))) {
        for (const item of itemsOf(pair.value)) this.lines(item, scope);
        return [];
      }
      this.marks(pair.key);
      const inner = NAME_KEYS.includes(key) ? "" : name;
      return [[name, { ...pair, value: this.take(pair.value, spanOfPair(pair), inner) }] as const];
    });
    return { ...node, pairs: new Map(pairs) };
  }

  private lines(node: Node, scope: Range): void {
    if (isBlank(node)) return;
    if (node.kind === "scalar" && this.list(node, 0, scope, false) >= node.text.trimEnd().length) return;
    const mend = "Write `lines: 12`, `lines: 31-33` or `lines: [12, 31-33]`, each perhaps after `FILE:`.";
    this.problems.push({ span: node.span, message: "`lines` must be line numbers of the document", mend });
  }

  private marks(scalar: Scalar): void {
    const { text } = scalar;
    for (const { index, 0: opening } of text.matchAll(COMMENT)) {
      const [, file, prefix] = matchAt(ITEM, text, index + opening.length) ?? [];
      if (!prefix && !file) continue;
      this.list(scalar, index + opening.length, scalar.spanAt(text.lastIndexOf("\n", index) + 1, index), true);
    }
  }

  /** Reads as many citations as stand at the offset, on its line, and gives the offset after them. */
  private list(scalar: Scalar, from: number, scope: Range, isMark: boolean): number {
    let [offset, file] = [from, this.documents[0]];
    for (let item = matchAt(ITEM, scalar.text, offset); item; item = matchAt(ITEM, scalar.text, offset)) {
      const [whole, name, , numbers = "", first, last = first] = item;
      offset += whole.length;
      const span = scalar.spanAt(offset - numbers.length, offset);
      file = name === undefined ? file : this.documentNamed(name, span);
      if (Number(first) < 1 || Number(last) < Number(first)) {
        this.problems.push({ span, message: `\`${numbers}\` is no range of lines`, mend: "Count from 1, upwards." });
      } else if (file)
        this.citations.push({ file, first: Number(first), last: Number(last), numbers: span, scope, isMark });
      const gap = matchAt(SEPARATOR, scalar.text, offset)?.[0];
      if (gap === undefined || (isMark && gap.includes("\n"))) break;
      offset += gap.length;
    }
    return offset;
  }

  private documentNamed(name: string, span: Problem["span"]): string | undefined {
    const tail = `/${name.replace(/^(?:\.\.?\/)+/, "")}`;
    const [found, other] = this.documents.filter((file) => `/${file.replaceAll("\\", "/")}`.endsWith(tail));
    if (found !== undefined && other === undefined) return found;
    const [fault, mend] = other
      ? ["fits several of the files that are read", "Add its folder."]
      : ["is not among the files that are read", `Cite ${this.documents.map((file) => basename(file)).join(" or ")}.`];
    this.problems.push({ span, message: `\`${name}\` ${fault}`, mend });
    return undefined;
  }
}

export function numbersOf({ first, last }: Pick<Citation, "first" | "last">): string {
  return first === last ? `${first}` : `${first}-${last}`;
}

export function overlaps(a: Citation, b: Citation): boolean {
  return a.file === b.file && a.first <= b.last && b.first <= a.last;
}
