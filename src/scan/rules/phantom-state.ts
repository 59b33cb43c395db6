import type { Severity } from "../../model/design.js";
import { isEmpty } from "../facts/accesses.js";
import { hostOf, type Store, titleOf, type Variable, type VariableAccess } from "../facts/program.js";
import { testsTime } from "../map/conditions.js";
import type { StateMap } from "../map/index.js";
import { isLasting } from "../map/lifetimes.js";
import type { MemoryPiece } from "../map/memory.js";
import { isCalled, REQUEST, runsAtBirth, SERVICE } from "../map/phases.js";
import { flowOf, storesAmong, travels, writeIn } from "../map/reach.js";
import { contains, everyNode, lastName, NONE, textOf } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { about, doubtsAbout, LEDGERS, referenceTo } from "./memory-wording.js";
import { type CodeFlaw, type CodeRule, shownAt } from "./rule.js";

const FUNDS = new Vocabulary("balance credit wallet revenue earning owed debt");
const MONEY = new Vocabulary("cost spend spent saving usd dollar cent");
const PERIODS = new Vocabulary("daily weekly monthly today lifetime");
const AMOUNTS = new Vocabulary("used consumed token request call");
const TOTALS = new Vocabulary("total count counter cumulative lifetime sum");
const RECORDS = new Vocabulary("order payment invoice booking ledger purchase reservation refund");
const BARS = new Vocabulary("revoked redeemed");
const PASSING = new Vocabulary(
  "cache cached pending inflight active current window rate memory mem cpu buffer lock seen temp tmp retry mock fake",
);
const STEPS = 8;

interface Phantom {
  readonly severity: Severity;
  readonly write: VariableAccess;
  readonly message: string;
  readonly doubt: string;
  readonly more: CodeFlaw["evidence"];
  readonly isUnloaded?: boolean;
}

function isDurable({ place }: Store): boolean {
  return place !== "service";
}

function overwrites({ call, place }: Store): boolean {
  return (
    place === "database" && /^(update|upsert)/i.test(call.args.map(textOf).find(Boolean)?.trim() ?? lastName(call))
  );
}

/** The write that its value goes to, by a short way. */
function storeOf({ variable }: MemoryPiece): Store | undefined {
  const isPassing = ({ role, owner }: Variable): boolean => role !== "module" && !owner?.methods.size;
  return storesAmong(flowOf([variable], "feeds", 5, isPassing)).find(isDurable);
}

function isStored({ variable, holders }: MemoryPiece): boolean {
  const reached = [
    ...flowOf(
      holders.map((place) => place.variable),
      "feeds",
      STEPS,
    ),
  ];
  return (
    travels(variable.owner, "isStored") ||
    reached.some(({ store, owner }) => store ?? (owner?.methods.size ? owner.isStored : travels(owner, "isStored")))
  );
}

function isLoaded({ variable, accesses }: MemoryPiece): boolean {
  const sources = [...flowOf([variable], "fedBy", STEPS)];
  // Whatever sets a total outright may be restoring it.
  const isSet = accesses.some(({ does, value }) => does === "replace" && value?.kind !== "literal");
  const isGiven = variable.values?.some(({ node }) => node.kind === "name" || node.kind === "member");
  return (
    isSet ||
    !!isGiven ||
    travels(variable.owner, "isLoaded") ||
    sources.some(({ store, owner }) => store ?? owner?.isLoaded)
  );
}

/** A read that decides something: it is compared in a condition. */
function gateOf({ accesses, variable }: MemoryPiece): VariableAccess | undefined {
  const names = new Set([...flowOf([variable], "feeds", 1)].map(({ name }) => name));
  return accesses.find(({ does, site }) => {
    let found = false;
    everyNode(does === "read" ? (site.routine.func?.body ?? NONE) : NONE, (node) => {
      const isComparison = node.kind === "operation" && /^[<>]=?$/.test(node.operator) && !node.parts.some(isEmpty);
      found ||= isComparison && contains(node, (part) => names.has(lastName(part)));
      return !found;
    });
    return found;
  });
}

