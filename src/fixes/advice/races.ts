import { stepsOf } from "../../analysis/access/of-tables.js";
import { listed } from "../../analysis/wording.js";
import { statementOf } from "../../model/steps.js";
import { writesRows } from "../../sql/writes.js";
import { isSql } from "../editing/flow.js";
import { type Flaw, racersOf } from "../flaw.js";
import { runsOnEveryInstance } from "../locking/single-runner.js";
import { forFault } from "./faults.js";
import { type Adviser, placeOf } from "./outline.js";

export const forRace: Adviser = (flaw) => {
  const { check, step, resource, fault } = flaw.site;
  const who = listed(racersOf(flaw.site).map(({ name }) => name)) || "every writer";
  if (fault?.kind === "expiry") {
    return {
      title: "Make the write itself refuse a holder whose time has run out",
      tradeOff: "The store must have a conditional write, and a slow holder's work is thrown away.",
      lines: [check, `-- write only if ${placeOf(flaw)} is still as it was read, or stop:`, step],
    };
  }
  const lock = resource?.in === "memory" ? "one mutex" : "one lock that every instance shares";
  return {
    title: `Make the check and the write take turns, under ${lock}`,
    tradeOff: "Requests for the same thing wait for each other.",
    lines: [
      `-- in ${who}: first take the lock for ${placeOf(flaw)}`,
      check,
      step,
      "-- release it once the write is committed",
    ],
  };
};

export const forCreation: Adviser = (flaw, design) => {
  const { operation, check, step } = flaw.site;
  if (runsOnEveryInstance(flaw.site)) {
    return {
      title: `Let one instance claim each period of ${operation?.name}`,
      tradeOff: "The claim must commit with the work, or a crash skips that period.",
      lines: ["-- first insert a row whose unique key is the period, and stop if it is there", step],
    };
  }
  if (!isSql(step, "insert")) return forRace(flaw, design);
  return {
    title: `Let a unique key on ${step.statement.table} decide who creates the row`,
    tradeOff: "Duplicates that exist must be removed first.",
    lines: [
      "-- put the key on the columns that this looks for:",
      check,
      "-- and treat a conflict here as the row being there:",
      step,
    ],
  };
};

export const forDeadlock: Adviser = ({ site }) => ({
  title: "Take all locks first, in one order, and retry a transaction that is refused",
  tradeOff: "The locks are held longer.",
  lines: racersOf(site).flatMap((operation) => [
    `-- in ${operation.name}, lock what these need at the start, by name and then by key:`,
    ...stepsOf(operation)
      .filter((step) => step.kind === "lock" || writesRows(step) || (isSql(step, "select") && step.statement.lock))
      .slice(0, 3),
  ]),
});

export const forSkew: Adviser = ({ site: { check, step } }) => {
  const isInDatabase = [check, step].every((read) => read && statementOf(read));
  return {
    title: isInDatabase
      ? "Read the values in one statement, or from one snapshot"
      : "Read the values from one store, in one step",
    tradeOff: "They must all be in one store, and be written together.",
    lines: ["-- these must see the same moment:", check, step],
  };
};

const REJECTED = "A request that does not meet it is rejected: answer it with 409.";
const OTHERWISE = "-- where nothing was written, undo the rest and stop";

export const forUnchecked: Adviser = ({ site }) => ({
  title: "Stop when the write matches no row",
  tradeOff: REJECTED,
  lines: [site.step, OTHERWISE],
});

export function forGuard(conditionOf: (flaw: Flaw) => string): Adviser {
  return (flaw, design) => {
    const { cause, step } = flaw.site;
    // A guard on one row stops neither a race between two nor a crash.
    if (cause === "race") return forRace(flaw, design);
    if (cause === "fault") return forFault(flaw, design);
    return {
      title: "State the condition in the write itself, and stop when it is not met",
      tradeOff: REJECTED,
      lines: [`-- only where ${conditionOf(flaw)}:`, step, OTHERWISE],
    };
  };
}

export const forOrder: Adviser = (flaw) => {
  const { step, cause } = flaw.site;
  if (cause === "restart") {
    return {
      title: `Store ${placeOf(flaw)} before its new value is used`,
      tradeOff: "Each change waits for a write to durable storage.",
      lines: [step, "-- save it durably here, so that a restart never goes back"],
    };
  }
  return {
    title: "Send a version with each change, and apply only a newer one",
    tradeOff: "The sender must number its changes, and each message must carry the whole value.",
    lines: [`-- keep the last version with ${placeOf(flaw)}; in one step, compare it and do this:`, step],
  };
};

export const forLostClaim: Adviser = (flaw) => ({
  title: "Make each later write refuse a worker that has lost its claim",
  tradeOff: "A call that is already under way still takes effect.",
  lines: [flaw.site.check, `-- write only if ${placeOf(flaw)} is still as it was claimed, or stop:`, flaw.site.step],
});
