import type { Unread } from "../../model/design.js";
import { mayHoldStates } from "../../model/status-names.js";
import type { Draft } from "../draft.js";
import type { BlockOf } from "../markdown/blocks.js";
import type { Block, Document } from "../markdown/document.js";
import { NameIndex, namedIn, nameKey, spellingKey } from "../names.js";

/** Reads the blocks of one notation, and marks them as read. */
export type Notation = (document: Document, known: Known) => readonly Draft[] | Promise<readonly Draft[]>;

/** A notation that reads each block of one kind on its own. `draftOf` gives nothing for a block in another notation. */
export function blockNotation<Kind extends Block["kind"]>(
  kind: Kind,
  draftOf: (block: BlockOf<Kind>, known: Known) => Draft | undefined | Promise<Draft | undefined>,
): Notation {
  return async (document, known) => {
    const drafts: Draft[] = [];
    for (const block of document.unread(kind)) {
      const draft = await draftOf(block, known);
      if (!draft) continue;
      document.markRead(block);
      drafts.push(draft);
    }
    return drafts;
  };
}

/** What the notations that ran earlier have found. It is evidence for those that have to guess. */
export class Known {
  readonly drafts: Draft[] = [];
  readonly entities = new NameIndex<string>(nameKey);
  private readonly kinds = new Set<Unread["about"]>();
  private readonly states = new Set<string>();
  private readonly defined = new Set<string>();
  private readonly drawn = new Set<string>();

  add(draft: Draft): void {
    this.drafts.push(draft);
    if (draft.entities?.length) this.kinds.add("schema");
    if (draft.lifecycles?.length) this.kinds.add("lifecycle");
    if (draft.operations?.length) this.kinds.add("operation");
    for (const { name, columns = [], keys = [], sketched } of draft.entities ?? []) {
      this.entities.add(name, name);
      if (!sketched && keys.length > 0) this.defined.add(nameKey(name));
      for (const column of columns) if (mayHoldStates(column.name)) this.addStates(column.allowed ?? []);
    }
    for (const { name, values } of draft.enums ?? []) if (mayHoldStates(name)) this.addStates(values);
    for (const list of draft.stateLists ?? []) this.addStates(list.states.map((state) => state.name));
    for (const { states = [], transitions } of draft.lifecycles ?? []) {
      const names = [...states.map((state) => state.name), ...transitions.flatMap(({ from, to }) => [from, to])];
      this.addStates(names);
      for (const name of names) this.drawn.add(spellingKey(name));
    }
  }

  /** Whether anything that can be audited has been read. */
  get hasDesign(): boolean {
    return this.kinds.size > 0;
  }

  has(kind: Unread["about"]): boolean {
    return this.kinds.has(kind);
  }

  /** The entities that a text names, in order. */
  entitiesIn(text: string): string[] {
    return namedIn(text, (name) => this.entities.get(name));
  }

  /** Whether a schema gives the entity in full, so that looser notations have nothing to add. */
  isDefined(entity: string): boolean {
    return this.defined.has(nameKey(entity));
  }

  /** Named by a lifecycle, a list of states or a status column. */
  hasState(name: string): boolean {
    return this.states.has(spellingKey(name));
  }

  /** The words of a text that are known states. */
  statesIn(text: string): string[] {
    return text.split(/[^\p{L}\p{N}_]+/u).filter((word) => word && this.hasState(word));
  }

  /** Named by a lifecycle. */
  hasDrawn(name: string): boolean {
    return this.drawn.has(spellingKey(name));
  }

  private addStates(names: readonly string[]): void {
    for (const name of names) if (name) this.states.add(spellingKey(name));
  }
}
