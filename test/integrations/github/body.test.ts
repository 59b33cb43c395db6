import fc from "fast-check";
import { expect, it } from "vitest";
import { COMMENT_LIMIT, commentBody } from "../../../src/integrations/github/body.js";
import { plainPlace } from "../../../src/report/markdown/finding.js";
import { finding, question, report, runOf } from "../../report/samples.js";

const bodyOf = (changes) => commentBody(runOf(report(changes)), { locate: plainPlace, remarks: [] }, COMMENT_LIMIT);
const many = (length, make) => Array.from({ length }, (_, index) => make(index));

it("starts with the verdict, folds the timeline and lists the questions", () => {
  const body = bodyOf({});
  expect(body).toMatch(/^<!-- logic-audit -->\n## logic-audit: unsafe \(1 critical\)\n/);
  expect(body).toContain("<details><summary>Timeline</summary>");
  expect(body).toContain("```mermaid\nsequenceDiagram");
  expect(body).toContain("- [ ] **What happens to comments");
  expect(body).not.toContain("left out");
});

it("leaves out minor findings before the detail of a critical one, and says so", () => {
  const body = bodyOf({
    findings: [...many(3000, (n) => finding({ severity: "low", subject: `minor ${n}` })), finding()],
  });
  expect(body.match(/sequenceDiagram/g)).toHaveLength(1);
  expect(body).toContain("**critical** double-spend");
  expect(body).toMatch(/size limit: .* left out/);
});

it("always fits, with every fold closed", () => {
  fc.assert(
    fc.property(fc.nat(400), fc.nat(400), fc.constantFrom(1, 300, 70_000), (findings, questions, length) => {
      const name = "語".repeat(length);
      const body = bodyOf({
        findings: many(findings, (n) => finding({ subject: n < 3 ? name : "x" })),
        questions: many(questions, (n) => question({ text: n < 3 ? name : "x" })),
      });
      expect(body.length).toBeLessThanOrEqual(COMMENT_LIMIT);
      expect(body.split("<details>").length).toBe(body.split("</details>").length);
    }),
    { seed: 1, numRuns: 12 },
  );
});
