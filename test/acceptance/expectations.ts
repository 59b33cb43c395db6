import { isSerious } from "../checks/auditing.js";
import { hasVerifiedFix } from "../fixes/resolving.js";

export function expectationsIn(text) {
  return [...text.matchAll(/^(?:#|<!--) expect: (.+?)(?: -->)?$/gm)].map(([, expectation]) => expectation);
}

/**
 * An expectation is `clean`, `question`, `verdict V`, `no pass`, `not RULES`, `at stake RULES`, `nothing at stake`,
 * `raises RULES`, `noticed LINE`, `cites LINES` or `RULES [at LEVEL] [as CONFIDENCE] [with fix]`.
 */
export function isMet(expectation, { findings, questions, verdict, unread }) {
  const [first, second, third] = expectation.split(" ");
  const ofRules = (rules, among = findings) => among.filter(({ rule }) => rules.split("|").includes(rule));
  const atStake = questions.flatMap((question) => question.atStake ?? []);
  const [from, to = from] = second?.split("-").map(Number) ?? [];
  if (first === "at") return ofRules(third, atStake).length > 0;
  if (first === "nothing") return atStake.length === 0;
  if (first === "raises") return ofRules(second, [...findings, ...atStake]).length > 0;
  if (first === "no") return !["pass", "nothing-to-audit"].includes(verdict);
  if (first === "noticed") return [...unread, ...findings, ...atStake].some(({ line }) => Math.abs(line - from) <= 6);
  if (first === "cites") return findings.some(({ line }) => from <= line && line <= to);
  if (first === "clean") return !findings.some(isSerious);
  if (first === "question") return questions.length > 0;
  if (first === "verdict") return verdict === second;
  if (first === "not") return ofRules(second).length === 0;
  const allows = (word, value) => (expectation.match(` ${word} (\\w+)`)?.[1] ?? value) === value;
  return ofRules(first).some(
    (finding) =>
      allows("at", finding.severity) &&
      allows("as", finding.confidence) &&
      (!expectation.endsWith(" with fix") || hasVerifiedFix(finding)),
  );
}
