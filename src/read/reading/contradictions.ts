/** A reading may add to what the document states exactly, and may repeat it, but may not say otherwise. */
import type { Note } from "../../model/design.js";
import { type Column, type Entity, primaryKeyOf } from "../../model/entity.js";
import type { Problem, Span } from "../../model/source.js";
import { compact } from "../../sql/build.js";
import type { Draft, EntityDraft, LifecycleDraft } from "../draft.js";
import { titleKey } from "../merge/declarations.js";
import { type Merged, merge } from "../merge/index.js";
import { NameIndex, nameKey, spellingKey } from "../names.js";
import { mapSpans } from "./spans.js";

const NOWHERE: Span = { file: "", line: 0, start: 0, end: 0 };
const NOT_FACTS = ["name", "span", "confidence", "inferred", "title"];

type Named = { readonly name: string; readonly span: Span };

function differs(own: unknown, stated: unknown): boolean {
  const [a, b] = [own, stated].map((value) => JSON.stringify(mapSpans(value, () => NOWHERE))?.toLowerCase());
  return a !== undefined && b !== undefined && a !== b;
}

function keyOf(columns: readonly string[]): string {
  return columns.map(spellingKey).sort().join();
}

function differingKey(own: object, stated: object): string | undefined {
  const facts = new Map(Object.entries(stated));
  return Object.entries(own).find(([key, value]) => !NOT_FACTS.includes(key) && differs(value, facts.get(key)))?.[0];
}

function translated(entity: EntityDraft): EntityDraft {
  return { ...entity, references: entity.references?.map((each) => ({ ...each, isTranslated: true })) };
}

export class Contradictions {
  readonly problems: Problem[] = [];
  /** What the reading adds to columns that were read exactly. */
  readonly additions: Note[] = [];
  private readonly exact: Merged;
  private readonly entities: NameIndex<Entity>;

  constructor(private readonly stated: readonly Draft[]) {
    this.exact = merge(stated);
    this.entities = NameIndex.of(this.exact.entities, nameKey);
  }

  /** Notes the draft's contradictions, and gives it without what it only repeats, which keeps its place in the document. */
  vet(draft: Draft, span: Span): Draft {
    const { exact } = this;
    const declared = merge(this.stated.filter(({ rank }) => rank === "declared")).settings;
    const setting = differingKey(draft.settings ?? {}, declared);
    if (setting) this.fail(span, `\`${setting}\``);
    this.compare(draft.resources, exact.resources, spellingKey);
    this.compare(draft.queues, exact.queues, spellingKey);
    this.compare(draft.externals, exact.externals, spellingKey);
    this.compare(draft.operations, exact.operations, titleKey);
    this.compare(draft.invariants, exact.invariants, titleKey);
    this.compare(draft.scenarios, exact.scenarios, titleKey);
    for (const lifecycle of draft.lifecycles ?? []) this.lifecycle(lifecycle);
    const vetAll = (drafts?: readonly Draft[]): Draft[] | undefined => drafts?.map((each) => this.vet(each, span));
    return {
      ...draft,
      entities: draft.entities?.map((entity) => this.entity(translated(entity))),
      unstated: draft.unstated?.map((each) => ({ ...each, yes: vetAll(each.yes), no: vetAll(each.no) })),
    };
  }

  private fail(span: Span, what: string, stated?: Span): void {
    const where = stated ? ` on line ${stated.line}` : "";
    const mend = "Leave it out: what the document states exactly is read from there.";
    this.problems.push({ span, message: `${what} contradicts what the document states exactly${where}`, mend });
  }

  private compare(own: readonly Named[] = [], stated: readonly Named[], key: (name: string) => string): void {
    const index = NameIndex.of(stated, key);
    for (const item of own) {
      const other = index.get(item.name);
      if (other && differingKey(item, other)) this.fail(item.span, `\`${item.name}\``, other.span);
    }
  }

  /** Nothing where it only repeats a stated column; else that column with what it adds. */
  private column(column: Column, { name, columns }: Entity): Column | [] {
    const other = columns.find((each) => spellingKey(each.name) === spellingKey(column.name));
    if (!other?.type) return column;
    const hasOtherKind = column.kind !== other.kind && ![column.kind, other.kind].includes("unknown");
    if (hasOtherKind || (column.notNull && !other.notNull) || differs(column.default, other.default))
      this.fail(column.span, `\`${name}.${column.name}\``, other.span);
    const { default: given, serial, computed, stamped, caseless } = column;
    const kind = other.kind === "unknown" && column.kind !== "unknown" ? column.kind : undefined;
    const added = Object.entries(compact({ default: given, serial, computed, stamped, caseless })).filter(
      ([key]) => other[key as keyof Column] === undefined,
    );
    if (added.length === 0 && !kind) return [];
    const text = `${name}.${other.name} is as the reading gives it, which says more than line ${other.span.line}.`;
    this.additions.push({ span: column.span, text });
    return { ...other, ...Object.fromEntries(added), kind: kind ?? other.kind };
  }

  /** A diagram or a list of fields need not show every key, so only a whole definition can be contradicted. */
  private entity(own: EntityDraft): EntityDraft {
    const stated = this.entities.get(own.name);
    if (!stated) return own;
    if (stated.sketched || stated.inferred)
      return own.keys?.some(({ kind }) => kind === "primary") ? own : { ...own, sketched: true };
    const { softDelete, retention, size, owner, store, fedBy } = own;
    const option = differingKey({ softDelete, retention, size, owner, store, fedBy }, stated);
    if (option) this.fail(own.span, `\`${own.name}\``, stated.span);
    const keys = own.keys?.filter(({ kind, columns, where, span }) => {
      const isRival = kind === "primary" && primaryKeyOf(stated).length > 0;
      const other = stated.keys.find((key) => key.kind === kind && (isRival || keyOf(key.columns) === keyOf(columns)));
      if (other && (keyOf(other.columns) !== keyOf(columns) || !where !== !other.where))
        this.fail(span, `this key of \`${own.name}\``, other.span);
      return !other;
    });
    const references = own.references?.filter(({ columns, parent, onDelete, span }) => {
      const other = stated.references.find((each) => keyOf(each.columns) === keyOf(columns));
      const policies = [onDelete, other?.onDelete].map((policy) => (policy === "unstated" ? undefined : policy));
      if (other && (nameKey(other.parent) !== nameKey(parent) || differs(policies[0], policies[1])))
        this.fail(span, `this reference of \`${own.name}\``, other.span);
      return !other || (other.onDelete === "unstated" && onDelete !== "unstated");
    });
    return { ...own, keys, references, columns: own.columns?.flatMap((column) => this.column(column, stated)) };
  }

  private lifecycle({ entity = "", field, forbidden = [], span, ...own }: LifecycleDraft): void {
    const lifecycles = this.entities.get(entity)?.lifecycles ?? [];
    const stated = lifecycles.find((each) => field === undefined || spellingKey(each.field) === spellingKey(field));
    if (!stated) return;
    const arrow = ({ from, to }: { from: string; to: string }): string => `${spellingKey(from)} ${spellingKey(to)}`;
    for (const transition of forbidden) {
      const drawn = stated.transitions.find((each) => arrow(each) === arrow(transition));
      if (drawn) this.fail(span, `forbidding ${transition.from} -> ${transition.to}`, drawn.span);
    }
    for (const list of ["initial", "terminal"] as const) {
      const given = own[list]?.map(spellingKey);
      const dropped = given && stated[list].find((state) => !given.includes(spellingKey(state)));
      if (dropped) this.fail(span, `leaving \`${dropped}\` out of \`${list}\``, stated.span);
    }
  }
}
