import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { captionOf, Document, textOf } from "../../../src/read/markdown/document.js";
import { Source } from "../../../src/read/source.js";
import { testRuns } from "../../tiers.js";

const parse = (text) => new Document(new Source("design.md", text));
const written = (document, { start, end }) => document.source.text.slice(start, end);

describe("a Markdown document", () => {
  it("gives each block its headings, nearest first, and its caption", () => {
    const document = parse("# Shop\n\n## A\n\n## **Orders** `v2`\n\nThe table:\n\n```SQL title=x\nSELECT 1\n```\n");
    const [fence] = document.all("fence");
    expect(fence.headings.map((heading) => heading.text)).toEqual(["Orders `v2`", "Shop"]);
    expect([fence.language, fence.info, fence.body.text]).toEqual(["sql", "SQL title=x", "SELECT 1"]);
    expect(captionOf(fence).body.text).toBe("The table:");
  });

  it.each([
    ["a list", "1. Do:\n\n   ```sql\n   one\n\n     two\n   ```\n", 6],
    ["a quote", "> ```sql\n> one\n>\n>   two\n> ```\n", 4],
    ["details", "<details><summary>x</summary>\n```sql\none\n\n  two\n```\n</details>\n", 5],
    ["an admonition", "!!! note\n\n    ```sql\n    one\n\n      two\n    ```\n", 6],
    ["indented code", "Text\n\n    one\n\n      two\n", 5],
    ["an unclosed fence", "```\none\n\n  two", 4],
  ])("maps a fence inside %s back to the file", (_, text, line) => {
    const document = parse(text);
    const { body } = document.all("fence")[0];
    const span = body.spanAt(body.text.indexOf("two"), body.text.length);
    expect([body.text, span.line, written(document, span)]).toEqual(["one\n\n  two", line, "two"]);
  });

  it("drops markup from text, keeps code, and splits sentences", () => {
    const document = parse(
      "**Load** the [*user*](http://x/a_(b)), e.g. by `a.b. c`.\nUse count(*) * 2 of a_b_c. ~~No.~~",
    );
    const { sentences } = document.all("paragraph")[0];
    expect(sentences.map(({ text }) => text)).toEqual([
      "Load the user, e.g. by `a.b. c`.",
      "Use count(*) * 2 of a_b_c.",
    ]);
    expect(sentences[1].span.line).toBe(2);
  });

  it("reads front matter, nested lists and tables, and skips comments", () => {
    const text = "---\ntitle: x\n---\n<!--\n- no\n-->\n- a\n  1. b\n\n| **x** | y |\n|-|-|\n| `p` \\| q | r<br>s |\n";
    const document = parse(text);
    expect(document.all("fence")[0].body.text).toBe("title: x\n");
    expect(document.all("list").map((list) => [list.ordered, textOf(list.items[0]).body.text])).toEqual([
      [false, "a"],
      [true, "b"],
    ]);
    expect(document.all("table")[0].rows[0].cells.map((cell) => cell.text)).toEqual(["`p` | q", "r\ns"]);
  });

  it("reads entities as their characters, except in code", () => {
    const [{ body }] = parse("a -&gt; b &amp; c&#x2192;d&#27;e `&lt;<br>`").all("paragraph");
    expect(body.text).toBe("a -> b & c→d\ufffde `&lt;<br>`");
  });

  it.each([
    ["SELECT count(*), count(*) - 1", "SELECT count(*), count(*) - 1"],
    ["paid [by card] at /orders/<id>", "paid [by card] at /orders/<id>"],
    ["**Note: ** 先**锁定：**库存 `a ** b`", "Note: ** 先锁定：库存 `a ** b`"],
    ["***[a `b`](c)*** &ge; &hellip; &nope;", "a `b` ≥ … &nope;"],
  ])("reads %s", (text, plain) => {
    expect(parse(text).all("paragraph")[0].body.text).toBe(plain);
  });

  it("takes rows under a line of text for a table, and not the bars of a drawing", () => {
    const document = parse("Moves:\n| from | to |\n| a | b |\n\n+---+   +---+\n| a |-->| b |\n");
    expect(document.blocks.map(({ kind }) => kind)).toEqual(["paragraph", "table", "paragraph"]);
    expect(document.all("table")[0].rows.map(({ span }) => written(document, span))).toEqual(["| a | b |"]);
  });

  it("keeps a long list and a long table whole", () => {
    const rows = Array.from({ length: 2000 }, (_, index) => `| s${index} | s${index + 1} |\n`).join("");
    const document = parse(`| from | to |\n|-|-|\n${rows}\n${"- an item\n".repeat(2000)}`);
    const [table, ...others] = document.all("table");
    expect([others.length, table.rows.length, table.rows[1999].span.line]).toEqual([0, 2000, 2002]);
    expect(document.all("list").map((list) => list.items.length)).toEqual([2000]);
  });

  it.each([">", "- ", "1. "])("leaves out a line of 20,000 nested %j, and only that line", (marker) => {
    const document = parse(`${marker.repeat(20_000)}x\n\nAfter.\n`);
    expect(document.tooDeep.map((span) => span.line)).toEqual([1]);
    expect(document.all("paragraph")[0].body.text).toBe("After.");
  });

  testRuns("gives every character of a fence or sentence its own place", { quick: 100, all: 300 }, (runs) => {
    const pieces = ["\n", "\n", "> ", "- ", "  ", "\t", "```", "a", "**", "`", "| b |", "|-|", "[c](d)", "# ", ". "];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((parts) => parts.join(""));
    const property = fc.property(texts, (text) => {
      const document = parse(text);
      for (const { body } of [...document.all("fence"), ...document.all("paragraph")]) {
        for (const [at, char] of [...body.text].entries())
          expect(written(document, body.spanAt(at, at + 1))).toBe(char);
      }
    });
    fc.assert(property, { seed: 1, ...runs });
  });
});
