import { footprintOf, tablesWritten } from "../analysis/access/footprint.js";
import { lostClaim } from "../checks/race-condition/lost-claim.js";
import type { Violation } from "../checks/rule.js";
import type { Flaw, Inquiry } from "../fixes/flaw.js";
import type { Acceptance, Design, Note } from "../model/design.js";
import { idOf } from "../model/ids.js";
import type { Finding } from "../model/report.js";

/** The option that the design's `answers` chose. One that edits the design counts only once the edit is made. */
export function answerTo(inquiry: Inquiry, design: Design): Inquiry["options"][number] | undefined {
  if (design.answers.length === 0) return undefined;
  const id = idOf(inquiry.key);
  const key = design.answers.find((answer) => answer.question === id)?.key.toUpperCase();
  return inquiry.options.find((option) => option.key === key && !option.edit);
}

export function isDismissed(flaw: Flaw, design: Design): boolean {
  return flaw.question !== undefined && answerTo(flaw.question, design)?.dismisses === true;
}

export function accepts(acceptance: Acceptance, finding: Pick<Finding, "id" | "rule" | "subject">): boolean {
  if (acceptance.finding !== undefined) return acceptance.finding === finding.id;
  const subject = acceptance.subject?.toLowerCase();
  return acceptance.rule === finding.rule && (subject === undefined || subject === finding.subject.toLowerCase());
}

/** Where two racers are equally at fault one is blamed. An id that blames the other, and names no finding, means the same race. */
export function acceptancesOf(design: Design, flaws: readonly Violation[]): Acceptance[] {
  const found = new Map(flaws.map((flaw) => [idOf([flaw.rule.id, flaw.subject, ...flaw.detail]), flaw]));
  const twinsOf = ({ rule, subject, detail: [place, ...rest], site: { operation, rival } }: Violation): string[] => {
    if (!rival || rival === operation || subject !== operation?.name) return [];
    const places =
      place === undefined ? [[]] : [place, ...tablesWritten(footprintOf(operation, design))].map((one) => [one]);
    return places.map((where) => idOf([rule.id, rival.name, ...where, ...rest]));
  };
  // Stored designs may have accepted a lease that is taken over, or a claim that is lost, as a partial write.
  const formerIdsOf = ({ rule, subject, detail, site: { rival } }: Violation): string[] => {
    if (rule === lostClaim) return [subject, rival?.name ?? subject].map((name) => idOf(["partial-write", name]));
    return rule.id === "check-then-act" && detail.at(-1) === "on-expiry"
      ? [idOf(["partial-write", subject, "on-expiry"])]
      : [];
  };
  // And a copy that an overtaken message leaves wrong, as one that its source's writer does not keep in step.
  const desyncIdsOf = ({ rule, subject, detail, site: { cause, rival } }: Violation): string[] =>
    rule.id === "stale-cache" && cause === "order" && rival
      ? [idOf(["state-desync", rival.name, [subject, ...detail].join(".")])]
      : [];
  const otherIdsOf = (flaw: Violation): string[] => [...twinsOf(flaw), ...formerIdsOf(flaw), ...desyncIdsOf(flaw)];
  return design.accepted.map((acceptance) => {
    const { finding: id } = acceptance;
    const twin = id !== undefined && !found.has(id) && [...found].find(([, flaw]) => otherIdsOf(flaw).includes(id));
    return twin ? { ...acceptance, finding: twin[0] } : acceptance;
  });
}

export function idleAcceptances(accepted: readonly Acceptance[], findings: readonly Finding[]): Note[] {
  return accepted
    .filter((acceptance) => !findings.some((finding) => accepts(acceptance, finding)))
    .map(({ span, finding, rule, subject }) => ({
      span,
      text: `The accepted entry for ${finding ?? [rule, subject].filter(Boolean).join(" on ")} matches no finding. Remove it.`,
    }));
}

/** Stored answers that leave their question open. */
export function unusableAnswers(design: Design, open: readonly Inquiry[]): Note[] {
  const openIds = new Set(open.map((inquiry) => idOf(inquiry.key)));
  return design.answers
    .filter((answer) => openIds.has(answer.question))
    .map(({ span, question, key }) => ({
      span,
      text: `${key} does not settle ${question}: it is no option, or one that changes the design. Use \`logic-audit resolve\`.`,
    }));
}
