import type { Design } from "../../model/design.js";
import type { Report } from "../../model/report.js";
import { originOf } from "../../read/origin.js";
import type { Audited, AuditRun } from "../../report/run.js";
import { type AuditFlags, auditAll } from "../audits.js";
import type { Gathered } from "../designs/gather.js";
import { Pool } from "./pool.js";

/** The reports of the last run under `--watch`, by all that they were made from. */
let earlier = new Map<string | undefined, Report>();

/** As `auditAll`. A design whose files have not changed keeps its report, and the others share the cores. */
export async function auditChanged(
  gathered: Gathered,
  flags: AuditFlags,
  finish?: (report: Report) => Promise<Audited>,
): Promise<AuditRun> {
  const { requests, maxStates, timeout } = flags;
  // What a timeout cut short may get further the next time.
  const keyOf = (design: Design): string | undefined =>
    timeout === undefined && originOf(design) ? `${originOf(design)} ${requests} ${maxStates}` : undefined;
  const known = earlier;
  earlier = new Map();
  const changed = gathered.designs.filter((design) => !known.has(keyOf(design)));
  const pool = new Pool(changed, flags);
  const reportOn = async (design: Design): Promise<Report> => {
    const key = keyOf(design);
    const report = known.get(key) ?? (await pool.reportOn(design));
    if (key !== undefined) earlier.set(key, report);
    return report;
  };
  return auditAll(gathered, flags, finish, reportOn).finally(() => pool.close());
}
