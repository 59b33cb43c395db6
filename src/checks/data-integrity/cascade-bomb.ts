import { closedComponents, postOrder } from "../../analysis/graph.js";
import { fileColumnsOf, moneyColumnOf, soundsLikeAccounting } from "../../analysis/relations/names.js";
import { isKept, LONG_CHAIN } from "../../analysis/relations/policies.js";
import { cascades, cascadesFrom, deleterOf, nameOf, relationsOf } from "../../analysis/relations/relations.js";
import { arrowed, listed } from "../../analysis/wording.js";
import { setPolicies } from "../../fixes/editing/relations.js";
import type { Flaw, Inquiry } from "../../fixes/flaw.js";
import { batchDelete } from "../../fixes/relations/batch-delete.js";
import { restrictDelete } from "../../fixes/relations/restrict-delete.js";
import { setNull } from "../../fixes/relations/set-null.js";
import { softDelete } from "../../fixes/relations/soft-delete.js";
import { when } from "../../fixes/technique.js";
import { memoised } from "../../model/collections.js";
import type { Design, Severity } from "../../model/design.js";
import type { Relation } from "../../model/entity.js";
import type { Guide, Rule } from "../rule.js";

const guide: Guide = {
  level: "critical, high or med",
  what: "A cascade reaches data with `retention: keep` (critical; suspected where only a name such as payments, or a column of money, says so), reaches a table with `size: large` (high), follows three or more references (med), or erases rows that name files in an object store (med, suspected).",
  why: "One short DELETE erases records that had to stay, or locks thousands of rows at once.",
  mend: "Restrict the delete, set the reference to NULL, soft-delete the parent, or clean up in batches.",
  example: `
 entities:
   staff:
     fields: {id: int primary key}
   payslips:
     retention: keep
     fields:
       id: int primary key
-      staff_id: int not null references staff on delete cascade
+      staff_id: int not null references staff on delete restrict`,
};

const ANCESTORS_NAMED = 4;

/** The entities whose deletion cascades to this one, nearest first. */
function ancestorsOf(design: Design, relation: Relation, parents: ReadonlyMap<string, string>): string[] {
  const ancestors = new Set([relation.reference.parent]);
  for (const name of ancestors) {
    const parent = parents.get(name);
    if (parent !== undefined && ancestors.size < ANCESTORS_NAMED) ancestors.add(parent);
  }
  return [...ancestors].map((name) => {
    const deleter = deleterOf(design, name);
    return deleter ? `${name} (${deleter.name})` : name;
  });
}

function askWhetherKept(relation: Relation): Inquiry {
  const { child, reference } = relation;
  return {
    key: ["keep", child.name, ...reference.columns],
    text: `Must rows of ${child.name} outlive their row of ${reference.parent}?`,
    why: "As written, they are deleted with it.",
    span: reference.span,
    options: [
      {
        key: "A",
        label: "Yes: keep them, and refuse the delete",
        edit: setPolicies([{ child: { ...child, retention: "keep" }, reference }], () => "restrict"),
      },
      {
        key: "B",
        label: `No: ${child.name} is disposable`,
        edit: { entities: [{ ...child, retention: "disposable" }] },
      },
    ],
    recommended: "A",
  };
}

/** Such a row is its parent's present state, as a balance is, and no record of what happened. */
function isOnePerParent({ child, reference }: Relation): boolean {
  return child.keys.some(
    ({ kind, columns, where }) =>
      kind !== "index" && !where && columns.length > 0 && columns.every((column) => reference.columns.includes(column)),
  );
}

function directFlaw(relation: Relation, ancestors: readonly string[]): Flaw {
  const { child, reference } = relation;
  const isGuess = child.retention !== "keep" && isKept(child);
  const money = soundsLikeAccounting(child) ? undefined : moneyColumnOf(child);
  const stated: Severity = isKept(child) ? "critical" : "high";
  const severity = isGuess && money && isOnePerParent(relation) ? "med" : stated;
  const guess = money ? `which hold money in ${money}` : "which by their name are records to keep";
  const kept = isGuess ? guess : "which must be kept";
  const harm = isKept(child) ? kept : "which may be thousands: one long transaction locks them all";
  return {
    subject: reference.parent,
    detail: [child.name, ...reference.columns],
    span: reference.span,
    severity,
    confidence: isGuess ? "suspected" : "confirmed",
    readings: isGuess
      ? [`only the name ${money ?? child.name} on line ${child.span.line} says that these rows must be kept`]
      : [],
    message: `Deleting a row of ${listed(ancestors, "or")} cascades through ${nameOf(relation)} and erases its rows of ${child.name}, ${harm}.`,
    test: isKept(child)
      ? `Delete a row of ${reference.parent} that has ${child.name}, and assert that they are all still there.`
      : `Delete a row of ${reference.parent} that has 100,000 ${child.name}, and assert that no statement deletes more than one batch.`,
    site: { entity: child, reference, relations: [relation] },
    question: isGuess ? askWhetherKept(relation) : undefined,
  };
}

