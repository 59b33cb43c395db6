import { readsOf } from "../../analysis/access/of-tables.js";
import { ghostReads } from "../../analysis/relations/ghost-reads.js";
import { hasKeyOnPair, linkEvidence } from "../../analysis/relations/junctions.js";
import { isKept } from "../../analysis/relations/policies.js";
import { relationsOf } from "../../analysis/relations/relations.js";
import { listed } from "../../analysis/wording.js";
import type { Design } from "../../model/design.js";
import type { Entity } from "../../model/entity.js";
import type { Safeguard } from "../../model/report.js";
import { counted } from "../../model/wording.js";
import type { Check, Survey } from "../check.js";
import type { AuditContext } from "../context.js";
import type { Violation } from "../rule.js";
import { cascadeBomb } from "./cascade-bomb.js";
import { deletionTrees } from "./deletion-tree.js";
import { orphanRecords } from "./orphan-records.js";
import { askForDatabase } from "./refused-statement.js";
import { setNullConflict } from "./set-null-conflict.js";

function safeguardsOf(design: Design, entity: Entity): Safeguard[] {
  const { references, keys, softDelete } = entity;
  const blockers = references.filter(({ onDelete }) => onDelete === "restrict").map(({ parent }) => parent);
  const isFiltered = readsOf(design, entity.name).length > 0 && ghostReads(design, entity).length === 0;
  const techniques = [
    isKept(entity) && blockers.length > 0 && `foreign key that blocks deleting ${listed(blockers, "or")}`,
    linkEvidence(entity) && hasKeyOnPair(entity) && "unique key on the pair",
    softDelete && isFiltered && "soft delete that every query heeds",
    softDelete && keys.some(({ kind, where }) => kind === "unique" && where) && "partial unique index",
    references.some(({ deferred }) => deferred) && "foreign key checked at commit",
  ];
  return techniques.flatMap((technique) => (technique ? [{ subject: entity.name, technique }] : []));
}

function survey({ design }: AuditContext, flaws: readonly Violation[]): Survey {
  const relations = relationsOf(design);
  const softDeleted = design.entities.filter(({ softDelete }) => softDelete !== undefined);
  const sketched = design.entities.filter((entity) => entity.sketched).map(({ name }) => name);
  if (relations.length === 0 && softDeleted.length === 0) {
    return { notApplicable: "no relations and no soft deletes", bounds: [], questions: askForDatabase(design) };
  }
  // Silence has its options, and a query's flaw is not a flaw of deletion.
  const flawed = flaws
    .filter(({ rule }) => [cascadeBomb, orphanRecords, setNullConflict].includes(rule))
    .flatMap(({ site }) => site.relations?.map(({ reference }) => reference) ?? site.reference ?? []);
  return {
    bounds: [
      `${counted(relations.length, "relation")} among ${counted(design.entities.length, "table")}`,
      ...(softDeleted.length > 0 ? [`every query on ${counted(softDeleted.length, "soft-deleted table")}`] : []),
      ...(sketched.length > 0 ? [`only the keys that are shown for ${listed(sketched)}`] : []),
    ],
    questions: askForDatabase(design),
    exhibits: deletionTrees(design, new Set(flawed)),
    safeguards: design.entities.flatMap((entity) => safeguardsOf(design, entity)),
  };
}

export const dataIntegrity: Check = {
  name: "data-integrity",
  survey,
};
