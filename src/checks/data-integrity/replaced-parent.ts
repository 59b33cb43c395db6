import { statementsOf } from "../../analysis/access/of-tables.js";
import { relationsTo } from "../../analysis/relations/relations.js";
import { listed } from "../../analysis/wording.js";
import { upsertInPlace } from "../../fixes/dialect/upsert-in-place.js";
import type { Flaw } from "../../fixes/flaw.js";
import { unique } from "../../model/collections.js";
import { named } from "../../model/design.js";
import type { Rule } from "../rule.js";
import { cascadeBomb } from "./cascade-bomb.js";

/** The cascade that no DELETE shows: REPLACE reads like an update, and deletes the row first. */
export const replacedParent: Rule = {
  ...cascadeBomb,
  fixes: [upsertInPlace],
  find: ({ design }) =>
    design.operations.flatMap(statementsOf).flatMap(({ operation, step, statement }): Flaw[] => {
      if (statement.kind !== "insert" || !statement.onConflict?.replaces) return [];
      const { table } = statement;
      const relations = relationsTo(design, table).filter(
        ({ reference: { enforced, onDelete } }) => enforced && (onDelete === "cascade" || onDelete.startsWith("set")),
      );
      const children = listed(unique(relations.map(({ child }) => child.name)));
      if (relations.length === 0) return [];
      return [
        {
          subject: operation.name,
          detail: ["replace", table],
          span: step.span,
          severity: "high",
          confidence: operation.confidence,
          message: `REPLACE deletes the row of ${table} that is there before it inserts the new one, so each save also deletes or unlinks its rows in ${children}.`,
          test: `Give a row of ${table} some rows in ${children}, run ${operation.name} for it again, and assert that they are as they were.`,
          site: { operation, step, entity: named(design.entities, table) },
        },
      ];
    }),
};
