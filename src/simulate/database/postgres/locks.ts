import type { RowLock } from "../../../model/sql.js";
import type { Keyed, LockRequest, Transaction } from "../state.js";
import type { Version } from "../table.js";

export const KEY_SHARE = 1;
const SHARE = 2;
export const NO_KEY_UPDATE = 4;
export const UPDATE = 8;

export const MODES: Readonly<Record<RowLock["strength"], number>> = {
  "key share": KEY_SHARE,
  share: SHARE,
  "no key update": NO_KEY_UPDATE,
  update: UPDATE,
};

/** The manual's table of conflicting row-level locks. */
const CONFLICTS: Readonly<Record<number, number>> = {
  [KEY_SHARE]: UPDATE,
  [SHARE]: NO_KEY_UPDATE | UPDATE,
  [NO_KEY_UPDATE]: SHARE | NO_KEY_UPDATE | UPDATE,
  [UPDATE]: KEY_SHARE | SHARE | NO_KEY_UPDATE | UPDATE,
};

export function rowRequest(row: Version, modes: number): LockRequest {
  return { resource: row.place, modes, table: row.table.name };
}

/** Only holders block: a request that fits them overtakes those that wait. */
export function blockers<Note extends Keyed>(
  { resource, modes }: LockRequest,
  own: Transaction<Note>,
  all: readonly Transaction<Note>[],
): Transaction<Note>[] {
  const conflicts = CONFLICTS[modes] ?? 0;
  return all.filter((other) => other !== own && ((other.locks.get(resource) ?? 0) & conflicts) !== 0);
}
