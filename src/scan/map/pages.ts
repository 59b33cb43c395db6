/** Code that runs in a browser, where state ends with its tab. */
import { memoised } from "../../model/collections.js";
import type { CodeRoutine, Unit } from "../facts/program.js";

const FOR_PAGES =
  /^(?:import (?!type )[^\n]*|\} )from ["'](?:react|preact|vue|svelte|solid-js|mobx|pinia|zustand|@angular\/core)["'/]/m;
const USES_PAGE = /\b(?:document\.(?:querySelector|getElementById|createElement)|window\.addEventListener)\(/;
/** A server may hold a page's script as text. */
const FOR_SERVERS = /^(?:package |def |async def )|["'](?:node:\w+|fs|https?|express|puppeteer|playwright)["']/m;
const MOST_CALLERS = 8;

const isServerFile = memoised(({ source }: Unit): boolean => FOR_SERVERS.test(source));

export const isPageFile = memoised(
  (unit: Unit): boolean =>
    (FOR_PAGES.test(unit.source) || USES_PAGE.test(unit.source) || /\.[jt]sx$/.test(unit.file)) && !isServerFile(unit),
);

/** It stands in a file for pages, or only such files call it. */
export function runsInPage(routine: CodeRoutine, depth = 3): boolean {
  if (isPageFile(routine.unit)) return true;
  const callers = routine.callers
    .filter(({ site, isGuess }) => !isGuess && site.routine !== routine)
    .slice(0, MOST_CALLERS);
  return (
    depth > 0 &&
    callers.length > 0 &&
    !isServerFile(routine.unit) &&
    callers.every(({ site }) => runsInPage(site.routine, depth - 1))
  );
}
