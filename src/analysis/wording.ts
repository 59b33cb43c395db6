import { UNIT_MILLISECONDS } from "../model/sql.js";
import { conjoined, counted } from "../model/wording.js";
import { wordsOf } from "../read/names.js";

const MOST_NAMED = 6;

/** "a", "a and b", "a, b and c"; a long list ends in "and 4 more". */
export function listed(names: readonly string[], conjunction: "and" | "or" = "and"): string {
  const shown =
    names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED - 1), `${names.length - MOST_NAMED + 1} more`] : names;
  return conjoined(shown, conjunction);
}

export function listedNames(things: readonly { readonly name: string }[]): string {
  return listed(things.map(({ name }) => name));
}

/** "a -> b -> c", without the middle of a long path. */
export function arrowed(path: readonly string[]): string {
  return (path.length > MOST_NAMED + 1 ? [...path.slice(0, 3), "...", ...path.slice(-3)] : path).join(" -> ");
}

/** "5 minutes". */
export function spokenDuration(milliseconds: number): string {
  const unit = (["day", "hour", "minute", "second"] as const).find(
    (name) => milliseconds > 0 && milliseconds % UNIT_MILLISECONDS[name] === 0,
  );
  return unit ? counted(milliseconds / UNIT_MILLISECONDS[unit], unit) : counted(milliseconds, "millisecond");
}

/** The words without their English endings, so that `confirmed_orders` meets "confirm the order". */
export function stemsOf(text: string): string[] {
  return wordsOf(text).map((word) => word.replace(/(?<=.{3})(?:ies|ied|ing|es|ed|e|y|(?<!s)s)$/, ""));
}
