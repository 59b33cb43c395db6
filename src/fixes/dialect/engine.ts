import { printName } from "../../sql/print/index.js";
import { uncoveredTables } from "../flaw.js";
import type { Technique } from "../technique.js";

export const transactionalEngine: Technique = ({ site }, design) => {
  const changes = uncoveredTables(design, site).map(
    ({ name }) => `ALTER TABLE ${printName(name, design.database)} ENGINE = InnoDB;`,
  );
  const tradeOff = "The change copies the table, and writes wait until it ends.";
  return changes.length > 0
    ? [{ title: "Use an engine that has transactions", tradeOff, code: changes.join("\n") }]
    : [];
};
