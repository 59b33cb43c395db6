import type { Span } from "../../model/source.js";
import { BadValue, type EvidenceRemarks } from "./remarks.js";

const ISO =
  /^(\d{4})-(\d\d)-(\d\d)[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:(Z|UTC|GMT)|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?(?: UTC)?)?$/i;
const MEND = "Write it as 2026-03-01T10:00:05Z, with any offset, or as epoch seconds or milliseconds.";
/** The years 2001 to 2103, where no two units overlap, and where no date without dashes (20260301) falls. */
const [EARLIEST, LATEST] = [1e12, 4.2e12];
/** Seconds, milliseconds, microseconds and nanoseconds. */
const EPOCH_UNITS = [1000, 1, 1e-3, 1e-6];

interface Instant {
  readonly milliseconds: number;
  /** False for a time without an offset, which is taken as UTC. */
  readonly zoned: boolean;
}

function fromIso(match: RegExpExecArray): Instant | undefined {
  const [, year, month, day, hour, minute, second = 0, fraction, utc, sign, offsetHours = 0, offsetMinutes = 0] = match;
  const midnight = Date.UTC(Number(year), Number(month) - 1, Number(day));
  const exists = new Date(midnight).getUTCMonth() === Number(month) - 1 && Number(year) >= 1970;
  if (!exists || Number(hour) > 23 || Number(minute) > 59 || Number(second) > 60) return undefined;
  const offset = (sign === "-" ? -1 : 1) * (Number(offsetHours) * 60 + Number(offsetMinutes));
  const seconds = (Number(hour) * 60 + Number(minute) - offset) * 60 + Number(second);
  const part = fraction ? Number(`0.${fraction}e3`) : 0;
  return { milliseconds: midnight + seconds * 1000 + part, zoned: Boolean(utc ?? sign) };
}

function fromEpoch(text: string): Instant | undefined {
  if (!/^\d+(?:[.,]\d+)?$/.test(text)) return undefined;
  const amount = Number(text.replace(",", "."));
  const unit = EPOCH_UNITS.find((size) => amount * size >= EARLIEST && amount * size < LATEST);
  return unit === undefined ? undefined : { milliseconds: Math.round(amount * unit * 1000) / 1000, zoned: true };
}

export function parseInstant(text: string): Instant | undefined {
  const match = ISO.exec(text);
  return match ? fromIso(match) : fromEpoch(text);
}

function faultOf(text: string): string {
  if (/^\d{1,2}[./-]\d{1,2}[./-]\d{2,4}\b/.test(text)) return "is ambiguous: the day or the month may come first";
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return "has no time of day";
  if (/^[\d.,]+e\+?\d+$/i.test(text)) return "was rounded, probably by a spreadsheet";
  if (/^[\d.]+$/.test(text)) return "is ambiguous: it is no epoch time of this century";
  return ISO.test(text) ? "does not exist" : "is not a time that can be read without guessing";
}

/** Reads times that will be compared with each other. They must all have an offset, or none of them. */
export class Clock {
  private first?: { readonly zoned: boolean; readonly span: Span };

  constructor(private readonly remarks: EvidenceRemarks) {}

  read(field: string, text: string, span: Span): number {
    const time = parseInstant(text);
    if (!time) throw new BadValue(`\`${text.slice(0, 60)}\` in \`${field}\` ${faultOf(text)}`, MEND);
    if (!this.first) {
      this.first = { zoned: time.zoned, span };
      if (!time.zoned) this.remarks.warn(span, `\`${field}\` has no offset, and is read as UTC from here on.`);
    }
    if (time.zoned === this.first.zoned) return time.milliseconds;
    const other = `the time at ${this.first.span.file}:${this.first.span.line} has ${time.zoned ? "none" : "one"}`;
    const message = `\`${text}\` in \`${field}\` is ambiguous: it has ${time.zoned ? "an" : "no"} offset, and ${other}`;
    throw new BadValue(message, "Give every time its offset, such as Z or +01:00.");
  }
}
