import { printName } from "../../sql/print.js";
import { constraintDdl, createIndex } from "../ddl.js";
import { printColumn } from "../table-sql.js";
import type { Native } from "./native.js";

/** Its ALTER TABLE adds and drops columns, and changes nothing else. */
export const sqlite: Native = {
  schema: (change, { foreignKeys }) => {
    if (change.kind === "table") return undefined;
    const { entity, before, after } = change;
    const rebuild = `-- make ${printName(entity.name, "sqlite")} anew and copy its rows, with:`;
    if (change.kind === "column")
      return change.before && change.after
        ? [rebuild, `${printName(change.after.name, "sqlite")} ${printColumn(change.after, entity, "sqlite")}`]
        : undefined;
    if (!after || !change.after) return undefined;
    if ("kind" in change.after && change.after.kind !== "primary" && !before)
      return [createIndex(entity, change.after, "sqlite")];
    if ("parent" in change.after && foreignKeys === false)
      return ["-- as each connection opens:", "PRAGMA foreign_keys = ON;"];
    const pragma = "parent" in change.after ? ["-- and on every connection: PRAGMA foreign_keys = ON"] : [];
    return [rebuild, constraintDdl(change.after, "sqlite"), ...pragma];
  },
};
