import { describe, expect, it } from "vitest";
import { audit } from "../../../src/audit/audit.js";
import { readDesign } from "../../../src/read/index.js";
import { readDesignFiles } from "../../../src/write/rewrite/design-files.js";
import { rewrite } from "../../../src/write/rewrite/index.js";
import { printSteps } from "../../../src/write/steps.js";

const fence = (tag, text) => `\`\`\`${tag}\n${text}\n\`\`\`\n\n`;
const CHECK = "SELECT remaining FROM coupons WHERE id = :id\nrequire remaining > 0";
const TAKE = "UPDATE coupons SET remaining = remaining - 1 WHERE id = :id";
const SCHEMA = `# Coupons\n\n${fence("sql", "CREATE TABLE coupons (id int PRIMARY KEY, remaining int NOT NULL);")}`;
const page = (...parts) => `${SCHEMA}## Use\n\n${parts.join("Then:\n\n")}`;
const operationsIn = async (text) =>
  (await readDesign(text, "d.md")).operations.map(({ name, steps }) => [name, printSteps(steps, "postgres").trim()]);

describe("several steps fences", () => {
  it("under one heading are one operation, also where a block goes on", async () => {
    expect(await operationsIn(page(fence("steps", CHECK), fence("steps", TAKE)))).toEqual([
      ["Use", `${CHECK}\n${TAKE}`],
    ]);
    const parts = [`if :a > 0:\n  ${TAKE}`, `  ${TAKE}`, "else:\n  reject"];
    expect(await operationsIn(page(...parts.map((part) => fence("steps", part))))).toEqual([["Use", parts.join("\n")]]);
  });

  it("leave out one that is in a comment", async () => {
    expect(await operationsIn(page(`<!--\n${fence("steps", CHECK)}-->\n\n`, fence("steps", TAKE)))).toEqual([
      ["Use", TAKE],
    ]);
  });

  it("under headings that read the same are all kept", async () => {
    const section = (title) => `## ${title}\n\n### Steps\n\n${fence("steps", TAKE)}`;
    const namesIn = async (...titles) =>
      (await operationsIn(SCHEMA + titles.map(section).join(""))).map(([name]) => name);
    expect(await namesIn("Use", "Gift")).toEqual(["Use: Steps", "Steps"]);
    expect(await namesIn("Use", "Use")).toEqual(["Steps (1)", "Steps"]);
  });

  it("take each verified fix, and keep the text between them", async () => {
    const start = await readDesignFiles(
      "d.md",
      Buffer.from(page(fence("steps", CHECK), fence("steps", TAKE))),
      async () => undefined,
    );
    const fixes = audit(start.design).findings[0].fixes.filter(({ verified }) => verified);
    expect(fixes.length).toBeGreaterThan(0);
    for (const { edit } of fixes) {
      const { design, files } = await rewrite(start, { kind: "edit", edit });
      expect([audit(design).findings, `${Buffer.from(files.get("d.md"))}`]).toEqual([
        [],
        expect.stringContaining("Then:"),
      ]);
    }
  });
});

describe("steps under another tag", () => {
  it.each(["jsx", "sql", "sql steps", "step", "stpes", "yaml", "python", "bash", "logic-audit-steps", "mermaid"])(
    "%s are listed, and are no green run",
    async (tag) => {
      const report = await readDesign(page(fence(tag, `${CHECK}\n${TAKE}`)), "d.md").then(audit);
      const isRead = report.findings.length > 0;
      expect(isRead || (report.verdict === "incomplete" && report.shortfalls.length > 0)).toBe(true);
    },
  );

  it.each([
    ["js", "const a = require('a');\nselect(a).from(b);"],
    ['bash title="Install steps"', "make install"],
    ["sql", `${TAKE};`],
    ["ruby", "require 'json'\nputs 1"],
    ["bash", "set -e\npublish now\nnpm run build\ncd .."],
  ])("are not seen in real %s", async (tag, code) => {
    const { shortfalls, unread } = await readDesign(page(fence("steps", TAKE), fence(tag, code)), "d.md").then(audit);
    expect([shortfalls, unread.filter(({ reason }) => reason.includes("`steps`"))]).toEqual([[], []]);
  });
});

it.each([
  ["SQL that goes on from a steps fence", [fence("steps", CHECK), fence("sql", TAKE)], 0],
  ["the format without its tag", [fence("yaml", `operations:\n  use: |\n    ${TAKE}`)], 0],
  ["a step on a line that is too long", [fence("steps", `${CHECK}\n${TAKE} -- ${"x".repeat(21_000)}`)], 1],
])("%s does not pass", async (_, parts, count) => {
  const { verdict, shortfalls } = audit(await readDesign(page(...parts), "d.md"));
  expect([verdict, shortfalls.length]).toEqual(["incomplete", count]);
});
