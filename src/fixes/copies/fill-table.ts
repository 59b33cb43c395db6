import { freshWrites } from "../../analysis/resources.js";
import { stemsOf } from "../../analysis/wording.js";
import { named, type Resource } from "../../model/design.js";
import { type Column, type Entity, primaryKeyOf } from "../../model/entity.js";
import type { Expr, Insert } from "../../model/sql.js";
import type { Step } from "../../model/steps.js";
import { binary, column, literal } from "../../sql/build.js";
import { insertInto } from "../../sql/compose.js";
import { editSteps, sqlStep } from "../editing/steps.js";
import type { Technique } from "../technique.js";

/** The column that should hold the resource's value: the one named like it, or else the only one that must be given. */
function valueColumn(entity: Entity, resource: Resource): Column | undefined {
  const data = entity.columns.filter(({ name }) => !primaryKeyOf(entity).includes(name));
  const stems = stemsOf(resource.name);
  const found = data.find(({ name }) => stemsOf(name).some((stem) => stems.includes(stem))) ?? data[0];
  return data.every((each) => each === found || !each.notNull || each.default) ? found : undefined;
}

function upsert(entity: Entity, target: Column, step: Step): Insert | undefined {
  if (step.kind !== "add" && step.kind !== "set") return undefined;
  const key = primaryKeyOf(entity);
  const only = (name: string): Expr => literal(named(entity.columns, name)?.kind === "text" ? step.place.resource : 1);
  const values = step.place.key.length > 0 ? step.place.key : key.map(only);
  if (key.length === 0 || values.length !== key.length) return undefined;
  const row = values.map((value, index) => ({ column: key[index] ?? "", value }));
  const proposed = column(target.name, "excluded");
  const value = step.kind === "add" ? binary(column(target.name, entity.name), "+", proposed) : proposed;
  const insert = insertInto(entity.name, [...row, { column: target.name, value: step.value }]);
  return { ...insert, onConflict: { target: key, set: [{ column: target.name, value }] } };
}

export const fillTable: Technique = ({ site: { entity, resource } }, design) => {
  if (!entity || !resource) return [];
  const title = `Write each change of ${resource.name} to ${entity.name} too`;
  const tradeOff = "Each such request now waits for the database. Where that is too slow, flush periodically.";
  const target = valueColumn(entity, resource);
  const writes = freshWrites(design, resource);
  if (!target || !writes.every(({ step }) => upsert(entity, target, step))) {
    const columns = entity.columns.map(({ name }) => name);
    const code = `INSERT INTO ${entity.name} (${columns.join(", ")})\n  VALUES (${columns.map((name) => `:${name}`).join(", ")})`;
    return [{ title, tradeOff, code }];
  }
  const operations = editSteps(writes, (step) => {
    const statement = upsert(entity, target, step);
    return statement ? [sqlStep(statement, step.span), step] : [step];
  });
  return [{ title, tradeOff, edit: { operations } }];
};
