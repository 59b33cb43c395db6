import { choicesFor, isUndecided, SOFT_DELETE_CHOICE, suitedPolicy } from "../../analysis/relations/policies.js";
import { deleterOf, nameOf, relationsOf } from "../../analysis/relations/relations.js";
import { softDeletesOf } from "../../analysis/relations/soft-deletes.js";
import { listed } from "../../analysis/wording.js";
import { setPolicies } from "../../fixes/editing/relations.js";
import { softDeleteParent } from "../../fixes/editing/soft-deletion.js";
import { type Flaw, type Inquiry, onlyIfAnswered } from "../../fixes/flaw.js";
import { deletePolicy } from "../../fixes/relations/foreign-key.js";
import { settleChildren } from "../../fixes/relations/settle-children.js";
import { groupBy, unique } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { Entity, Relation } from "../../model/entity.js";
import type { Guide, Rule } from "../rule.js";
import { askAboutLiveChildren, undecidedChildren } from "./live-children.js";

const guide: Guide = {
  level: "low, with a question where an operation deletes the parent",
  what: "A relation does not say what deleting the parent does, or nothing says what a soft delete does to live children. Where an operation deletes the parent, each relation is asked about; otherwise nothing is asked, and there is one finding for each parent, and one for all diagrams.",
  why: "The database's default refuses the delete, and a user meets that as an error that nobody planned.",
  mend: "Choose cascade, set null, restrict or a soft delete.",
  example: `
 entities:
   depots:
     fields: {id: int primary key}
   vans:
     fields:
       id: int primary key
-      depot_id: int not null references depots
+      depot_id: int not null references depots on delete restrict`,
};

type Group = readonly [Relation, ...Relation[]];

/** The names of the finding that a relation belongs to. A diagram has no way to say, so all its lines are one cause. */
function causeOf(design: Design, { child, reference }: Relation): string[] {
  if (deleterOf(design, reference.parent)) return [reference.parent, child.name, ...reference.columns];
  return child.sketched ? ["diagrams"] : [reference.parent];
}

function parentsOf(group: Group): string[] {
  return unique(group.map(({ reference }) => reference.parent));
}

function askForPolicy(design: Design, relation: Relation, decision: readonly string[]): Inquiry {
  const { child, reference } = relation;
  const soft = softDeleteParent(design, [relation]);
  const softOption = {
    key: SOFT_DELETE_CHOICE.key,
    label: `${SOFT_DELETE_CHOICE.label}: only mark the row of ${reference.parent}`,
    tradeOff: "Every query must leave marked rows out.",
    edit: soft,
  };
  const choices = choicesFor([relation]);
  return {
    key: ["on-delete", ...decision],
    text: `When a row of ${reference.parent} is deleted, what becomes of its ${child.name}?`,
    why: "Left unsaid, the delete fails with a constraint error.",
    span: reference.span,
    options: [
      ...choices.map(({ key, policy, label, effect, tradeOff }) => ({
        key,
        label: `${label}: ${effect}`,
        tradeOff,
        edit: setPolicies([relation], () => policy),
      })),
      ...(soft ? [softOption] : []),
    ],
    recommended: choices.find(({ policy }) => policy === suitedPolicy(relation))?.key ?? "C",
  };
}

function silentFlaw(design: Design, group: Group): Flaw {
  const [first] = group;
  const { child, reference } = first;
  const cause = causeOf(design, first);
  const [subject = "", ...detail] = cause;
  const parents = listed(parentsOf(group), "or");
  const deleter = deleterOf(design, reference.parent);
  const outcome = child.sketched
    ? "Whoever writes the schema will decide."
    : `By default the database refuses, so ${deleter?.name ?? "such a delete"} fails with a constraint error.`;
  return {
    subject,
    detail,
    span: reference.span,
    severity: "low",
    confidence: "confirmed",
    message: `Nothing says what deleting a row of ${parents} does to ${listed(unique(group.map(nameOf)))}. ${outcome}`,
    test: `Delete a row of ${reference.parent} that has ${child.name}, and assert what becomes of them.`,
    site: { entity: child, reference, relations: group },
    question: deleter && askForPolicy(design, first, cause),
  };
}

function softDeleteFlaws(design: Design, parent: Entity): Flaw[] {
  const relations = undecidedChildren(design, parent);
  const [first] = relations;
  if (!first) return [];
  const children = listed(unique(relations.map(({ child }) => child.name)));
  const question = askAboutLiveChildren(design, parent, relations);
  return [
    {
      subject: parent.name,
      detail: ["soft"],
      span: first.reference.span,
      severity: "low",
      confidence: "confirmed",
      message: `Nothing says what a soft delete of ${parent.name} does to its live ${children}. Setting ${parent.softDelete} fires no foreign key, so they stay visible under a parent that is not.`,
      test: `Soft-delete a row of ${parent.name} that has ${first.child.name}, and assert what becomes of them.`,
      site: { entity: parent, column: parent.softDelete, relations },
      question: softDeletesOf(design, parent).length > 0 ? question : onlyIfAnswered(question, design),
    },
  ];
}

export const missingDeletePolicy: Rule = {
  id: "missing-delete-policy",
  check: "data-integrity",
  guide,
  fixes: [deletePolicy, settleChildren],
  find({ design }) {
    const undecided = relationsOf(design).filter((relation) => isUndecided(design, relation));
    const groups = groupBy(undecided, (relation) => JSON.stringify(causeOf(design, relation)));
    return [
      ...[...groups.values()].map((group) => silentFlaw(design, group)),
      ...design.entities.flatMap((entity) => softDeleteFlaws(design, entity)),
    ];
  },
};
