/** Counters that should outlive the process. */

import { groupBy, memoised } from "../../../model/collections.js";
import { isEmpty } from "../../facts/accesses.js";
import type { CodeSite, Store, Variable } from "../../facts/program.js";
import { titleOf, type VariableAccess } from "../../facts/program.js";
import type { StateMap } from "../../map/index.js";
import type { MemoryPiece } from "../../map/memory.js";
import { isCalled, PERIODIC, runsAtBirth } from "../../map/phases.js";
import { flowOf, writeIn } from "../../map/reach.js";
import { contains, everyNode, lastName, NONE } from "../../nodes.js";
import { Vocabulary, wordsOf } from "../../words.js";
import { LEDGERS, MONEY, PERIODS } from "../memory-wording.js";
import { shownAt } from "../rule.js";
import type { Phantom } from "./phantom.js";
import { isLoaded, isStored, overwrites, storeOf } from "./storage.js";

const FUNDS = new Vocabulary("balance credit wallet revenue earning owed debt");
const ALLOWANCES = new Vocabulary("day daily week weekly month monthly quota budget allowance");
const AMOUNTS = new Vocabulary("used consumed token request call");
const TOTALS = new Vocabulary("total count counter cumulative lifetime sum");

interface Gate {
  readonly site: CodeSite;
  /** The limit is named as one for a day or more, or as an allowance. */
  readonly isAllowance: boolean;
}

/** A read that decides something: it is compared in a condition. */
function gateOf({ accesses, variable }: MemoryPiece): Gate | undefined {
  const names = new Set([...flowOf([variable], "feeds", 1)].map(({ name }) => name));
  const gates: Gate[] = [];
  const reads = accesses.filter(({ does }) => does === "read");
  for (const site of new Map(reads.map((read) => [read.site.routine, read.site])).values()) {
    everyNode(site.routine.func?.body ?? NONE, (node) => {
      const isComparison = node.kind === "operation" && /^[<>]=?$/.test(node.operator) && !node.parts.some(isEmpty);
      if (isComparison && contains(node, (part) => names.has(lastName(part))))
        gates.push({ site, isAllowance: contains(node, (part) => ALLOWANCES.isIn(lastName(part))) });
      return true;
    });
  }
  return gates.find(({ isAllowance }) => isAllowance) ?? gates[0];
}

/** It is named after a table that the program writes, and so counts what that holds. */
function ofRowCount(piece: MemoryPiece, write: VariableAccess, { tables }: StateMap): Phantom | undefined {
  const counted = wordsOf(piece.variable.name).filter((word) => !TOTALS.has(word) && !/^(num|number|of)$/.test(word));
  const table = tables.find(({ name }) => wordsOf(name).join() === counted.join());
  const [writer] = table?.writers ?? NONE;
  if (!table || !writer || write.depth || write.value?.kind !== "literal" || isStored(piece) || isLoaded(piece))
    return undefined;
  return {
    severity: "med",
    write,
    message: `${piece.name} counts what is kept in the table ${table.name}, and starts from zero at each restart.`,
    doubt: `${piece.name} is taken by its name to be a total for all time`,
    more: [{ file: writer.file, line: writer.line, text: `writes ${table.name}` }],
  };
}

const countersByOwner = memoised(({ memory }: StateMap) =>
  groupBy(
    memory.filter(({ shape }) => shape === "counter"),
    ({ variable }) => variable.owner,
  ),
);

/** The other counters of its object are stored and loaded, which shows that such counts are meant to last. */
function ofLeftOut(piece: MemoryPiece, write: VariableAccess, map: StateMap): Phantom | undefined {
  const { name, variable, shape } = piece;
  if (shape !== "counter" || !variable.owner) return undefined;
  const others = (countersByOwner(map).get(variable.owner) ?? NONE).filter((other) => other.variable !== variable);
  const [other] = others;
  const store = other && storeOf(other);
  if (!store || !others.every((each) => storeOf(each) && isLoaded(each)) || isStored(piece) || isLoaded(piece))
    return undefined;
  return {
    severity: "med",
    write,
    message: `${name} adds up beside ${other.name}, which is stored and loaded, but never reaches storage itself. A restart sets it back.`,
    doubt: `it is taken to be meant to last as ${other.name} does`,
    more: [shownAt(store.site, `stores ${other.name} without it`)],
  };
}

