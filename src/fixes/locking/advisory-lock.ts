import { statementsOf } from "../../analysis/access/of-tables.js";
import { entityOf, pinsOf } from "../../analysis/statements.js";
import { type Design, named, type Operation } from "../../model/design.js";
import type { Expr } from "../../model/sql.js";
import type { Step, Steps } from "../../model/steps.js";
import { call } from "../../sql/build.js";
import { selectFrom } from "../../sql/compose.js";
import { changed, replacing } from "../editing/flow.js";
import { sqlStep } from "../editing/steps.js";
import { holdingFrom, mainWrites } from "../editing/transactions.js";
import { racersOf } from "../flaw.js";
import type { Technique } from "../technique.js";

/** The steps holding an advisory lock from `first` to their last write. */
function underAdvisoryLock(steps: Steps, first: Step, key: Expr): Steps {
  const lock = sqlStep({ ...selectFrom("", [call("pg_advisory_xact_lock", key)]), from: [] }, first.span);
  return holdingFrom(replacing(steps, first, lock, first), lock);
}

/** The number to lock on for one value of a column, if the operation's first statement names that value. */
function keyIn(design: Design, operation: Operation, name: string): Expr | undefined {
  const [first] = statementsOf(operation);
  const value = first && pinsOf(first.statement).get(name);
  const entity = first && entityOf(design, first.statement);
  if (!value || value.kind === "literal") return undefined;
  return named(entity?.columns ?? [], name)?.kind === "integer"
    ? value
    : call("hashtext", { kind: "cast", operand: value, type: "text" });
}

export const advisoryLock: Technique = ({ site }, design) => {
  const racers = racersOf(site).filter(({ steps }) => mainWrites(steps).length > 0);
  const [first] = racers.flatMap(statementsOf);
  if (design.database !== "postgres" || !first || site.cause === "alone" || site.cause === "fault") return [];
  const name = [...pinsOf(first.statement).keys()].find((each) => racers.every((racer) => keyIn(design, racer, each)));
  if (name === undefined) return [];
  const operations = changed(racers, (racer) => {
    const [step, key] = [statementsOf(racer)[0]?.step, keyIn(design, racer, name)];
    return step && key && underAdvisoryLock(racer.steps, step, key);
  });
  const tradeOff = `Requests for one ${name} wait for each other, and every writer must take the lock.`;
  return [{ title: `Take turns under an advisory lock for each ${name}`, tradeOff, edit: { operations } }];
};
