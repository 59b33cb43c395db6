import { type CodeSite, titleOf, type VariableAccess } from "../facts/program.js";
import type { KeySource } from "../map/keys/ranges.js";
import type { Growth, MemoryPiece } from "../map/memory.js";
import { isPageFile, runsInPage } from "../map/pages.js";
import type { Removal, Weakness } from "../map/removal.js";
import { Vocabulary } from "../words.js";
import { type CodeFlaw, shownAt } from "./rule.js";

const WEAKNESSES: Readonly<Record<Weakness, string>> = {
  shutdown: "removes only at shutdown",
  startup: "removes only at start-up",
  uncalled: "would remove, but nothing here calls it",
  "on-read": "removes a stale entry only when that is asked for again",
  "on-demand": "removes only when it is told to",
  refresh: "removes an entry only to put it back",
  "on-success": "removes only the entry of a caller who then succeeds",
  "on-change": "removes only an entry that has changed",
  "on-answer": "removes only what is answered, and not what times out",
  "on-cancel": "removes only a timer that is cancelled, and not one that fires",
  "at-end": "removes an entry only if it gets that far",
  "on-failure": "removes only the entry of what fails",
  "on-request": "removes only what is called off, and not what has finished",
  "on-return": "removes only what is brought back, and not what is abandoned",
};

export function weaknessOf({ access, weakness }: Removal): string | undefined {
  return weakness && `${titleOf(access.site.routine)} ${WEAKNESSES[weakness]}`;
}

/** What every finding about a piece of memory starts with. */
export function about(
  { name, variable, life, accesses }: MemoryPiece,
  ...more: CodeFlaw["evidence"]
): Pick<CodeFlaw, "subject" | "at" | "isInPage" | "evidence"> {
  const at = { file: variable.unit.file, line: variable.line };
  const lasts = life.lifetime === "process" ? "lives as long as the process" : "lives as long as its owner";
  const text = life.keptIn ? `is kept in ${life.keptIn.name}, which never drops its owner` : lasts;
  const write = accesses.find(({ does, guess }) => (does === "grow" || does === "count") && guess !== "among");
  const isInPage = isPageFile(variable.unit) || (!!write && runsInPage(write.site.routine));
  return { subject: name, at, isInPage, evidence: [{ ...at, text }, ...more] };
}

const ENTRANCES: Partial<Record<KeySource, string>> = {
  request: "the key comes from this request",
  message: "the key comes from a message that arrives here",
  caller: "the key comes from a caller outside the code that was read",
  fresh: "the key is made anew here",
  clock: "the key comes from the clock",
  lookup: "the key is looked up here",
};

/** Where the key enters the program, unless that is the line that uses it. */
export function entranceOf(growth: Growth | undefined): CodeFlaw["evidence"] {
  if (!growth) return [];
  const { source = "unknown", at } = growth.origin;
  const text = ENTRANCES[source];
  const isShown = at?.line === growth.site.line && at.file === growth.site.routine.unit.file;
  return text && at?.line && !isShown ? [{ ...at, text }] : [];
}

export function weakRemovalsOf(removals: readonly Removal[]): CodeFlaw["evidence"] {
  return removals.slice(0, 3).flatMap((removal) => {
    const text = weaknessOf(removal);
    const { access, escapesAt } = removal;
    const way =
      escapesAt && removal === removals[0] ? [shownAt({ ...access.site, line: escapesAt }, "can end here")] : [];
    return text ? [...way, shownAt(access.site, text)] : [];
  });
}

/** How the code at a site would name the piece. */
export function referenceTo({ variable }: MemoryPiece, { routine }: CodeSite): string {
  if (!variable.owner) return variable.name;
  let method = routine;
  while (!method.self && method.parent) method = method.parent;
  const self = method.owner === variable.owner || method.owner?.bases.length ? method.self?.name : undefined;
  const { name } = variable.owner;
  return `${self ?? name.charAt(0).toLowerCase() + name.slice(1)}.${variable.name}`.replace(/^\./, "");
}

export function doubtsAbout({ name, life }: MemoryPiece, access?: VariableAccess): string[] {
  return [
    ...(life.isAssumed
      ? [`the owner of ${name} is taken to live long, which the code that was read does not settle`]
      : []),
    ...(access?.guess ? [`line ${access.site.line} was matched to ${name} by its name`] : []),
  ];
}

/** Names of what is billed or rationed. */
export const LEDGERS = new Vocabulary(
  "balance credit wallet revenue earning owed debt quota spent spend spending cost usage billed billing budget charge",
);
export const MONEY = new Vocabulary("cost spend spent saving usd dollar cent");
export const PERIODS = new Vocabulary("daily weekly monthly today lifetime");
