import {
  canHaveForeignKey,
  deletedEntities,
  evidenceFrom,
  lacksForeignKey,
  nameOf,
  relationsOf,
} from "../../analysis/relations/relations.js";
import { listed } from "../../analysis/wording.js";
import type { Anomaly } from "../../explore/observed/anomaly.js";
import { historyOf } from "../../explore/observed/writes.js";
import { advice } from "../../fixes/advice/outline.js";
import { forRace } from "../../fixes/advice/races.js";
import { setPolicies } from "../../fixes/editing/relations.js";
import { oneTransaction } from "../../fixes/faults/one-transaction.js";
import { type Flaw, type Inquiry, onlyIfAnswered } from "../../fixes/flaw.js";
import { serializable } from "../../fixes/locking/isolation-level.js";
import { rowLock } from "../../fixes/locking/row-lock.js";
import { foreignKey } from "../../fixes/relations/foreign-key.js";
import { groupBy } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import { ENGINES, engineOf } from "../../model/engines/index.js";
import type { Relation } from "../../model/entity.js";
import type { AuditContext } from "../context.js";
import type { Guide, Rule } from "../rule.js";
import type { Diagnosis } from "../runs/diagnosis.js";
import { rowText } from "../runs/phrases.js";
import { causeOfRace, staleReadsIn } from "../runs/stale-reads.js";
import { watchRows } from "../runs/watched-values.js";

const guide: Guide = {
  level: "high; low where no operation deletes the parent",
  what: "A reference has no foreign key, and a parent can be deleted without its children.",
  why: "The children point at nothing: joins drop them, counts include them, and personal data stays behind.",
  mend: "Add a foreign key that says what deletion does.",
  example: `
 entities:
   polls:
     fields: {id: int primary key}
   choices:
     fields:
       id: int primary key
-      poll_id: int not null
-    unenforced_references: {poll_id: polls}
+      poll_id: int not null references polls on delete cascade
 operations:
   DELETE /polls/:id: DELETE FROM polls WHERE id = :id`,
};

function askWhetherReference(design: Design, relations: readonly [Relation, ...Relation[]]): Inquiry | undefined {
  const [{ reference }] = relations;
  const isGuess = relations.every((relation) => relation.reference.inferred);
  if (!isGuess || !relations.every((relation) => canHaveForeignKey(design, relation))) return undefined;
  return {
    key: ["refers-to", reference.parent],
    text: `Must ${listed(relations.map(nameOf))} always name an existing row of ${reference.parent}?`,
    span: reference.span,
    options: [
      { key: "A", label: "Yes: add the foreign key", edit: setPolicies(relations, () => "restrict") },
      { key: "B", label: "No: it is something else, or may outlive the row", dismisses: true },
    ],
    recommended: "A",
  };
}

function latentFlaw(design: Design, relations: readonly [Relation, ...Relation[]]): Flaw {
  const [{ child, reference }] = relations;
  const readings = relations.flatMap((each) =>
    each.reference.inferred ? evidenceFrom(each.child, [each.reference]).readings : [],
  );
  return {
    subject: reference.parent,
    detail: [],
    span: reference.span,
    severity: "low",
    confidence: relations.every((relation) => relation.reference.inferred) ? "suspected" : "confirmed",
    readings,
    message: `No foreign key ties ${listed(relations.map(nameOf))} to ${reference.parent}. No operation deletes from ${reference.parent} yet; the first that does will leave rows that point at nothing.`,
    test: `Delete a row of ${reference.parent} that ${child.name} refers to, and assert that no row is left pointing at it.`,
    site: { entity: child, reference, relations },
    question: onlyIfAnswered(askWhetherReference(design, relations), design),
  };
}

/** Where no operation deletes the parent. The references to one parent wait for the same delete: one finding. */
function latentOrphans({ design }: AuditContext): Flaw[] {
  // On an engine that has no foreign keys, the lack of one is no choice of the design's.
  const couldHaveKey = ({ child }: Relation): boolean => ENGINES[engineOf(design, child)].foreignKeys !== "never";
  const exposed = relationsOf(design).filter(
    (relation) =>
      lacksForeignKey(relation) && couldHaveKey(relation) && !deletedEntities(design).has(relation.reference.parent),
  );
  return [...groupBy(exposed, ({ reference }) => reference.parent).values()].map((group) => latentFlaw(design, group));
}

/** The orphan-records that a run shows: a parent goes, and a child that points at it stays. */
function orphaningDelete(anomaly: Anomaly, { design }: AuditContext): Diagnosis | undefined {
  if (anomaly.kind !== "orphan" || !lacksForeignKey(anomaly.referrer)) return undefined;
  const { referrer, deletion, cause, trail } = anomaly;
  const { child, reference } = referrer;
  const { operation } = deletion.by.program;
  const late = historyOf(trail).writes.find(
    ({ subject, before, by }) => subject === child.name && !before && by !== deletion.by && cause === "race",
  );
  const stale = late && staleReadsIn(anomaly).find(({ reader }) => reader === late.by);
  const byItself =
    cause === "fault"
      ? `, and is interrupted before it deals with ${child.name}`
      : ` and leaves its rows in ${child.name}`;
  const how = late ? `, while ${late.by.program.operation.name} adds a row to ${child.name} for it` : byItself;
  return {
    operation,
    detail: [`${child.name}.${reference.columns.join(".")}`],
    claims: late ? [causeOfRace(late.by.program.operation, reference.parent), causeOfRace(operation, child.name)] : [],
    severity: "high",
    guesses: reference.inferred ? evidenceFrom(child, [reference]).readings : [],
    watched: [watchRows(reference.parent), watchRows(child.name, "orphaned")],
    gap: stale && { check: stale.read, stale: stale.spoiler.event, use: stale.use },
    message: `It deletes ${rowText(design, reference.parent, deletion.before)}${how}. No foreign key ties ${child.name}.${reference.columns.join(", ")} to it, so ${late ? "that row points" : "they point"} at nothing.`,
    test: `Run this timeline, and assert that every row of ${child.name} still has its row in ${reference.parent}.`,
    site: {
      operation,
      step: deletion.step,
      entity: child,
      reference,
      relations: [referrer],
      rival: late?.by.program.operation,
    },
  };
}

export const orphanRecords: Rule = {
  id: "orphan-records",
  check: "data-integrity",
  guide,
  fixes: [foreignKey, rowLock, oneTransaction, serializable, advice(forRace)],
  find: latentOrphans,
  diagnose: orphaningDelete,
};
