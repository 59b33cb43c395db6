import { printExpr } from "../../sql/print/index.js";
import { addedValues } from "../changes.js";
import { constraintDdl } from "../ddl.js";
import type { SchemaChange } from "./native.js";

/** A change to a column or a constraint, for a store that has no DDL to say it in. */
export function inWords(change: Exclude<SchemaChange, { kind: "table" }>, field: string): string[] {
  const table = change.entity.name;
  if (change.kind === "constraint") {
    const { before, after } = change;
    const lead = after ? `in ${table}, have:` : `remove from ${table}:`;
    return [after ?? before ?? []].flat().map((constraint) => `-- ${lead} ${constraintDdl(constraint, "postgres")}`);
  }
  const { before, after } = change;
  if (!after) return [`-- remove the ${field} ${before?.name} from ${table}`];
  const start = after.default ? `, which starts at ${printExpr(after.default)}` : "";
  if (!before) return [`-- a new ${field} of ${table}: ${after.name}${start}`];
  const name = `${table}.${after.name}`;
  if (before.notNull !== after.notNull) return [`-- ${name} ${after.notNull ? "must be set" : "may now be missing"}`];
  const added = addedValues(before, after);
  return [
    added.length > 0 ? `-- ${name} may now also be ${added.join(", ")}` : `-- ${name} is now ${after.type}${start}`,
  ];
}
