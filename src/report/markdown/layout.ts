/** What is open and what is folded, in the Markdown report and in a pull request's comment alike. */
import type { Report } from "../../model/report.js";
import { digestOf, exhibitsTitle, isSerious, keyExhibits, roomFor, standingIn } from "../digest.js";
import { chooseExhibits } from "../exhibits.js";
import type { NextStep } from "../opening.js";
import type { Reported } from "../run.js";
import { MORE_IN_FULL, tally } from "../wording.js";
import { blocks, folded } from "./blocks.js";
import { code, text } from "./escape.js";
import { exhibitBlock } from "./exhibit.js";

const MOST_TOLD = 3;
const MOST_LISTED = 4;
const MOST_EXHIBITS = 10;

/** Items that stand together. */
export interface Group<Item> {
  readonly items: readonly Item[];
  /** The summary of the fold that hides them. */
  readonly fold?: string;
  /** Each is one item of a list. */
  readonly isList?: boolean;
}

/** The worst findings open, the other serious ones in a fold, then a line each for the rest. */
export function findingGroups<Item>(
  entries: readonly Reported[],
  itemOf: (entry: Reported, isTold: boolean, isAlone: boolean) => Item,
): Group<Item>[] {
  const { told, listed } = digestOf(entries, roomFor(MOST_TOLD));
  const isPressing = (entry: Reported): boolean => isSerious(entry.finding) && standingIn(entry) !== "known";
  const serious = listed.filter(isPressing);
  const minor = listed.filter((entry) => !isPressing(entry));
  const open = minor.length > MOST_LISTED + 1 ? MOST_LISTED : minor.length;
  const summaryOf = (rest: readonly Reported[]): string =>
    `More findings: ${tally(rest.map(({ finding }) => finding))}`;
  const lines = (some: readonly Reported[]): Item[] => some.map((entry) => itemOf(entry, false, false));
  return [
    { items: told.map((entry) => itemOf(entry, true, told.length === 1)) },
    { items: serious.map((entry) => itemOf(entry, true, false)), fold: summaryOf(serious) },
    { items: lines(minor.slice(0, open)), isList: true },
    { items: lines(minor.slice(open)), isList: true, fold: summaryOf(minor.slice(open)) },
  ];
}

export function groupBlock({ items, fold, isList }: Group<string>): string {
  const body = isList ? items.join("\n") : blocks(items);
  return fold === undefined ? body : folded(fold, body);
}

/** `suffix` ends the summary. */
export function keyExhibitsFold(report: Report, suffix = ""): string {
  const { shown, more } = chooseExhibits(keyExhibits(report), MOST_EXHIBITS);
  const rest = more > 0 && `And ${more} more; ${MORE_IN_FULL}.`;
  return folded(exhibitsTitle(shown) + suffix, blocks([...shown.map(exhibitBlock), rest]));
}

export function stepLine({ purpose, command }: NextStep): string {
  return `${text(purpose)}: ${code(command)}`;
}
