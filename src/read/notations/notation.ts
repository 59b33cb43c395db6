import type { Unread } from "../../model/design.js";
import type { Draft } from "../draft.js";
import type { Document, Table } from "../markdown/document.js";
import { NameIndex, nameKey, spellingKey } from "../names.js";

/** Reads the blocks of one notation, and marks them as read. */
export type Notation = (document: Document, known: Known) => readonly Draft[] | Promise<readonly Draft[]>;

/** A notation that reads each table on its own. `draftOf` gives nothing for a table of another kind. */
export function tableNotation(draftOf: (table: Table, known: Known) => Draft | undefined): Notation {
  return (document, known) =>
    document.unread("table").flatMap((table) => {
      const draft = draftOf(table, known);
      if (draft) document.markRead(table);
      return draft ?? [];
    });
}

const STATE_HOLDER = /stat(?:e|us)|phase|stage|estado/i;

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
      for (const column of columns) if (STATE_HOLDER.test(column.name)) this.addStates(column.allowed ?? []);
    }
    for (const { name, values } of draft.enums ?? []) if (STATE_HOLDER.test(name)) this.addStates(values);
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

  /** Whether a schema gives the entity in full, so that looser notations have nothing to add. */
  isDefined(entity: string): boolean {
    return this.defined.has(nameKey(entity));
  }

  /** Named by a lifecycle, a list of states or a status column. */
  hasState(name: string): boolean {
    return this.states.has(spellingKey(name));
  }

  /** Named by a lifecycle. */
  hasDrawn(name: string): boolean {
    return this.drawn.has(spellingKey(name));
  }

  private addStates(names: readonly string[]): void {
    for (const name of names) if (name) this.states.add(spellingKey(name));
  }
}
