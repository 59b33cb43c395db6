import { expect, it } from "vitest";
import { audit } from "../../src/audit/audit.js";
import { openDesignFiles, rewrite } from "../../src/write/rewrite/index.js";

it("writes that the only terminal state of a table is not terminal", async () => {
  const start = await openDesignFiles("test/fixtures/designs/markdown/subscription-tables.flawed.md");
  const question = audit(start.design).questions.find(({ id }) => id.startsWith("final:"));
  const { edit } = question.options.find(({ key }) => key === "B");
  const { design } = await rewrite(start, { kind: "edit", edit });
  expect(design.entities[0].lifecycles[0].terminal).toEqual([]);
  expect(audit(design).findings.map(({ rule }) => rule)).not.toContain("resurrection");
});
