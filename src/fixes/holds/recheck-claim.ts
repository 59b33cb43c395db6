import { stepsOf } from "../../analysis/access/of-tables.js";
import { columnSlot } from "../../analysis/dataflow/slots.js";
import { rolesOf } from "../../analysis/roles/roles.js";
import { assignedTo, columnNamesIn } from "../../analysis/statements.js";
import { column } from "../../sql/build.js";
import { equals } from "../../sql/compose.js";
import { guarded } from "../editing/conditions.js";
import { changed, isSql, loopsAround, replacing, type SqlStep, stepsAfter, usesRows } from "../editing/flow.js";
import { checkingWrite } from "../editing/row-checks.js";
import { requireOneRow } from "../editing/steps.js";
import { offer, type Technique } from "../technique.js";

/** Each later update of a claimed row, up to the one that moves it on, asks for what the claim wrote there. */
export const recheckClaim: Technique = ({ site: { operation, check: claim, column: field = "" } }, design) => {
  if (!operation || !claim || !isSql(claim, "update")) return [];
  const { table, set } = claim.statement;
  const guards = set
    .filter(({ column: name }) => name === field || rolesOf(design).has(columnSlot(table, name), "claim"))
    .filter(({ value }) => value.kind === "literal" || value.kind === "variable")
    .map(({ column: name, value }) => equals(column(name), value));
  const all = stepsOf(operation);
  const updates = all
    .slice(all.indexOf(claim) + 1)
    .filter((step) => isSql(step, "update"))
    .filter(({ statement }) => statement.table === table);
  const release = updates.findIndex(({ statement }) => assignedTo(statement, field));
  const isBlind = ({ statement }: SqlStep<"update">): boolean => !columnNamesIn(statement.where).includes(field);
  const loose = updates.filter((write, at) => release < 0 || at < release || (at === release && isBlind(write)));
  const operations = changed([operation], ({ steps }) =>
    loose.reduce((now, write) => {
      const safe = isBlind(write) ? guarded(write, guards) : write;
      // To skip only the rest of a lap would lead on to the next.
      if (loopsAround(now, write).some(({ kind }) => kind === "while") && !usesRows(stepsAfter(now, write)[0]))
        return replacing(now, write, safe, requireOneRow(write.span));
      return checkingWrite(design, operation, replacing(now, write, safe), safe);
    }, steps),
  );
  return offer(
    "Write only while the row is still claimed, and stop where it is not",
    "A call that is already under way still takes effect.",
    operations,
  );
};
