import type { TableExhibit } from "../../model/exhibit.js";
import { tablesRead } from "../../sql/scope.js";
import type { AuditContext } from "../context.js";

export function invariantRegister({
  design: { invariants },
  behaviour: {
    anomalies,
    coverage: { cuts },
  },
}: AuditContext): TableExhibit {
  const broken = new Set(anomalies.flatMap((anomaly) => (anomaly.kind === "invariant" ? anomaly.invariant.name : [])));
  const otherwise = cuts.length > 0 ? "unverified" : "holds";
  return {
    kind: "table",
    title: "Invariants",
    columns: ["Invariant", "Over", "Must hold", "Severity", "In the runs"],
    rows: invariants.map(({ name, never, when, severity }) => [
      name,
      tablesRead(never).join(", "),
      when === "always" ? "after every commit" : "once settled",
      severity,
      broken.has(name) ? "violated" : otherwise,
    ]),
  };
}
