import { emptyEntity } from "../../model/entity.js";
import type { Span } from "../../model/source.js";
import type { Finished } from "../../sql/schema/index.js";
import type { AmendmentDraft, Draft, EntityDraft } from "../draft.js";
import { NameIndex, nameKey } from "../names.js";
import { byPrecedence, collect, type Ranked } from "./ranked.js";

/** Everything that the drafts say about one entity. */
export interface MergedTable {
  readonly name: string;
  readonly span: Span;
  readonly parts: Ranked<EntityDraft>[];
  readonly amendments: Ranked<EntityDraft>[];
}

/** Whether it shows the whole table, as DDL does. A block that gives a few fields and no key only adds to one. */
export function isDefinition({ fact, rank }: Ranked<EntityDraft>): boolean {
  if (fact.sketched || fact.inferred || !fact.columns?.length) return false;
  return rank !== "declared" || (fact.keys ?? []).some((key) => key.kind === "primary");
}

/** One schema may really have both `user` and `users`. */
function definesAnother(table: MergedTable, part: Ranked<EntityDraft>): boolean {
  const name = part.fact.name.toLowerCase();
  const hasName = table.parts.some(({ fact }) => fact.name.toLowerCase() === name);
  const isBeside = ({ draft }: Ranked<EntityDraft>): boolean =>
    draft === part.draft || !!(draft.script && part.draft.script);
  return !hasName && isDefinition(part) && table.parts.some((each) => isBeside(each) && isDefinition(each));
}

/** The spelling that SQL would use leads. */
function leadOf(table: MergedTable): Pick<MergedTable, "name" | "span"> {
  const parts = byPrecedence(table.parts);
  const { name, span } =
    (parts.find(isDefinition) ?? parts.find(({ fact }) => fact.columns?.length) ?? parts[0])?.fact ?? table;
  return { name, span };
}

/** Hears what applying DDL to another notation's table has to say. */
export type Remark = (applied: Omit<Finished, "entity">) => void;

/** DDL changes a definition as a database would. Anything else is laid over it later. */
function addAmendment(table: MergedTable, amendment: Ranked<AmendmentDraft>, remark: Remark): void {
  const { name, span, apply } = amendment.fact;
  if (!apply) {
    table.amendments.push(amendment);
    return;
  }
  const at = table.parts.findIndex(isDefinition);
  const definition = table.parts[at];
  const applied = apply({ ...emptyEntity(name, span), ...(definition?.fact ?? { sketched: true }) });
  remark(applied);
  if (definition) table.parts[at] = { ...definition, fact: applied.entity };
  else table.amendments.push({ ...amendment, fact: applied.entity });
}

/** Gathers the drafts' entities by name, in the order of their first mention. */
export function gatherTables(drafts: readonly Draft[], remark: Remark): MergedTable[] {
  const tables: MergedTable[] = [];
  const index = new NameIndex<MergedTable>(nameKey);
  const create = ({ name, span }: EntityDraft): MergedTable => {
    const table = { name, span, parts: [], amendments: [] };
    tables.push(table);
    return table;
  };
  for (const part of collect(drafts, (draft) => draft.entities)) {
    const known = index.get(part.fact.name);
    const table = known && !definesAnother(known, part) ? known : create(part.fact);
    table.parts.push(part);
    index.add(part.fact.name, table);
  }
  for (const amendment of collect(drafts, (draft) => draft.amendments)) {
    const { name, span } = amendment.fact;
    let table = index.get(name);
    if (!table && amendment.rank !== "loose") {
      table = create(amendment.fact);
      table.parts.push({ ...amendment, fact: { name, span, sketched: true } });
      index.add(name, table);
    }
    if (table) addAmendment(table, amendment, remark);
  }
  return tables.map((table) => ({ ...table, ...leadOf(table) }));
}
