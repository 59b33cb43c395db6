import { engineOf } from "../../../model/engines/index.js";
import type { Select } from "../../../model/sql.js";
import { statementOf } from "../../../model/steps.js";
import { compact } from "../../../sql/build.js";
import { statementsIn } from "../../../sql/walk.js";
import { withStatements } from "../../editing/steps.js";
import { advisoryLock } from "../../locking/advisory-lock.js";
import { serializable } from "../../locking/isolation-level.js";
import { lockOrder } from "../../locking/lock-order.js";
import { parentFirst } from "../../locking/parent-first.js";
import { rowLock } from "../../locking/row-lock.js";
import { foreignKey } from "../../relations/foreign-key.js";
import type { Technique } from "../../technique.js";
import { adaptSteps, NONE, type Terms, withoutLevel } from "../terms.js";
import { beginImmediate, immediate, readsBeforeWriting } from "./immediate.js";

const turnKeysOn: Technique = (flaw, design) =>
  design.foreignKeys === false
    ? [
        {
          title: "Declare the foreign key, and turn foreign keys on in every connection",
          tradeOff: "Rows that already point at nothing stay: find them with PRAGMA foreign_key_check.",
          code: "-- as each connection opens, outside any transaction\nPRAGMA foreign_keys = ON;",
        },
      ]
    : foreignKey(flaw, design);

function unlocked(query: Select): Select {
  return compact({ ...query, lock: undefined });
}

/** The one write lock does the work of every row lock, so a transaction that reads and then writes takes it first. */
export const sqlite: Terms = {
  instead: new Map([
    [rowLock, beginImmediate],
    [lockOrder, beginImmediate],
    [parentFirst, NONE],
    [advisoryLock, NONE],
    [serializable, NONE],
    [foreignKey, turnKeysOn],
  ]),
  adapt: (design, edit) => {
    const adapted = adaptSteps(design, edit, "sqlite", (step, original, steps) => {
      if (step.kind === "begin")
        return !step.immediate && readsBeforeWriting(steps, step) ? immediate(step) : withoutLevel(step, original);
      const statement = statementOf(step);
      const locks =
        step !== original && statement && statementsIn(statement).some((part) => part.kind === "select" && part.lock);
      return locks ? withStatements(step, (part) => (part.kind === "select" ? unlocked(part) : part)) : step;
    });
    const entities = edit.entities?.map((entity) =>
      engineOf(design, entity) === "sqlite" && !design.entities.some(({ name }) => name === entity.name)
        ? {
            ...entity,
            columns: entity.columns.map((column) => (column.serial ? { ...column, type: "integer" } : column)),
          }
        : entity,
    );
    return entities ? { ...adapted, entities } : adapted;
  },
};
