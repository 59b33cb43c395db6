import { parseSequence } from "@mermaid-js/diagram-sequence/language";
import fc from "fast-check";
import { gfmTableFromMarkdown } from "mdast-util-gfm-table";
import { toString as plainText } from "mdast-util-to-string";
import { gfmTable } from "micromark-extension-gfm-table";
import remarkParse from "remark-parse";
import { unified } from "unified";
import { describe, expect, it } from "vitest";
import { compare } from "../../src/report/baseline.js";
import { blocks } from "../../src/report/gate.js";
import { render as annotations } from "../../src/report/github.js";
import { text } from "../../src/report/markdown/escape.js";
import { render as markdown } from "../../src/report/markdown/index.js";
import { sequenceDiagram } from "../../src/report/markdown/sequence.js";
import { check, finding, RACE, report, reportWith, runOf } from "./samples.js";

const parser = unified()
  .use(remarkParse)
  .data("micromarkExtensions", [gfmTable()])
  .data("fromMarkdownExtensions", [gfmTableFromMarkdown()]);
const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
const pieces = fc.constantFrom(
  "a",
  " ",
  "_",
  "*",
  "`",
  "```",
  "|",
  "\\",
  "<b>",
  "[x](y)",
  "&amp;",
  "#",
  "1.",
  "-",
  "~",
  ">",
  "\n",
  "!",
);
const names = fc.array(pieces, { minLength: 1, maxLength: 8 }).map((parts) => parts.join(""));

describe("markdown", () => {
  it("shows any text as that text", () => {
    fc.assert(
      fc.property(names, (name) => {
        const tree = parser.parse(text(name));
        expect(plainText(tree).replaceAll("\u200b", "")).toBe(name.replaceAll("\n", " ").trim());
        expect(nodesOf(tree).filter(({ type }) => !["root", "paragraph", "text"].includes(type))).toEqual([]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it("has the same structure whatever the names", () => {
    const structure = (name) => nodesOf(parser.parse(markdown(runOf(reportWith(name))))).map(({ type }) => type);
    const plain = structure("x");
    fc.assert(
      fc.property(names, (name) => void expect(structure(`x${name}`)).toEqual(plain)),
      { seed: 1, numRuns: 15 },
    );
  });

  it("splits what GitHub would turn into a mention, a link or an emoji", () => {
    expect(text("@team #12 GH-3 https://example.com www.example.com :id: user_id").replaceAll("\u200b", "^")).toBe(
      "@^team #^12 GH-^3 https:^//example.com www^.example.com :^id: user_id",
    );
  });

  it("gives a diagram that Mermaid reads whole, whatever the names", () => {
    fc.assert(
      fc.property(names, (name) => {
        const { model, diagnostics } = parseSequence(sequenceDiagram(reportWith(`; %%{ :${name}`).findings[0]));
        expect(diagnostics).toEqual([]);
        expect(model.statements.filter(({ kind }) => kind === "message")).toHaveLength(4);
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  it("draws a timeline as a sequence diagram, with the gaps active", () => {
    expect(sequenceDiagram(RACE)).toMatchInlineSnapshot(`
      "sequenceDiagram
        participant P0 as request A
        participant P1 as request B
        participant S as state
        P0->>S: read remaining = 1, ok
        activate P0
        Note over S: remaining = 1
        P1->>S: read remaining = 1, ok
        activate P1
        P0->>S: take 1
        deactivate P0
        Note over S: remaining = 0
        P1->>S: take 1
        deactivate P1
        Note over S: remaining = -1, wrong"
    `);
  });
});

describe("annotations", () => {
  it("gives an error for what blocks, and encodes what would end a command", () => {
    const findings = [
      finding({ severity: "med", timeline: undefined, fixes: [], message: "100%\n::error::" }),
      finding({ file: "a,b.md" }),
    ];
    const lines = annotations(runOf(report({ findings, questions: [], unread: [], warnings: [] })), { gate: {} }).split(
      "\n",
    );
    expect(lines[0]).toMatch(
      /^::error file=a%2Cb.md,line=7,title=double-spend \(critical%2C confirmed\)%3A POST .*%0AT3 B: take 1 <- wrong%0A/,
    );
    expect(lines[1]).toMatch(/^::warning file=design.md,.*use::100%25 ::error::$/);
    expect(lines.slice(2)).toEqual(["logic-audit: unsafe (1 design, 1 critical, 1 med)"]);
  });
});

describe("what blocks", () => {
  const having = (changes, rest = {}) => report({ findings: [finding(changes)], questions: [], ...rest });

  it.each([
    [{ severity: "high" }, {}, true],
    [{ severity: "med" }, {}, false],
    [{ severity: "med" }, { failOn: "med" }, true],
    [{}, { failOn: "never" }, false],
    [{ confidence: "suspected" }, {}, false],
    [{ confidence: "suspected" }, { strict: true }, true],
  ])("%o with %o: %s", (changes, gate, expected) => {
    expect(blocks(having(changes), gate)).toBe(expected);
  });

  it("counts an open question and an incomplete check only when strict", () => {
    const incomplete = [
      check("concurrency", { status: "incomplete", gaps: ["line 3 was not read"], unreadGap: "line 3 was not read" }),
    ];
    for (const sample of [report({ findings: [] }), report({ findings: [], questions: [], checks: incomplete })]) {
      expect([blocks(sample, {}), blocks(sample, { strict: true })]).toEqual([false, true]);
    }
  });

  it.each([
    [{}, "known", false],
    [{ severity: "med" }, "worse", true],
    [{ confidence: "suspected" }, "worse", true],
    [{ id: "other" }, "new", true],
  ])("against a baseline that had %o, the finding is %s", (before, standing, expected) => {
    const baseline = compare(having({}), having(before), "main");
    expect([...baseline.standing.values()]).toEqual([standing]);
    expect(blocks({ ...having({}), baseline }, {})).toBe(expected);
  });

  it("does not call a finding fixed where its check could no longer look", () => {
    const checks = [
      check("race-condition", {
        status: "incomplete",
        gaps: ["line 3 was not read"],
        unreadGap: "line 3 was not read",
      }),
    ];
    const { fixed, hidden } = compare(report({ findings: [], checks }), having({}), "main");
    expect([fixed.length, hidden.length]).toEqual([0, 1]);
  });
});
