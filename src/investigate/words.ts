import { unique } from "../model/collections.js";
import type { LoggedEvent } from "../model/evidence/events.js";
import type { ObservedValue } from "../model/evidence/observations.js";
import type { EvidenceFinding } from "../model/evidence/report.js";
import { textOf } from "../model/evidence/values.js";
import { UNIT_MILLISECONDS } from "../model/sql.js";
import { conjoined, counted } from "../model/wording.js";

const LONGEST_VALUE = 80;
const UNITS = [
  ["d", UNIT_MILLISECONDS.day],
  ["h", UNIT_MILLISECONDS.hour],
  ["m", UNIT_MILLISECONDS.minute],
  ["s", UNIT_MILLISECONDS.second],
] as const;

export function duration(milliseconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => milliseconds >= size) ?? ["ms", 1];
  return `${Number((milliseconds / size).toFixed(3))}${unit}`;
}

export function instant(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(".000Z", "Z");
}

/** "a, b and c", without repeats; a long list ends in "and 7 more". */
export function listed(items: Iterable<string>, most = 5): string {
  const all = unique(items);
  return conjoined(all.length > most ? [...all.slice(0, most), `${all.length - most} more`] : all);
}

export function shortened(text: string): string {
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

/** `"reserved" (version 14)` */
export function held({ value, version }: ObservedValue): string {
  if (value === undefined) return `version ${version}`;
  const text = value === null ? "nothing" : shortened(textOf(value));
  const shown = typeof value === "string" ? `"${text}"` : text;
  return version === undefined ? shown : `${shown} (version ${version})`;
}

/** "e2 (by worker-a)" */
export function eventName({ id, worker }: LoggedEvent): string {
  return worker === undefined ? id : `${id} (by ${worker})`;
}

/** The closing sentence of a message that tells the first of several cases. */
export function andOthers(cases: number, noun: string): string {
  return cases > 1 ? ` The log has ${counted(cases - 1, `more such ${noun}`)} for this entity.` : "";
}

/** The subjects of a few of these findings. */
export function subjectsOf(found: readonly Pick<EvidenceFinding, "subject">[]): string {
  const subjects = found.map(({ subject }) => subject);
  return listed(subjects, 3);
}

/** "lost-update on stock:9". An invariant's name is a sentence, and so needs quotes. */
export function findingName({ rule, subject }: Pick<EvidenceFinding, "rule" | "subject">): string {
  return rule === "invariant-violation" ? `${rule} of "${subject}"` : `${rule} on ${subject}`;
}

export function readingsMatch(subjects: string): string {
  return `New readings match the primary for ${subjects}.`;
}
