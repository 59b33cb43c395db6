import { stepsOf } from "../../../analysis/access/of-tables.js";
import { type Design, named } from "../../../model/design.js";
import { applyEdit, type Edit } from "../../../model/edit.js";
import { engineOf } from "../../../model/engines/index.js";
import type { Column } from "../../../model/entity.js";
import type { Statement } from "../../../model/sql.js";
import { allSteps, mapBlocks, type Step, type Steps, statementOf } from "../../../model/steps.js";
import { column, UUID, variable } from "../../../sql/build.js";
import { equals, selectFrom, updateOf } from "../../../sql/compose.js";
import { rowsOf, withProposed } from "../../../sql/known-values.js";
import { engineOfStatement, mayLag, sentBy } from "../../../sql/stores.js";
import { andAll, rowUpdateOf } from "../../../sql/walk.js";
import { conditionExpression, updateExpression } from "../../../write/native/dynamodb.js";
import { advice } from "../../advice/outline.js";
import { readPrimary } from "../../copies/read-primary.js";
import { increment } from "../../editing/conditions.js";
import { changed, replacing, TURNED_AWAY } from "../../editing/flow.js";
import { requireOneRow, sqlStep, withStatements } from "../../editing/steps.js";
import { inOneTransaction, mainWrites } from "../../editing/transactions.js";
import { oneTransaction } from "../../faults/one-transaction.js";
import { racersOf } from "../../flaw.js";
import { advisoryLock } from "../../locking/advisory-lock.js";
import { serializable } from "../../locking/isolation-level.js";
import { rowLock } from "../../locking/row-lock.js";
import { uniqueKey } from "../../races/unique-key.js";
import { foreignKey } from "../../relations/foreign-key.js";
import { changesIn } from "../../review/change.js";
import { isRefusedByEngine } from "../../review/engine.js";
import { newlyHeld } from "../../review/long-transactions.js";
import { offer, type Technique } from "../../technique.js";
import { deleteByHand } from "../children.js";
import { onOneRow } from "../shared-row.js";
import { adaptSteps, NONE, type Terms, withoutLevel } from "../terms.js";
import { markerItem } from "./marker-item.js";

/** The step with a consistent read, where that keeps it from lagging. */
function consistent(design: Design, step: Step): Step {
  const statement = statementOf(step);
  if (!statement || !mayLag(design, statement)) return step;
  const marked = withStatements(step, (part) => (part.kind === "select" ? { ...part, consistent: true } : part));
  return mayLag(design, statementOf(marked) ?? statement) ? step : marked;
}

function readingConsistently(design: Design, steps: Steps): Steps {
  const marked = steps.map((step) =>
    mapBlocks(consistent(design, step), (block) => readingConsistently(design, block)),
  );
  return marked.every((step, at) => step === steps[at]) ? steps : marked;
}

const consistentRead: Technique = ({ site }, design) => {
  if (site.cause !== "replica") return [];
  const operations = changed(racersOf(site), ({ steps }) => readingConsistently(design, steps));
  const byKey = {
    title: "Do not decide by a secondary index, which always lags",
    tradeOff: "The table's key must be known, so pass it along or keep it in an item of its own.",
    code: "-- read the item by the table's key with ConsistentRead,\n-- or put what must hold into the ConditionExpression of the write",
  };
  const usesIndex = racersOf(site)
    .flatMap(stepsOf)
    .flatMap((step) => sentBy(consistent(design, step)))
    .some((each) => mayLag(design, each));
  return [
    ...offer("Read with ConsistentRead", "It costs twice the read capacity.", operations),
    ...(usesIndex ? [byKey] : []),
  ];
};

