import type { Code, Nodes, RootContent, List as SyntaxList, Table as SyntaxTable } from "mdast";
import type { Span } from "../../model/source.js";
import type { Block, Heading, ListItem, Placed, TableRow } from "./blocks.js";
import { plain, sentencesOf } from "./inline.js";
import { looseTable } from "./loose-table.js";
import type { Passage } from "./passage.js";
import { sectionsOf } from "./sections.js";
import { codeText, contentOf, paragraphText, parseSection, rangeOf } from "./syntax.js";

const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/d;
/** How often indented text is parsed again as Markdown, which is how MkDocs and `<details>` nest fences. */
const MAX_REPARSES = 3;

/** Where the blocks that are being read go. */
interface Container {
  readonly blocks: Block[];
  readonly item?: ListItem;
  readonly quoted?: boolean;
  readonly reparses: number;
}

function spanOf(node: Nodes, section: Passage): Span {
  const { start, end } = rangeOf(node);
  return section.spanAt(start, end);
}

/** Turns remark's tree into plain blocks. */
export class BlockBuilder {
  /** Every block at any depth, in the order written. */
  readonly blocks: Block[] = [];
  readonly allHeadings: Heading[] = [];
  readonly tooDeep: Span[] = [];
  private headings: readonly Heading[] = [];

  constructor(whole: Passage) {
    const root: Container = { blocks: [], reparses: 0 };
    const [matter, body] = FRONT_MATTER.exec(whole.text)?.indices ?? [];
    if (matter && body && /^[\w"'-]+\s*:/m.test(whole.text.slice(...body))) {
      const place = this.place(whole.spanAt(...matter), root);
      this.add({ kind: "fence", ...place, language: "front-matter", info: "", body: whole.slice(...body) }, root);
      this.readText(whole.slice(matter[1]), root);
    } else this.readText(whole, root);
  }

  private readText(text: Passage, into: Container): void {
    const { sections, tooDeep } = sectionsOf(text);
    for (const { start, end } of tooDeep) this.tooDeep.push(text.spanAt(start, end));
    for (const { text, continues } of sections) {
      for (const [index, node] of parseSection(text).children.entries()) {
        this.readNode(node, text, into, continues && index === 0);
      }
    }
  }

  private readNode(node: RootContent, section: Passage, into: Container, continues = false): void {
    if (node.type === "heading") this.openHeading(plain(contentOf(node, section)), node.depth, spanOf(node, section));
    else if (node.type === "code") this.readCode(node, section, into);
    else if (node.type === "list") this.readList(node, section, into, continues);
    else if (node.type === "table") this.readTable(node, section, into, continues);
    else if (node.type === "blockquote") {
      for (const child of node.children) this.readNode(child, section, { ...into, quoted: true });
    } else if (node.type === "paragraph") {
      this.readParagraph(paragraphText(node, section, Boolean(into.item ?? into.quoted)), into);
    }
  }

  private readParagraph(written: Passage, into: Container): void {
    const table = looseTable(written);
    const raw = table?.caption ?? written;
    if (!table || raw.text) {
      const body = plain(raw);
      this.add({ kind: "paragraph", ...this.place(raw.span, into), raw, body, sentences: sentencesOf(body) }, into);
    }
    const first = table?.rows[0];
    if (!table || !first) return;
    const { previous } = this.place(first.span, into);
    const continues = !table.ruled && previous?.kind === "table" && previous.header.cells.length === first.cells.length;
    this.addRows(table.rows, { ...first.span, end: written.span.end }, into, continues);
  }

  private openHeading(text: Passage, depth: number, span: Span): void {
    const outer = this.headings.filter((heading) => heading.depth < depth);
    const heading = { text: text.text.replaceAll("\n", " "), depth, span, parent: outer[0] };
    this.headings = [heading, ...outer];
    this.allHeadings.push(heading);
  }

  private readCode(node: Code, section: Passage, into: Container): void {
    const body = codeText(node, section);
    const isIndented = !/^(?:```|~~~)/.test(section.text.slice(rangeOf(node).start, rangeOf(node).start + 3));
    if (isIndented && into.reparses < MAX_REPARSES && /^[ \t]*(?:```|~~~+ ?\w|\|[ :]*---)/m.test(body.text)) {
      this.readText(body, { ...into, reparses: into.reparses + 1 });
      return;
    }
    const info = [node.lang, node.meta].filter(Boolean).join(" ");
    const language = /[\w+#-]+/.exec(info)?.[0].toLowerCase() ?? "";
    this.add({ kind: "fence", ...this.place(spanOf(node, section), into), language, info, body }, into);
  }

  private readList(node: SyntaxList, section: Passage, into: Container, continues: boolean): void {
    const [last, span, ordered] = [into.blocks.at(-1), spanOf(node, section), Boolean(node.ordered)];
    const joins = continues && last?.kind === "list" && last.ordered === ordered && last.headings === this.headings;
    const items = joins ? (last.items as ListItem[]) : [];
    if (joins) extend(last, span);
    else this.add({ kind: "list", ...this.place(span, into), ordered, items }, into);
    const previous = into.blocks.at(-1)?.previous;
    for (const child of node.children) {
      const blocks: Block[] = [];
      const item = { span: spanOf(child, section), blocks, parent: into.item, previous };
      items.push(item);
      for (const part of child.children) this.readNode(part, section, { ...into, blocks, item });
    }
  }

  private readTable(node: SyntaxTable, section: Passage, into: Container, continues: boolean): void {
    const rows = node.children.map((row) => ({
      span: spanOf(row, section),
      cells: row.children.map((cell) => plain(contentOf(cell, section))),
    }));
    const joins = continues && into.blocks.at(-1)?.kind === "table";
    this.addRows(joins ? rows.slice(1) : rows, spanOf(node, section), into, joins);
  }

  /** The header is the first row that says anything: wikis export an empty one above it. */
  private addRows(all: readonly TableRow[], span: Span, into: Container, continues: boolean): void {
    const filled = all.filter(({ cells }) => cells.some(({ text }) => text.trim()));
    const [header, ...rows] = filled;
    const last = into.blocks.at(-1);
    if (continues && last?.kind === "table") {
      (last.rows as TableRow[]).push(...filled);
      extend(last, span);
    } else if (header) this.add({ kind: "table", ...this.place(span, into), header, rows }, into);
  }

  private place(span: Span, { blocks, item }: Container): Placed {
    const last = blocks.at(-1);
    return { span, headings: this.headings, item, previous: last?.headings === this.headings ? last : undefined };
  }

  private add(block: Block, into: Container): void {
    into.blocks.push(block);
    this.blocks.push(block);
  }
}

/** A list or table that was cut between sections grows as its parts are read. */
function extend(block: Block, part: Span): void {
  Object.assign(block, { span: { ...block.span, end: part.end } });
}
