import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readDesign } from "../../src/read/index.js";
import { designData } from "../../src/write/yaml.js";

const FOLDER = "test/fixtures/designs";
const FENCE = /^```.*\n[\s\S]*?^```$/gm;
const TABLE = /(?:^\|.*\|\n)+/gm;
const KEYWORDS =
  /\b(SELECT|FROM|WHERE|UPDATE|SET|INSERT|INTO|VALUES|CREATE|TABLE|PRIMARY|KEY|NOT|NULL|REFERENCES|BEGIN|COMMIT)\b/g;

const MIXED = `# Library

\`\`\`yaml logic-audit
database: mysql
resources:
  shelf: {in: cache, ttl: 5m}
operations:
  POST /loans: |
    SELECT copies FROM books WHERE id = :id AND kind = 'paper'
    if copies > 0:
      show "Left" = copies

    remove shelf[:id]
\`\`\`

## Data model

\`\`\`mermaid
erDiagram
    members ||--o{ loans : "takes out"
    loans {
        int id PK
        int member_id FK
    }
\`\`\`

### Table: books

| Column | Type | Constraints |
| --- | --- | --- |
| id | int | primary key |
| copies | int | not null |
| kind | text | default 'paper' |

## Fines

\`\`\`mermaid
---
config: {theme: dark}
---
stateDiagram-v2
    [*] --> owed
    owed --> waived
\`\`\`

## Loan states

| From | To | Event |
| --- | --- | --- |
| open | late | due date passes |
| open | returned | return |
| late | returned | return |
`;

const eachLine = (change) => (block) => block.split("\n").map(change).join("\n");
const eachTable = (change) => (text) =>
  text.replace(TABLE, (table) => {
    const rows = table
      .trimEnd()
      .split("\n")
      .map((row) =>
        row
          .slice(1, -1)
          .split("|")
          .map((cell) => cell.trim()),
      );
    return change(rows)
      .map((cells) => `| ${cells.join(" | ")} |\n`)
      .join("");
  });
const eachCell = (change) =>
  eachTable((rows) => rows.map((row, at) => row.map((cell) => (at === 1 || !cell ? cell : change(cell, at)))));

const ANY_FILE = {
  "UTF-16 with CRLF": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
  "non-breaking spaces": (text) => text.replaceAll(" ", "\u00a0"),
  "curly quotes": (text) => text.replace(/'([^'\n]*)'/g, "‘$1’").replace(/"([^"\n]*)"/g, "“$1”"),
  "a line in Windows-1252 among UTF-8": (text) =>
    Buffer.concat([Buffer.from(text.replace(/'([^'\n]*)'/g, "‘$1’")), Buffer.from("\n#\xa0\n", "latin1")]),
  "direction marks": (text) => text.replace(KEYWORDS, "\u200e$&"),
  tabs: (text) => text.replace(/^( {2})+/gm, (indent) => "\t".repeat(indent.length / 2)),
  "lower-case SQL": (text) => text.replace(KEYWORDS, (word) => word.toLowerCase()),
  "trailing spaces": (text) => text.replaceAll("\n", " \n"),
  "trailing semicolons": (text) => text.replace(/^ *(require .*|COMMIT|BEGIN)$/gm, "$&;"),
};

const indented = eachLine((line) => `    ${line}`);

const YAML_ONLY = {
  "a tagged fence around it": (text) => `\`\`\`yaml logic-audit\n${text}\`\`\`\n`,
  "a tilde fence around it": (text) => `~~~ yaml\n${text}~~~`,
};

const MARKDOWN_ONLY = {
  "a fence around it": (text) => `\`\`\`markdown\n${text}\`\`\`\n`,
  "fences right under an admonition": (text) => text.replace(FENCE, (block) => `!!! note\n${indented(block)}`),
  "indented tilde fences in details": (text) =>
    text.replace(FENCE, (block) => `<DETAILS>\n\n${indented(block.replaceAll("```", "~~~"))}\n\n</DETAILS>`),
  "details that end on the fence's line": (text) => text.replace(FENCE, "<details>\n\n$&</details>"),
  "cells in underscores": eachCell((cell) => `__${cell}__`),
  "cells in upper-case tags": eachCell((cell) => `<B>${cell}</B>`),
  "entities in cells": eachCell((cell) => (cell.includes("`") ? cell : `${cell.replaceAll(" ", "&nbsp;")}&#160;`)),
  "an empty row above the header": eachTable(([header, rule, ...rows]) => [
    header.map(() => ""),
    rule,
    header,
    ...rows,
  ]),
  "tables with no rule": eachTable((rows) => rows.toSpliced(1, 1)),
  "tables with a rule of long dashes": eachTable((rows) => rows.with(1, ["—", "—"])),
  "empty lines between rows": (text) => text.replace(/^\|.*\|$/gm, "$&\n"),
  "tilde fences": (text) => text.replaceAll("```", "~~~"),
  "upper-case fence tags": (text) => text.replace(/^```.+/gm, (line) => line.toUpperCase()),
  "fences in details": (text) => text.replace(FENCE, "<details><summary>More</summary>\n$&\n</details>"),
  "fences in quotations": (text) =>
    text.replace(
      FENCE,
      eachLine((line) => `> ${line}`.trimEnd()),
    ),
  "fences in lists": (text) =>
    text.replace(
      FENCE,
      eachLine((line, at) => (at ? "  " : "- ") + line),
    ),
  "tab-indented fences in lists": (text) =>
    text.replace(FENCE, (block) => `- See:\n\n${eachLine((line) => `\t${line}`)(block)}`),
  "tables in quotations": (text) => text.replace(/^\|/gm, "> |"),
  "tables without outer bars": (text) => text.replace(/^\| (.*\S) \|$/gm, "$1"),
  "bold cells": eachCell((cell) => `**${cell}**`),
  "backticked cells": eachCell((cell) => (cell.includes("`") ? cell : `\`${cell}\``)),
  "upper-case headers": eachCell((cell, row) => (row ? cell : cell.toUpperCase())),
  "reordered columns": eachTable((rows) => rows.map((row) => row.toReversed())),
  "empty rows": eachTable((rows) => rows.flatMap((row, at) => (at ? [row, row.map(() => "")] : [row]))),
  "an embedded image": (text) => `${text}\n[image1]: <data:image/png;base64,${"AbC+".repeat(10_000)}>\n`,
};

const fixtures = (folder) =>
  readdirSync(`${FOLDER}/${folder}`).map((name) => [name, readFileSync(`${FOLDER}/${folder}/${name}`, "utf8")]);

async function meaning(content, name) {
  const design = await readDesign(content, name);
  return { ...designData(design), unread: design.unread.length };
}

describe.each([
  ["YAML", fixtures("state-machine").slice(0, 8), { ...ANY_FILE, ...YAML_ONLY }],
  ["Markdown", [["mixed.md", MIXED], ...fixtures("markdown")], { ...ANY_FILE, ...MARKDOWN_ONLY }],
])("%s means the same with", (_, files, changes) => {
  const clean = files.map(([name, text]) => meaning(text, name));
  test.each(Object.entries(changes))("%s", async (_, change) => {
    for (const [at, [name, text]] of files.entries())
      expect(await meaning(change(text), name), name).toEqual(await clean[at]);
  });
});
