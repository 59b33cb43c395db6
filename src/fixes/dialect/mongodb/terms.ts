import { statementsOf } from "../../../analysis/access/of-tables.js";
import { named } from "../../../model/design.js";
import type { Key } from "../../../model/entity.js";
import type { Steps } from "../../../model/steps.js";
import { compact } from "../../../sql/build.js";
import { updateOf } from "../../../sql/compose.js";
import { increment } from "../../editing/conditions.js";
import { changed, isSql, replacing } from "../../editing/flow.js";
import { sqlStep } from "../../editing/steps.js";
import { holdingFrom, inOneTransaction } from "../../editing/transactions.js";
import { oneTransaction } from "../../faults/one-transaction.js";
import { racersOf, suspectsOf } from "../../flaw.js";
import { advisoryLock } from "../../locking/advisory-lock.js";
import { serializable } from "../../locking/isolation-level.js";
import { rowLock } from "../../locking/row-lock.js";
import { uniqueKey, uniqueKeyCalled } from "../../races/unique-key.js";
import { foreignKey } from "../../relations/foreign-key.js";
import { offer, type Technique } from "../../technique.js";
import { deleteByHand } from "../children.js";
import { onOneRow } from "../shared-row.js";
import { adaptSteps, NONE, type Terms, withoutLevel } from "../terms.js";

const CONFLICT = "The second of two fails with a write conflict, and withTransaction runs it again.";

/** A level makes even a single statement a transaction. `adapt` then takes the level away. */
function asOneTransaction(steps: Steps, members: Steps): Steps {
  return inOneTransaction(steps, members, "repeatable read");
}

/** It is enough where both write a document that they read, and makes a write of many documents atomic. */
const transaction: Technique = ({ site }) => {
  const operations = changed(racersOf(site), (operation) =>
    operation.steps.some(({ kind }) => kind === "begin")
      ? undefined
      : asOneTransaction(
          operation.steps,
          statementsOf(operation).map(({ step }) => step),
        ),
  );
  return site.cause === "race" ? offer("Run it in a transaction", CONFLICT, operations) : [];
};

const commonWrite = onOneRow(
  (steps, { anchor, counter, row, first }) => {
    const write = sqlStep(updateOf(anchor.name, [increment(counter)], row), first.span);
    return holdingFrom(replacing(steps, first, write, first), write);
  },
  (anchor) => ({
    title: `Change the document of ${anchor} first, in a transaction, so that two conflict`,
    tradeOff: `${CONFLICT} A transaction that only reads a document keeps nobody from it.`,
  }),
);

const uniqueIndex: Technique = (flaw, design) => {
  const upsert = suspectsOf(flaw.site).find((step) => isSql(step, "insert"));
  const { target: columns = [], targetWhere: where } = upsert?.statement.onConflict ?? {};
  const entity = upsert && named(design.entities, upsert.statement.table);
  if (!entity || columns.length === 0) return uniqueKeyCalled("unique index")(flaw, design);
  const key: Key = compact({ kind: "unique", span: entity.span, columns, where });
  return [
    {
      title: `Add a unique index on ${entity.name} (${columns.join(", ")})`,
      tradeOff: "Duplicates that exist must be removed first. The server turns the second insert into an update.",
      edit: { entities: [{ ...entity, keys: [...entity.keys, key] }] },
    },
  ];
};

export const mongodb: Terms = {
  instead: new Map<Technique, Technique>([
    [rowLock, (flaw, design) => [...transaction(flaw, design), ...commonWrite(flaw, design)]],
    [oneTransaction, (flaw, design) => (flaw.site.cause === "race" ? transaction : oneTransaction)(flaw, design)],
    [advisoryLock, NONE],
    [serializable, NONE],
    [uniqueKey, uniqueIndex],
    [foreignKey, deleteByHand],
  ]),
  adapt: (design, edit) => adaptSteps(design, edit, "mongodb", withoutLevel),
};
