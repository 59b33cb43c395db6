import { components, shortestCycle } from "../../analysis/graph.js";
import { evidenceFrom, isRequired, nameOf, relationsOf } from "../../analysis/relations/relations.js";
import { arrowed } from "../../analysis/wording.js";
import type { Flaw } from "../../fixes/flaw.js";
import { breakCycle } from "../../fixes/relations/break-cycle.js";
import { groupBy } from "../../model/collections.js";
import type { Relation } from "../../model/entity.js";
import type { Guide, Rule } from "../rule.js";

const guide: Guide = {
  level: "high where all are NOT NULL and none is deferred; otherwise low",
  what: "References form a cycle. An optional reference to a row's own table, as in a tree, does not count.",
  why: "No row of the cycle can be inserted first, and deleting or restoring has no safe order.",
  mend: "Let one reference be NULL, defer it, or move it out of the cycle.",
  example: `
 entities:
   bands:
     fields:
       id: int primary key
-      leader_id: int not null references players on delete restrict
   players:
     fields:
       id: int primary key
       band_id: int not null references bands on delete restrict
+      is_leader: boolean not null default false
+    constraints:
+      - unique (band_id) where is_leader`,
};

/** Entities that all lead to each other. */
interface Knot {
  readonly members: readonly string[];
  /** All the relations among the members. */
  readonly relations: readonly Relation[];
  readonly cycle: readonly Relation[];
}

function knotsIn(relations: readonly Relation[]): Knot[] {
  const byChild = groupBy(relations, ({ child }) => child.name);
  const parentOf = ({ reference }: Relation): string => reference.parent;
  return components([...byChild.keys()], (name) => byChild.get(name)?.map(parentOf) ?? []).flatMap((names) => {
    const members = names.toSorted();
    const inside = new Set(members);
    const within = (name: string): Relation[] => byChild.get(name)?.filter((each) => inside.has(parentOf(each))) ?? [];
    const cycle = shortestCycle(members[0] ?? "", within, parentOf);
    return cycle.length > 0 ? { members, relations: members.flatMap(within), cycle } : [];
  });
}

function consequenceOf({ cycle }: Knot, isRigid: boolean): string {
  if (cycle.some(({ reference }) => reference.deferred))
    return "The rows can be inserted, deleted or restored only together, in one transaction.";
  if (!isRigid) return "No order of inserts, deletes or restores suits them all: a link must be set in a second step.";
  return cycle.length === 1
    ? "The reference is required, so the first row has nothing to point at but itself."
    : "Each reference is required and checked at once, so none of these rows can be inserted first.";
}

function flawsOf(knot: Knot, isRigid: boolean): Flaw[] {
  const { cycle, relations } = knot;
  const [first] = cycle;
  if (!first) return [];
  const { child, reference } = first;
  const sketched = cycle.find((relation) => relation.child.sketched);
  return [
    {
      subject: child.name,
      detail: isRigid ? ["required"] : [],
      span: reference.span,
      severity: isRigid ? "high" : "low",
      ...(isRigid && sketched ? evidenceFrom(sketched.child) : { confidence: "confirmed" }),
      message: `The references form a cycle: ${arrowed([...cycle.map(nameOf), child.name])}. ${consequenceOf(knot, isRigid)}`,
      test: `On an empty database, create one row of each table in the cycle; then delete them all.`,
      site: { entity: child, reference, relations },
    },
  ];
}

export const circularReference: Rule = {
  id: "circular-reference",
  check: "data-integrity",
  guide,
  fixes: [breakCycle],
  find({ design }) {
    // A line of a diagram that names no column does not say which side holds the key.
    const keys = relationsOf(design).filter(({ reference }) => reference.enforced && reference.columns.length > 0);
    const rigid = knotsIn(keys.filter((relation) => isRequired(relation) && !relation.reference.deferred));
    const told = new Set(rigid.flatMap(({ members }) => members));
    // An optional reference to its own table is an ordinary tree.
    const loose = knotsIn(keys.filter(({ child, reference }) => reference.parent !== child.name)).filter(
      ({ members }) => !members.some((name) => told.has(name)),
    );
    return [...rigid.flatMap((knot) => flawsOf(knot, true)), ...loose.flatMap((knot) => flawsOf(knot, false))];
  },
};
