import type { Column } from "../../model/entity.js";
import { printName } from "../../sql/print/index.js";
import { addedValues } from "../changes.js";
import { constraintDdl, createIndex } from "../ddl.js";
import { printColumn } from "../table-sql.js";
import { inWords } from "./in-words.js";
import type { Native } from "./native.js";

/** The rows that are there must get a constant, or NULL. */
function canBeAdded({ default: value, notNull, computed }: Column): boolean {
  return !computed && (value ? value.kind === "literal" : !notNull);
}

/** Its ALTER TABLE adds and drops columns, and changes nothing else. */
export const sqlite: Native = {
  schema: (change, { foreignKeys }) => {
    if (change.kind === "table") return undefined;
    const { entity, before, after } = change;
    const rebuild = `-- make ${printName(entity.name, "sqlite")} anew and copy its rows, with:`;
    if (change.kind === "column") {
      const column = change.after;
      if (!column || (!before && canBeAdded(column))) return undefined;
      if (change.before?.allowed && addedValues(change.before, column).length > 0) return inWords(change, "column");
      return [rebuild, `${printName(column.name, "sqlite")} ${printColumn(column, entity, "sqlite")}`];
    }
    if (!after || !change.after) return undefined;
    if ("kind" in change.after && change.after.kind !== "primary" && !before)
      return [createIndex(entity, change.after, "sqlite")];
    if ("parent" in change.after && foreignKeys === false)
      return ["-- as each connection opens:", "PRAGMA foreign_keys = ON;"];
    const pragma = "parent" in change.after ? ["-- and on every connection: PRAGMA foreign_keys = ON"] : [];
    return [rebuild, constraintDdl(change.after, "sqlite"), ...pragma];
  },
};
