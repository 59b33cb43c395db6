import type { ObservedValue, Seen } from "../../model/evidence/observations.js";
import { type Fields, textOf } from "../../model/evidence/values.js";
import { readVersion } from "../../read/evidence/events.js";
import { parseInstant } from "../../read/evidence/time.js";
import { ServerError } from "../databases/failure.js";

/** A connection that only reads. Every failure is a ServerError. */
export interface ReadOnlySession {
  read(query: string): Promise<ObservedValue>;
  close(): void;
}

function versionOf(cell: Seen): number | undefined {
  try {
    return cell === null ? undefined : readVersion("version", textOf(cell));
  } catch {
    throw new ServerError("its `version` is not a whole number");
  }
}

function timeOf(cell: Seen): number | undefined {
  const time = cell === null ? undefined : parseInstant(textOf(cell));
  if (cell !== null && !time) throw new ServerError("its `written_at` is not a time");
  return time?.milliseconds;
}

/** A row, a hash or a JSON object. Besides `version` and `written_at`, one field is the value, or several together. */
export function readingOf(fields: Fields): ObservedValue {
  const { version = null, written_at: writtenAt = null, ...rest } = fields;
  const values = Object.values(rest);
  return { value: values.length > 1 ? rest : values[0], version: versionOf(version), writtenAt: timeOf(writtenAt) };
}
