/** Exclusion constraints and deferrable keys. A row enters their index first, and then looks for rivals. */

import type { Deferral } from "../../../model/entity.js";
import type { Row } from "../../../model/sql.js";
import type { VersionChange } from "../changes.js";
import { areRivals, type Rivalry } from "../indexes.js";
import { Refused } from "../refusal.js";
import type { Run } from "../run.js";
import type { LockRequest } from "../state.js";
import type { Table, Version } from "../table.js";
import { UPDATE } from "./locks.js";

/** Whoever writes a row of such a table holds this, which is what a rival waits for. */
export function writerRequest({ table, place }: Pick<Version, "table" | "place">): LockRequest {
  return { resource: `writer ${place}`, modes: UPDATE, table: table.name };
}

/** A rival that stands, once no open transaction can change the answer. With `waits` false they are left out. */
export function findRival(
  run: Run,
  table: Table,
  rivalry: Rivalry,
  row: Row,
  self: string | undefined,
  waits: boolean,
): Version | undefined {
  if (!rivalry.valuesOf(row)) return undefined;
  const isRival = (other: Version | undefined): other is Version =>
    other?.table === table && other.place !== self && areRivals(rivalry, row, other.values);
  const standing = run.latestRows(table).filter(isRival);
  if (!waits) return standing[0];
  const settled = standing.find((other) => !run.isBlocked(writerRequest(other)));
  if (settled) return settled;
  const open = run.transactions.flatMap(({ writes }) => writes.map((write) => write.row)).filter(isRival);
  for (const other of [...standing, ...open]) run.waitFor(writerRequest(other));
  return undefined;
}

/** A commit is one move and cannot wait. Of two open rivals, the one that commits second is refused. */
export function checkRivals(run: Run, { after, before }: VersionChange, moment: Deferral | undefined): void {
  for (const rivalry of after?.table.rivalries ?? []) {
    if (!after || rivalry.deferred !== moment) continue;
    if (before && JSON.stringify(rivalry.valuesOf(before.values)) === JSON.stringify(rivalry.valuesOf(after.values)))
      continue;
    run.perform(() => {
      const row = run.latest(after);
      if (row && findRival(run, row.table, rivalry, row.values, row.place, moment !== "commit"))
        throw new Refused(rivalry.refusal);
    });
  }
}