/** A cascade runs no application code, so the files of the rows that it erases stay, and nothing names them any more. */
function strandedFilesFlaw(design: Design, relation: Relation, parents: ReadonlyMap<string, string>): Flaw[] {
  const { child, reference } = relation;
  const columns = listed(fileColumnsOf(child));
  if (fileColumnsOf(child).length === 0 || isHarmful(relation)) return [];
  return [
    {
      subject: reference.parent,
      detail: [child.name, ...reference.columns],
      span: reference.span,
      severity: "med",
      confidence: "suspected",
      readings: [`line ${child.span.line}: ${columns} read as the place of a file outside the database`],
      message: `Deleting a row of ${listed(ancestorsOf(design, relation, parents), "or")} cascades through ${nameOf(relation)} and erases its rows of ${child.name}, and with them ${columns}. Unless the files are removed first, they stay with nothing that names them.`,
      test: `Delete a row of ${reference.parent} that has ${child.name}, and assert that their files are gone too.`,
      site: { entity: child, reference, relations: [relation] },
    },
  ];
}

function isHarmful(relation: Relation): boolean {
  return cascades(relation) && (isKept(relation.child) || relation.child.size === "large");
}

function below(design: Design, parent: string): string[] {
  return cascadesFrom(design, parent).map(({ child }) => child.name);
}

interface Chain {
  readonly length: number;
  readonly first?: Relation;
}

/** The longest cascade below each entity, not counting cycles, and ending before a reference that has its own flaw. */
const longestChains = memoised((design: Design): ReadonlyMap<string, Chain> => {
  const chains = new Map<string, Chain>();
  for (const name of postOrder(tops(design), (parent) => below(design, parent))) {
    let longest: Chain = { length: 0 };
    for (const first of cascadesFrom(design, name)) {
      const rest = chains.get(first.child.name);
      if (rest && !isHarmful(first) && rest.length >= longest.length) longest = { length: rest.length + 1, first };
    }
    chains.set(name, longest);
  }
  return chains;
});

/** The entities that no other cascades to; of a cycle, the first. */
const tops = memoised((design: Design): string[] => {
  const above = new Map(
    design.entities.map((child) => [
      child.name,
      child.references.filter((reference) => cascades({ child, reference })).map(({ parent }) => parent),
    ]),
  );
  return closedComponents([...above.keys()], (name) => above.get(name) ?? []).flatMap((cycle) => cycle.slice(0, 1));
});

function chainFlaw(root: string, chains: ReadonlyMap<string, Chain>): Flaw[] {
  const relations: Relation[] = [];
  for (let at = chains.get(root)?.first; at; at = chains.get(at.child.name)?.first) relations.push(at);
  const [first] = relations;
  if (!first || relations.length < LONG_CHAIN) return [];
  const path = [root, ...relations.map(({ child }) => child.name)];
  return [
    {
      subject: root,
      detail: [],
      span: first.reference.span,
      severity: "med",
      confidence: "confirmed",
      message: `Deleting one row of ${root} cascades through ${relations.length} references (${arrowed(path)}), so one statement erases rows that its author never sees.`,
      test: `Delete a row of ${root} with rows at every level below it, and assert which of them are left.`,
      site: { relations },
    },
  ];
}

function isAboutKeptRows({ severity }: Flaw): boolean {
  return severity === "critical";
}

/** Clearing the link of thousands of rows takes as long as deleting them, so these have a fix of their own. */
function isAboutLargeTable({ severity }: Flaw): boolean {
  return severity === "high";
}

export const cascadeBomb: Rule = {
  id: "cascade-bomb",
  check: "data-integrity",
  guide,
  fixes: [
    when(isAboutKeptRows, softDelete),
    when(isAboutKeptRows, setNull),
    when(isAboutLargeTable, batchDelete),
    restrictDelete,
  ],
  find({ design }) {
    const cascading = relationsOf(design).filter(cascades);
    const parents = new Map(cascading.toReversed().map(({ child, reference }) => [child.name, reference.parent]));
    const direct = cascading
      .filter(isHarmful)
      .map((relation) => directFlaw(relation, ancestorsOf(design, relation, parents)));
    const stranding = cascading.flatMap((relation) => strandedFilesFlaw(design, relation, parents));
    return [...direct, ...stranding, ...tops(design).flatMap((root) => chainFlaw(root, longestChains(design)))];
  },
};
