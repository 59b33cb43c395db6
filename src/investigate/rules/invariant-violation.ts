import type { JudgedInvariant } from "../invariants.js";
import type { Claim, EvidenceRule } from "../rule.js";
import { listed } from "../words.js";

function claimOf({ invariant, status, detail, tables, lacking, offenders, entities }: JudgedInvariant): Claim {
  const { name, span, severity, when } = invariant;
  const involved = listed(tables);
  const doubt = offenders.length ? "suspected" : "unverified";
  const hypotheses = [
    tables.length > 1
      ? `${involved} are written in separate transactions, and one failed.`
      : `Writes to ${involved} do not check it, or two checked it at the same time.`,
    `The records of ${involved} are incomplete, or were exported at different moments.`,
    ...(when === "settled" ? ["Work was still in flight: it only has to hold once that has drained."] : []),
  ];
  return {
    confidence: status === "violated" ? "confirmed" : doubt,
    severity,
    subject: name,
    entities,
    file: span.file,
    line: span.line,
    message: detail,
    hypotheses: offenders.length ? hypotheses : [],
    settledBy: lacking.length
      ? `Records of ${listed(lacking)}. An empty list says that a table has no rows.`
      : `The invariant's query, run on the primary, and the writes behind the rows that it returns.`,
    fix: offenders.length
      ? { title: `Enforce "${name}" with a constraint, or in one transaction over ${involved}`, effort: "days" }
      : { title: `Check "${name}" on complete records of ${involved}`, effort: "minutes" },
    repair: `Correct the rows that break "${name}" (${listed(offenders, 3)}) on the primary.`,
    test: `Interrupt and repeat each operation that writes ${involved}: "${name}" must hold afterwards.`,
    monitor: `Run the query of "${name}" on a schedule; alert when it returns a row.`,
  };
}

export const invariantViolation: EvidenceRule = {
  id: "invariant-violation",

  inState: ({ invariants }) => invariants.filter(({ status }) => status !== "holds").map(claimOf),
  criterion: (subjects) => `These invariants hold on new records: ${subjects}.`,
};
