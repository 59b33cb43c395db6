import { postOrder } from "../../analysis/graph.js";
import { canBeCleared, isRequired, nameOf } from "../../analysis/relations/relations.js";
import { listed } from "../../analysis/wording.js";
import { groupBy } from "../../model/collections.js";
import type { Relation } from "../../model/entity.js";
import { editRelations, withNullable, withReference } from "../editing/relations.js";
import type { Proposal, Technique } from "../technique.js";

/** Relations without which no cycle is left: those that lead back in a search from `start`. */
function backEdges(relations: readonly Relation[], start: string): Relation[] {
  const byChild = groupBy(relations, ({ child }) => child.name);
  const order = postOrder([start], (name) => byChild.get(name)?.map(({ reference }) => reference.parent) ?? []);
  const rank = new Map(order.map((name, index) => [name, index]));
  return relations.filter(({ child, reference }) => (rank.get(reference.parent) ?? 0) >= (rank.get(child.name) ?? 0));
}

/** `head_id` points at one special row, while `department_id` says where a row belongs. The first can wait. */
function weakestLink(relations: readonly Relation[]): Relation | undefined {
  const isBelonging = ({ reference }: Relation): boolean =>
    reference.columns.some((name) => name.toLowerCase().startsWith(reference.parent.toLowerCase().slice(0, -2)));
  const clearable = relations.filter(canBeCleared);
  return clearable.find((each) => !isRequired(each)) ?? clearable.find((each) => !isBelonging(each)) ?? relations[0];
}

function loosening(links: readonly Relation[], canDefer: boolean): Proposal[] {
  const names = listed(links.map(nameOf));
  const nullable = {
    title: `Let ${names} be NULL`,
    tradeOff: "It is set in a second statement, and readers must handle a row that lacks it.",
    edit: editRelations(links, (child, { reference }) => withNullable(child, reference.columns)),
  };
  const deferred = {
    title: `Check ${names} at commit: DEFERRABLE INITIALLY DEFERRED`,
    tradeOff: "The rows must be inserted in one transaction, with keys that are known beforehand.",
    edit: editRelations(links, (child, { reference }) => withReference(child, reference, { deferred: true })),
  };
  return [...(links.every(canBeCleared) ? [nullable] : []), ...(canDefer ? [deferred] : [])];
}

function ownTable({ child, reference }: Relation): Proposal {
  const [column = ""] = reference.columns;
  const table = `${child.name}_${column.replace(/_?id$/i, "")}`;
  return {
    title: `Move ${nameOf({ child, reference })} to a table of its own`,
    tradeOff: "Reading it takes one more join. If the cycle is meant, accept this finding.",
    code: [
      `ALTER TABLE ${child.name} DROP COLUMN ${column};`,
      `CREATE TABLE ${table} (`,
      `  owner_id bigint PRIMARY KEY REFERENCES ${child.name} ON DELETE CASCADE,`,
      `  ${column} bigint NOT NULL REFERENCES ${reference.parent} ON DELETE CASCADE`,
      ");",
    ].join("\n"),
  };
}

export const breakCycle: Technique = ({ severity, site: { relations = [] } }, design) => {
  const weakest = weakestLink(relations);
  if (!weakest) return [];
  const links = backEdges(relations, weakest.reference.parent);
  return [...(severity === "high" ? loosening(links, design.database === "postgres") : []), ownTable(weakest)];
};
