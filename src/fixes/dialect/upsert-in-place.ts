import { isSql, replacing } from "../editing/flow.js";
import { offer, type Technique } from "../technique.js";

export const upsertInPlace: Technique = ({ site: { operation, step, entity } }) => {
  if (!operation || !isSql(step, "insert")) return [];
  const { columns, onConflict } = step.statement;
  const key = entity?.keys.find(
    (each) => each.kind !== "index" && each.columns.every((name) => columns.includes(name)),
  );
  const target = key?.columns ?? [];
  const set = onConflict?.set?.filter(({ column }) => !target.includes(column)) ?? [];
  const upsert = { ...step, statement: { ...step.statement, onConflict: { target, ...(set.length > 0 && { set }) } } };
  return offer("Update the row in place, with an upsert", "The columns that it does not name keep their values.", [
    { ...operation, steps: replacing(operation.steps, step, upsert) },
  ]);
};
