import type { Span } from "../../model/source.js";
import type { Passage } from "./passage.js";

export interface Heading {
  /** Without emphasis and link targets. Backticks stay. */
  readonly text: string;
  readonly depth: number;
  readonly span: Span;
  /** The heading that this one stands under. */
  readonly parent?: Heading;
}

export interface Placed {
  readonly span: Span;
  /** The headings that it stands under, nearest first. */
  readonly headings: readonly Heading[];
  /** The block just before it, in the same section and list item. */
  readonly previous?: Block;
  /** The list item that holds it. */
  readonly item?: ListItem;
}

/** A code block, fenced or indented. Front matter is one too, with the language `front-matter`. */
export interface Fence extends Placed {
  readonly kind: "fence";
  /** The first word of the tag, in lower case; empty when there is none. */
  readonly language: string;
  /** The whole tag. */
  readonly info: string;
  /** Without the indentation and `>` marks of the lists and quotes around it. */
  readonly body: Passage;
}

export interface TableRow {
  readonly span: Span;
  /** Without emphasis and link targets. Backticks stay, and `<br>` is a line break. */
  readonly cells: readonly Passage[];
}

export interface TableBlock extends Placed {
  readonly kind: "table";
  readonly header: TableRow;
  readonly rows: readonly TableRow[];
}

export interface Paragraph extends Placed {
  readonly kind: "paragraph";
  /** As written, without the indentation and `>` marks of the lists and quotes around it. */
  readonly raw: Passage;
  /** Without emphasis and link targets. Backticks and line breaks stay. */
  readonly body: Passage;
  /** The parts of `body`, each on one line. */
  readonly sentences: readonly Passage[];
}

export interface ListItem {
  readonly span: Span;
  /** The item's own text comes first, as a paragraph; then its nested lists, fences and the like. */
  readonly blocks: readonly Block[];
  /** The item that holds this item's list. */
  readonly parent?: ListItem;
  /** The block just before this item's list. */
  readonly previous?: Block;
}

export interface ListBlock extends Placed {
  readonly kind: "list";
  readonly ordered: boolean;
  readonly items: readonly ListItem[];
}

export type Block = Fence | TableBlock | Paragraph | ListBlock;

export type BlockOf<Kind extends Block["kind"]> = Extract<Block, { kind: Kind }>;

/** The text that follows an item's bullet or number. */
export function textOf(item: ListItem): Paragraph | undefined {
  const [first] = item.blocks;
  return first?.kind === "paragraph" ? first : undefined;
}

/** The paragraph that leads into a block: the one just before it. For a nested list, its item's text. */
export function captionOf(block: Block): Paragraph | undefined {
  return block.previous?.kind === "paragraph" ? block.previous : undefined;
}
