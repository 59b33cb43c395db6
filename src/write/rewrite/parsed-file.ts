import type { Span } from "../../model/source.js";
import { notationOf } from "../../read/files/formats.js";
import { Document } from "../../read/markdown/document.js";
import { formatFences, formatRange } from "../../read/notations/format-block.js";
import type { Range, Source, TextEdit } from "../../read/source.js";
import { child, type Mapping, type Node, type Pair } from "../../read/yaml/node.js";
import { parseYaml } from "../../read/yaml/parse.js";
import type { Data } from "../data.js";
import { holds } from "./text.js";

/** The YAML values that hold a range, from the outside in. Each has the pair whose value it is, if any. */
export type YamlPath = readonly { readonly node: Node; readonly pair?: Pair }[];

/** One file of a design, parsed so that the place of a fact can be found. */
export class ParsedDesignFile {
  readonly markdown?: Document;
  /** Its mappings in the design format: a YAML file's documents, or front matter and `logic-audit` blocks. */
  readonly roots: readonly Mapping[];

  constructor(readonly source: Source) {
    const notation = notationOf(source);
    const parsed = (range: Range): readonly Node[] => parseYaml(source, range).documents;
    this.markdown = notation === "markdown" ? new Document(source) : undefined;
    const fenced = (this.markdown ? formatFences(this.markdown) : []).flatMap((fence) =>
      parsed(formatRange(fence)).map((node) => (fence.language === "front-matter" ? child(node, "logic_audit") : node)),
    );
    const nodes = notation === "yaml" ? parseYaml(source).documents : fenced;
    this.roots = nodes.filter((node) => node?.kind === "mapping");
  }

  get text(): string {
    return this.source.text;
  }

  /** Empty for a range outside the design format. */
  trailTo(range: Range): YamlPath {
    const trail: YamlPath[number][] = [];
    let options: YamlPath = this.roots.map((node) => ({ node }));
    for (;;) {
      const next = options.find(({ node }) => holds(node.span, range));
      if (!next) return trail;
      trail.push(next);
      const { node } = next;
      if (node.kind === "mapping") options = [...node.pairs.values()].map((pair) => ({ node: pair.value, pair }));
      else options = node.kind === "list" ? node.items.map((item) => ({ node: item })) : [];
    }
  }
}

/** In the order of precedence: the design's own file, which corrects what it includes, comes last. */
export type Pages = ReadonlyMap<string, ParsedDesignFile>;

export function pageAt(pages: Pages, { file }: Pick<Span, "file">): ParsedDesignFile {
  const page = pages.get(file);
  if (!page) throw new Error(`${file} is no file of this design`);
  return page;
}

/** Edits to one file, which are made together or not at all. */
export interface Patch {
  readonly page: ParsedDesignFile;
  readonly edits: readonly TextEdit[];
}

/** A value for the design format, wherever that is written. */
export interface FormatValue {
  readonly path: readonly string[];
  /** Undefined takes the key away. */
  readonly value: Data | undefined;
  /** The value is a list of items to put after those that are there. */
  readonly appends?: boolean;
  /** Which lifecycle is meant, where an entity lists several. */
  readonly field?: string;
}

export type Writing = Patch | FormatValue;
