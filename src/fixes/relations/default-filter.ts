import { ghostReads } from "../../analysis/relations/ghost-reads.js";
import { filterGhosts } from "../editing/soft-deletion.js";
import type { Technique } from "../technique.js";

export const defaultFilter: Technique = ({ site: { entity, operation } }, design) => {
  if (!entity) return [];
  const reads = ghostReads(design, entity).filter((use) => use.operation === operation);
  return [
    {
      title: "Leave deleted rows out",
      tradeOff: `The next query can forget it too: make it the default, in a view or the model of ${entity.name}.`,
      edit: filterGhosts(entity, reads),
    },
  ];
};
