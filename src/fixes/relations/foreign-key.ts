import { choicesFor, suitedPolicy } from "../../analysis/relations/policies.js";
import { canHaveForeignKey, nameOf } from "../../analysis/relations/relations.js";
import { listed } from "../../analysis/wording.js";
import { unique } from "../../model/collections.js";
import type { Relation } from "../../model/entity.js";
import { setPolicies } from "../editing/relations.js";
import type { Proposal, Technique } from "../technique.js";

function acrossStores({ child, reference }: Relation): Proposal {
  return {
    title: `Announce each delete of ${reference.parent}, and clean ${child.name} up in a consumer`,
    tradeOff: "No foreign key reaches another database, so the rows dangle until the message is handled.",
    code: [
      `-- in the transaction that deletes from ${reference.parent}`,
      `INSERT INTO outbox (topic, id) VALUES ('${reference.parent}_deleted', :id)`,
      "-- in the consumer",
      `DELETE FROM ${child.name} WHERE ${reference.columns[0]} = :id`,
    ].join("\n"),
  };
}

/** Says what deletion does: as suits each child, or else one policy for all. */
function policies(verb: string, relations: readonly Relation[]): Proposal[] {
  const names = listed(relations.map(nameOf));
  const suited = unique(relations.map(suitedPolicy));
  const uniform = choicesFor(relations)
    .filter(({ policy }) => policy === "restrict" || (suited.length === 1 && suited.includes(policy)))
    .map(({ policy, tradeOff }) => ({
      title: `${verb}: ON DELETE ${policy.toUpperCase()} on ${names}`,
      tradeOff,
      edit: setPolicies(relations, () => policy),
    }));
  const mixed = {
    title: `${verb} for each of ${names}`,
    tradeOff: "Chosen from each table's name and columns: check them one by one.",
    edit: setPolicies(relations, suitedPolicy),
  };
  return suited.length > 1 ? [mixed, ...uniform] : uniform;
}

export const foreignKey: Technique = ({ site: { relations = [] } }, design) => {
  const remote = relations.find((relation) => !canHaveForeignKey(design, relation));
  return remote ? [acrossStores(remote)] : policies("Add a foreign key", relations);
};

/** A flaw with no one reference is about a soft delete, which is no matter for a foreign key. */
export const deletePolicy: Technique = ({ site: { reference, relations = [] } }) =>
  reference ? policies("State the policy", relations) : [];
