import { masked } from "./phrases.js";

/** A verb's object, taken apart from what narrows it. */
export interface Qualified {
  readonly plain: string;
  /** What the rows have to meet: the words after "where", "whose" or "that". */
  readonly condition?: string;
  /** The clauses of SQL that it quotes, such as `ON CONFLICT DO NOTHING`. */
  readonly fragments: readonly string[];
}

const CLAUSE = String.raw`ON CONFLICT|ON DUPLICATE KEY|INSERT IGNORE|FOR (?:NO KEY )?UPDATE|FOR SHARE|SKIP LOCKED|NOWAIT|WHERE|RETURNING|ORDER BY|LIMIT \d+`;
const LEAD = String.raw`(?:,?\s(?:with|using|via|and))?(?:\san?)?\s?\(?`;
const CODE = new RegExp(String.raw`${LEAD}\x60([^\x60]*)\x60\)?`, "gi");
const QUOTED = new RegExp(String.raw`^(?:(?:SELECT|INSERT|UPDATE|DELETE)? ?(?:\.\.\.|…)? ?)((?:${CLAUSE})\b.*)`, "i");
const UNQUOTED = new RegExp(
  String.raw`${LEAD}\b(ON CONFLICT\b.{0,80}?\bDO (?:NOTHING|UPDATE\b.*)|(?:FOR UPDATE )?SKIP LOCKED)\)?`,
  "gi",
);
const IGNORING =
  /,?\s\(?(?:ignor|skipp)ing (?:any |the )?(?:duplicates?|conflicts?)\)?|,?\s\(?doing nothing on (?:a )?(?:conflict|duplicate)\)?/i;
const CONDITION =
  /,?\s(?:(?:but )?(?:only )?where|provided(?: that)?(?= (?:it|its|the)\s| \W)|as long as|(?:guarded by|conditional on|on condition that))\s|(?<!,)\s(?:whose\s|(?:that|which)\s(?=(?:is|are|has|have|was|were|still)(?:n['’]t)?\s)|(?=older than\s))/i;
const WITH_CONDITION = /\s(?:with|having)\s(?=no\s|(?:an? )?(?:null|empty)\s)|\s(?=without (?:an? )?\W)/i;
/** In "mark the holds that have expired as released" the new state follows the condition. */
const LATE_TARGET = /(?<!\b(?:equal|same|set|belongs?|assigned|up|due))\s(?:as|to)\s+\S+$/i;

export function qualified(object: string): Qualified {
  const fragments: string[] = [];
  const take = (_: string, fragment: string): string => {
    fragments.push(fragment);
    return "";
  };
  const text = object
    .replace(
      /\s\((?:(`[^`]*`),\s)?((?:only )?where\s[^()]*)\)/i,
      (_, code, rest) => `${code ? ` (${code})` : ""} ${rest}`,
    )
    .replace(CODE, (found, code: string) => {
      const fragment = QUOTED.exec(code)?.[1];
      return fragment ? take(found, fragment) : found;
    })
    .replace(UNQUOTED, take)
    .replace(IGNORING, (found) => take(found, "ON CONFLICT DO NOTHING"));
  const start = CONDITION.exec(masked(text)) ?? WITH_CONDITION.exec(masked(text));
  if (!start) return { plain: text, fragments };
  const [before, after] = [text.slice(0, start.index), text.slice(start.index + start[0].length)];
  const target = /\s(?:as|to)\s|=/.test(before) ? "" : (LATE_TARGET.exec(after)?.[0] ?? "");
  return { plain: before + target, condition: after.slice(0, after.length - target.length), fragments };
}