const checkedTurn: Technique = (flaw, design) =>
  onOneRow(
    (steps, { anchor, counter, row, first }) => {
      const { span } = first;
      const writes = mainWrites(steps);
      const [write] = writes;
      if (!write || allSteps(steps).indexOf(write) <= allSteps(steps).indexOf(first)) return undefined;
      const seen = `seen_${counter}`;
      const items = [{ kind: "value", expr: column(counter), alias: seen } as const];
      const read = sqlStep({ ...selectFrom(anchor.name, [], row), items, consistent: true }, span);
      const unchanged = andAll([row, equals(column(counter), variable(seen))]);
      const raise = sqlStep(updateOf(anchor.name, [increment(counter)], unchanged), write.span);
      const added = replacing(replacing(steps, write, raise, requireOneRow(write.span), write), first, read, first);
      return readingConsistently(design, inOneTransaction(added, [raise, ...writes]));
    },
    (anchor) => ({
      title: `Raise a counter on the item of ${anchor} in the same TransactWriteItems, if it is as it was read`,
      tradeOff: `${TURNED_AWAY} The caller may then try again.`,
    }),
  )(flaw, design);

/** Beside the edit, which is not verified where a write that found no item used to pass unnoticed. */
const oneRequest: Technique = (flaw, design) => {
  const edits = oneTransaction(flaw, design).filter(
    (proposal) => "edit" in proposal && !isRefusedByEngine(design, proposal.edit),
  );
  const outline = advice(({ site: { operation } }) => ({
    title: "Send the writes as one TransactWriteItems",
    tradeOff: "It costs twice the write capacity, and one condition that fails cancels all of it.",
    lines: ["BEGIN", ...mainWrites(operation?.steps ?? []), "COMMIT"],
  }));
  return edits.length > 0 && !design.stores ? [...edits, ...outline(flaw, design)] : oneTransaction(flaw, design);
};

/** Its conditions have no arithmetic, and its updates only one sum for each attribute. */
function canBeSaid(statement: Statement): boolean {
  if (statement.kind === "select") return true;
  const { set, where = statement.kind === "delete" ? statement.where : undefined } = rowUpdateOf(statement) ?? {};
  const [row = []] = statement.kind === "insert" ? rowsOf(statement) : [];
  const values = set?.map((each) => ({ ...each, value: withProposed(each.value, row) }));
  return (!where || !!conditionExpression(withProposed(where, row))) && (!values || !!updateExpression(values));
}

function withoutCounter(column: Column): Column {
  const { serial, ...rest } = column;
  return serial ? { ...rest, type: "uuid", kind: "uuid", default: UUID } : column;
}

function adapt(design: Design, edit: Edit): Edit | undefined {
  const edited = applyEdit(design, edit);
  const unsaid = (steps: readonly Step[]): number =>
    steps
      .flatMap((step) => statementOf(step) ?? [])
      .filter((each) => engineOfStatement(edited, each) === "dynamodb" && !canBeSaid(each)).length;
  const isBeyondIt = changesIn(design, edit).some((change) => {
    const { operation, original } = change;
    const holdsOpen = !design.stores && newlyHeld(change).length > 0;
    return holdsOpen || unsaid(stepsOf(operation)) > unsaid(original ? stepsOf(original) : []);
  });
  if (isBeyondIt) return undefined;
  const adapted = adaptSteps(design, edit, "dynamodb", (step, original) =>
    original ? withoutLevel(step, original) : consistent(edited, withoutLevel(step, original)),
  );
  const entities = edit.entities?.map((entity) =>
    engineOf(design, entity) === "dynamodb" && !named(design.entities, entity.name)
      ? { ...entity, columns: entity.columns.map(withoutCounter) }
      : entity,
  );
  return entities ? { ...adapted, entities } : adapted;
}

export const dynamodb: Terms = {
  instead: new Map([
    [rowLock, checkedTurn],
    [oneTransaction, oneRequest],
    [advisoryLock, NONE],
    [serializable, NONE],
    [uniqueKey, markerItem],
    [readPrimary, consistentRead],
    [foreignKey, deleteByHand],
  ]),
  adapt,
};
