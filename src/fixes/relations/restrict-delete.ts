import { postOrder } from "../../analysis/graph.js";
import { LONG_CHAIN } from "../../analysis/relations/policies.js";
import { cascadesFrom, nameOf } from "../../analysis/relations/relations.js";
import { listed } from "../../analysis/wording.js";
import type { Design } from "../../model/design.js";
import type { Relation } from "../../model/entity.js";
import { setPolicies } from "../editing/relations.js";
import type { Technique } from "../technique.js";

/** The cascades to stop so that no long chain is left below the root, working up from the leaves. */
function cutsBelow(design: Design, root: string): Relation[] {
  const heights = new Map<string, number>();
  return postOrder([root], (parent) => cascadesFrom(design, parent).map(({ child }) => child.name)).flatMap((name) => {
    const relations = cascadesFrom(design, name);
    const lengthVia = ({ child }: Relation): number => (heights.get(child.name) ?? -1) + 1;
    const cuts = relations.filter((relation) => lengthVia(relation) >= LONG_CHAIN);
    heights.set(name, Math.max(0, ...relations.map(lengthVia).filter((length) => length < LONG_CHAIN)));
    return cuts;
  });
}

export const restrictDelete: Technique = ({ subject, site }, design) => {
  const isChain = !site.reference;
  const relations = isChain ? cutsBelow(design, subject) : (site.relations ?? []);
  return [
    {
      title: `Refuse the delete: ON DELETE RESTRICT on ${listed(relations.map(nameOf))}`,
      tradeOff: "The caller gets 409 until those rows have been moved or deleted on purpose.",
      edit: setPolicies(relations, () => "restrict"),
    },
  ];
};