/** Another counter of the same object is stored and loaded, which shows that such counts are meant to last. */
function ofLeftOut(piece: MemoryPiece, write: VariableAccess, { memory }: StateMap): Phantom | undefined {
  const { name, variable, shape } = piece;
  const others =
    shape === "counter" && variable.owner
      ? memory.filter((other) => other.variable.owner === variable.owner && other.shape === shape)
      : [];
  for (const other of others) {
    const store = storeOf(other);
    if (!store || !isLoaded(other) || isStored(piece) || isLoaded(piece)) continue;
    const message = `${name} adds up beside ${other.name}, which is stored and loaded, but never reaches storage itself. A restart sets it back.`;
    return {
      severity: "med",
      write,
      message,
      doubt: `it is taken to be meant to last as ${other.name} does`,
      more: [shownAt(store.site, `stores ${other.name} without it`)],
    };
  }
  return undefined;
}

function ofTotal(piece: MemoryPiece, write: VariableAccess, map: StateMap): Phantom | undefined {
  const { name, variable, accesses } = piece;
  const isReset = accesses.some(
    ({ does, site }) => does === "reset" && !runsAtBirth(site, variable.owner) && isCalled(site.routine),
  );
  // What also goes down measures the present, and starts rightly from nothing.
  const isLevel = ["count", "discount"].every((deed) => accesses.some(({ does }) => does === deed));
  if (isLevel && !FUNDS.isIn(variable.name)) return undefined;
  const store = storeOf(piece);
  if (store) {
    const isTotal = TOTALS.isIn(variable.name) || LEDGERS.isIn(variable.name) || overwrites(store);
    if (isReset || isLoaded(piece) || !isTotal) return undefined;
    const message = `${name} is stored, and never loaded. After a restart it counts from zero, and the stored total falls with it.`;
    const doubt = `${titleOf(store.site.routine)} is taken to keep the total, and not a sample of it`;
    return { severity: "med", write, message, doubt, more: [shownAt(store.site, "is stored")], isUnloaded: true };
  }
  const isForLong = PERIODS.isIn(variable.name);
  const isOfLedger =
    LEDGERS.isIn(`${variable.owner?.name ?? ""} ${variable.unit.file.split("/").slice(-2).join(" ")}`) &&
    (TOTALS.isIn(variable.name) || AMOUNTS.isIn(variable.name));
  if (!LEDGERS.isIn(variable.name) && !isForLong && !isOfLedger) return ofLeftOut(piece, write, map);
  if (isStored(piece) || isLoaded(piece) || writeIn(write.site.routine, 2)) return undefined;
  const gate = gateOf(piece);
  const isRunningTotal = isOfLedger && /^_?total/i.test(variable.name) && piece.life.lifetime === "process";
  return {
    severity:
      gate || isForLong || FUNDS.isIn(variable.name) || ((isRunningTotal || MONEY.isIn(variable.name)) && !isReset)
        ? "med"
        : "low",
    write,
    message: `${name} adds up in memory, and never reaches storage. A restart sets it back${gate ? ", and with it the limit that it enforces" : ""}.`,
    doubt: `${name} is taken by its name to be meant to last`,
    more: gate ? [shownAt(gate.site, "decides something")] : [],
  };
}

