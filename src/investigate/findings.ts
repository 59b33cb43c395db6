import { SEVERITIES } from "../model/design.js";
import { CERTAINTIES, type EvidenceFinding, type Investigation } from "../model/evidence/report.js";
import { idOf } from "../model/ids.js";
import type { Claim, EvidenceRule, RuleFinding } from "./rule.js";
import { EVIDENCE_RULES } from "./rules/index.js";

/** One bug can mark every entity of a large log. Past this many findings of a rule, only subjects are kept. */
export const MOST_PER_RULE = 100;

const certainty = ({ confidence }: Claim): number => CERTAINTIES.indexOf(confidence);
const gravity = ({ severity = "high" }: Claim): number => SEVERITIES.indexOf(severity);
const moment = ({ at = Number.MAX_SAFE_INTEGER }: Claim): number => at;

interface Shelf {
  readonly claims: Claim[];
  readonly omitted: string[];
}

/** Keeps the surest and the earliest claims, so that the first divergence is never among those left out. */
function trim({ claims, omitted }: Shelf): void {
  claims.sort((a, b) => certainty(a) - certainty(b) || gravity(a) - gravity(b) || moment(a) - moment(b));
  for (const { subject } of claims.splice(MOST_PER_RULE)) omitted.push(subject);
}

/** Gathers the claims of all rules in bounded memory. */
export class Findings {
  private readonly shelves = new Map<EvidenceRule, Shelf>();

  add(rule: EvidenceRule, claim: Claim): void {
    const shelf = this.shelves.get(rule) ?? { claims: [], omitted: [] };
    this.shelves.set(rule, shelf);
    if (shelf.claims.push(claim) >= MOST_PER_RULE * 2) trim(shelf);
  }

  /** The surest first, then the most serious. */
  close(): { found: RuleFinding[]; omitted: Investigation["omitted"] } {
    const uses = new Map<string, number>();
    const uniqueId = (id: string): string => {
      const use = (uses.get(id) ?? 0) + 1;
      uses.set(id, use);
      return use === 1 ? id : `${id}:${use}`;
    };
    for (const shelf of this.shelves.values()) trim(shelf);
    const found = EVIDENCE_RULES.flatMap((rule) =>
      (this.shelves.get(rule)?.claims ?? []).map(
        (claim): RuleFinding => ({
          ...claim,
          id: uniqueId(idOf([rule.id, claim.subject])),
          rule,
          severity: claim.severity ?? "high",
        }),
      ),
    );
    return {
      found: found.sort((a, b) => certainty(a) - certainty(b) || gravity(a) - gravity(b)),
      omitted: [...this.shelves].flatMap(([rule, { omitted }]) =>
        omitted.length ? { rule: rule.id, subjects: omitted } : [],
      ),
    };
  }
}

export function published(found: RuleFinding): EvidenceFinding {
  const { id, rule, confidence, severity, subject, file, line, message } = found;
  const { hypotheses, settledBy, fix, test, monitor } = found;
  return {
    id,
    rule: rule.id,
    confidence,
    severity,
    subject,
    file,
    line,
    message,
    hypotheses,
    settledBy,
    fix,
    test,
    monitor,
  };
}