function ofUnloaded(piece: MemoryPiece, write: VariableAccess, store: Store): Phantom | undefined {
  const { name, variable } = piece;
  const isTotal = TOTALS.isIn(variable.name) || LEDGERS.isIn(variable.name) || overwrites(store);
  if (isLoaded(piece) || !isTotal) return undefined;
  const message = `${name} is stored, and never loaded. After a restart it counts from zero, and the stored total falls with it.`;
  const doubt = `${titleOf(store.site.routine)} is taken to keep the total, and not a sample of it`;
  return { severity: "med", write, message, doubt, more: [shownAt(store.site, "is stored")], isUnloaded: true };
}

/** Its owner or its file is about what is billed, and it adds something up. */
function isOfLedgerBy({ name, owner, unit }: Variable): boolean {
  const around = [owner?.name ?? "", ...unit.file.split("/").slice(-2)];
  const isTokens =
    /^_?(total|used)/i.test(name) && /tokens/i.test(name) && !around.some((each) => /metrics/i.test(each));
  return isTokens || (around.some((each) => LEDGERS.isIn(each)) && (TOTALS.isIn(name) || AMOUNTS.isIn(name)));
}

/** A sum of money that only a command sets back, where the amount of a period is cleared as the period ends. */
function isOnlyResetOnDemand({ variable, accesses }: MemoryPiece, { phases }: StateMap): boolean {
  const isCommand = (site: CodeSite): boolean =>
    /^_?(reset|clear)$/i.test(site.routine.name) &&
    phases.at(site) !== PERIODIC &&
    site.routine.callers.every((edge) => edge.site.routine.owner !== variable.owner);
  return (
    MONEY.isIn(variable.name) &&
    TOTALS.isIn(variable.name) &&
    accesses.every(({ does, site }) => does !== "reset" || runsAtBirth(site, variable.owner) || isCommand(site))
  );
}

export function ofTotal(piece: MemoryPiece, write: VariableAccess, map: StateMap): Phantom | undefined {
  const { name, variable, accesses } = piece;
  const isReset = accesses.some(({ does, site }) =>
    does === "reset"
      ? !runsAtBirth(site, variable.owner) && isCalled(site.routine)
      : does === "drop" && site.routine.stores.length > 0,
  );
  // What also goes down measures the present, and starts rightly from nothing.
  const isLevel = ["count", "discount"].every((deed) => accesses.some(({ does }) => does === deed));
  if (isLevel && !FUNDS.isIn(variable.name)) return undefined;
  const store = storeOf(piece);
  if (store) return isReset && !isOnlyResetOnDemand(piece, map) ? undefined : ofUnloaded(piece, write, store);
  const gate = gateOf(piece);
  const isForLong = PERIODS.isIn(variable.name) || !!gate?.isAllowance;
  const isOfLedger = isOfLedgerBy(variable);
  if (!LEDGERS.isIn(variable.name) && !isForLong && !isOfLedger)
    return ofLeftOut(piece, write, map) ?? (isReset ? undefined : ofRowCount(piece, write, map));
  // A limit is lost even where each use is stored, unless the count is worked out from those again.
  const isNoted = isStored(piece) || !!writeIn(write.site.routine, 2);
  if (isLoaded(piece) || (isNoted && !gate?.isAllowance)) return undefined;
  const isRunningTotal = isOfLedger && /^_?total/i.test(variable.name) && piece.life.lifetime === "process";
  const gap = isNoted ? "is never loaded from storage" : "never reaches storage";
  const isNeverCleared = (isRunningTotal || MONEY.isIn(variable.name) || LEDGERS.isIn(variable.name)) && !isReset;
  return {
    severity: [gate, isForLong, FUNDS.isIn(variable.name), isNeverCleared].some(Boolean) ? "med" : "low",
    write,
    message: `${name} adds up in memory, and ${gap}. A restart sets it back${gate ? ", and with it the limit that it enforces" : ""}.`,
    doubt: `${name} is taken by its name to be meant to last`,
    isUnloaded: isNoted,
    more: gate ? [shownAt(gate.site, "decides something")] : [],
  };
}
