import { CATALOGUE } from "../../src/checks/rules.js";
import { groupBy } from "../../src/model/collections.js";
import { blocks } from "../../src/report/markdown/blocks.js";

const CHAPTERS = [...groupBy(CATALOGUE, ({ check }) => check)];

const TERMS = `| term | meaning |
| --- | --- |
| level | The usual severity: critical, high, med or low. A finding from an unconfirmed reading [may be lower](readings.md#which-findings-are-serious). |
| suspected | The finding rests on a name or on a reading of prose, and not only on what the design states exactly. |
| fault | A crash, a failed call, a lost reply or a redelivered message. |
| effect | What a call to [another system](format.md#externals) does, such as a charge or a mail. |
| guard | A condition on a write or on a transition. |
| mirror | A column or a cache that copies other data, declared with [\`mirrors\`](format.md#entities). |`;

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
    TERMS,
    ["| check | rules |", "| --- | --- |", ...contents.map((cells) => `| ${cells.join(" | ")} |`)].join("\n"),
    ...CHAPTERS.flatMap(([check, rules]) => [`## ${check}`, ...rules.map(section)]),
  ])}\n`;
}