/** A number that is noted when something starts, and subtracted from another when it ends, for a result that is stored. */
function ofBaseline(piece: MemoryPiece, write: VariableAccess): Phantom | undefined {
  if (!write.value || testsTime(write.value) || /time|_at$|At$/.test(piece.variable.name)) return undefined;
  // What goes through all entries, or adds them up, is about no one start.
  const isNear = ({ role, iterates, accesses }: Variable): boolean =>
    (role === "local" || role === "parameter") && !iterates && !accesses?.some(({ does }) => does === "count");
  const carriers = [...flowOf([piece.variable], "feeds", 2, isNear)].filter(isNear);
  const names = new Set([piece.variable.name, ...carriers.map(({ name }) => name)]);
  for (const { routine } of carriers) {
    if (!routine?.func || hostOf(routine) === write.site.routine) continue;
    let difference: Variable | undefined;
    everyNode(routine.func.body, (node) => {
      const subtracts = (part: typeof node): boolean =>
        part.kind === "operation" && part.operator === "-" && names.has(lastName(part.parts[1])) && !testsTime(part);
      const target =
        node.kind === "assign" && node.value && contains(node.value, subtracts)
          ? routine.unit.symbols.get(node.target)
          : undefined;
      if (target?.kind === "variable") difference ??= target;
      return true;
    });
    const host = difference?.routine && hostOf(difference.routine);
    const store = host?.stores.find(
      (each) => each.writes && isDurable(each) && each.site.line > (difference?.line ?? 0),
    );
    const kept = store ?? (difference && storesAmong(flowOf([difference], "feeds", 4)).find(isDurable));
    if (!difference || !kept || !difference.feeds?.length) continue;
    return {
      severity: "med",
      write,
      message: `${piece.name} keeps a starting value only in memory, and ${difference.name} is worked out from it and stored. A restart in between loses the start, and with it the result.`,
      doubt: "the two are taken to lie far enough apart for a restart to come between",
      more: [
        { file: difference.unit.file, line: difference.line, text: "is subtracted" },
        shownAt(kept.site, "the result is stored"),
      ],
    };
  }
  return undefined;
}

function ofRecords(piece: MemoryPiece, write: VariableAccess, { phases }: StateMap): Phantom | undefined {
  const isKept =
    (RECORDS.ends(piece.variable.name) || BARS.isIn(piece.variable.name) || FUNDS.ends(piece.variable.name)) &&
    phases.at(write.site) & REQUEST;
  if (!isKept || isStored(piece) || isLoaded(piece) || writeIn(write.site.routine, 2)) return undefined;
  const message = `${piece.name} is written for a request, and never reaches storage. A restart loses all that it holds.`;
  return { severity: "med", write, message, doubt: `${piece.name} is taken by its name to be meant to last`, more: [] };
}

function phantomOf(piece: MemoryPiece, map: StateMap): Phantom | undefined {
  const served = piece.accesses.filter(({ site, guess }) => map.phases.at(site) & SERVICE && guess !== "among");
  const count = served.find(({ does }) => does === "count" || does === "discount");
  if (count) return ofTotal(piece, count, map);
  const [growth] = piece.growths;
  return growth && ((piece.shape === "map" ? ofBaseline(piece, growth) : undefined) ?? ofRecords(piece, growth, map));
}

function flawOf(piece: MemoryPiece, { severity, write, message, doubt, more, isUnloaded }: Phantom): CodeFlaw {
  const { comment, store, load } = piece.variable.unit.language.phrases;
  const reference = referenceTo(piece, write.site);
  const loading = `${comment} At start-up:\n${load(reference)}`;
  return {
    ...about(piece, shownAt(write.site, "is written"), ...more),
    severity,
    doubts: [doubt, ...doubtsAbout(piece, write)],
    message,
    fix: {
      title: isUnloaded
        ? `Load ${piece.name} at start-up`
        : `Store ${piece.name} with each change, and load it at start-up`,
      code: isUnloaded ? loading : `${comment} In ${titleOf(write.site.routine)}:\n${store(reference)}\n${loading}`,
      tradeOff: isUnloaded ? "The start waits for one more read." : "One more write for each change.",
    },
    test: `Run ${titleOf(write.site.routine)}, restart the process, and assert that ${piece.name} has the value that it had.`,
  };
}

export const phantomState: CodeRule = {
  id: "phantom-state",
  check: "ghost-state",
  find: (map) =>
    map.memory.flatMap((piece) => {
      if (!isLasting(piece.life) || PASSING.isIn(piece.name)) return [];
      const phantom = phantomOf(piece, map);
      return phantom ? [flawOf(piece, phantom)] : [];
    }),
};
