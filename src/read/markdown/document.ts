import type { Span } from "../../model/source.js";
import { unwrapped } from "../outer-fence.js";
import type { Source } from "../source.js";
import type { Block, BlockOf, Heading, ListItem } from "./blocks.js";
import { BlockBuilder } from "./builder.js";
import { Passage } from "./passage.js";

export type { Block, Fence, Heading, ListBlock, ListItem, Paragraph, TableBlock, TableRow } from "./blocks.js";
export { captionOf, textOf } from "./blocks.js";
export type { Passage } from "./passage.js";

/** A Markdown file as plain blocks, and a record of which ones some reader has dealt with. */
export class Document {
  /** Every block in the order written. A list is followed by the blocks inside its items. */
  readonly blocks: readonly Block[];
  readonly whole: Passage;
  /** Where its content ends, before any fence that is around all of it. */
  readonly end: number;
  readonly headings: readonly Heading[];
  /** Lines that were left out because they are too long or nested too deeply to parse. */
  readonly tooDeep: readonly Span[];
  private readonly read = new Set<Block | ListItem>();

  constructor(readonly source: Source) {
    this.whole = Passage.of(source);
    const { start, end } = unwrapped(source.text, /^(?:markdown|md)$/i);
    this.end = end;
    const builder = new BlockBuilder(this.whole.slice(start, end));
    this.blocks = builder.blocks;
    this.headings = builder.allHeadings;
    this.tooDeep = builder.tooDeep;
  }

  /** The blocks of one kind, read or not. */
  all<Kind extends Block["kind"]>(kind: Kind): BlockOf<Kind>[] {
    return this.blocks.filter((block): block is BlockOf<Kind> => block.kind === kind);
  }

  /** The blocks of one kind that no reader has taken. */
  unread<Kind extends Block["kind"]>(kind: Kind): BlockOf<Kind>[] {
    return this.all(kind).filter((block) => !this.isRead(block));
  }

  /**
   * Says that a reader has dealt with a block: it read it, listed what it could not read, or knows it to be no
   * design. Marking a list leaves the blocks inside its items to other readers.
   */
  markRead(block: Block | ListItem): void {
    this.read.add(block);
  }

  isRead(block: Block | ListItem): boolean {
    return this.read.has(block);
  }
}
