import { CATALOGUE } from "../../src/checks/rules.js";
import { groupBy } from "../../src/model/collections.js";
import { blocks } from "../../src/report/markdown/blocks.js";

const CHAPTERS = [...groupBy(CATALOGUE, ({ check }) => check)];

function section({ id, guide }) {
  const facts = Object.entries({ Level: guide.level, What: guide.what, Why: guide.why, Mend: guide.mend });
  return blocks([
    `### ${id}`,
    facts.map(([name, text]) => `- **${name}:** ${text}`).join("\n"),
    ["```diff", guide.example.replace(/^\n/, ""), "```"].join("\n"),
  ]);
}

/** The whole of docs/rules.md. */
export function rulesPage() {
  const contents = CHAPTERS.map(([check, rules]) => [check, rules.map(({ id }) => `[${id}](#${id})`).join(", ")]);
  return `${blocks([
    "<!-- Generated from the rules in src/checks/. Update it with: npx vitest run test/report/guide.test.ts -u -->",
    "# Rules",
    "`logic-audit explain RULE` prints any of these. Each example is a whole design: with its `-` lines it has the flaw,\nand with its `+` lines it does not.",
    ["| check | rules |", "| --- | --- |", ...contents.map((cells) => `| ${cells.join(" | ")} |`)].join("\n"),
    ...CHAPTERS.flatMap(([check, rules]) => [`## ${check}`, ...rules.map(section)]),
  ])}\n`;
}
