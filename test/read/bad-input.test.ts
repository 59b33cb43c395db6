import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/model/source.js";
import { readDesign } from "../../src/read/index.js";
import { testRuns } from "../tiers.js";
import { errorsIn } from "./reading.js";

const FOLDER = "test/fixtures/designs";
const RUNS = Number(process.env.FUZZ_RUNS ?? 400);
const SCRAPS = [
  ..."()[]{}:,'\"|>&*#-`\t\n\\\x1b",
  ...[
    "  ",
    "- ",
    ": ",
    "null",
    "__proto__",
    "constructor",
    "any",
    "*a",
    "&a ",
    "---\n",
    "```",
    "😀",
    "SELECT",
    "if ",
    "1e999",
  ],
];

const laughs = Array.from({ length: 30 }, (_, n) => `x-${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join("\n");

test.each([
  ["a file past the size limit", "a ".repeat(9_000_000), /larger than the limit/],
  ["aliases that explode", `x-0: &a0 x\n${laughs}`, /more than [\d,]+ values/],
  ["a long text used many times", `x-a: &a ${"a".repeat(99_999)}\nx-b: [${"*a, ".repeat(40)}]`, /characters/],
  ["too many steps", `operations: {a: [${"pass, ".repeat(2001)}]}`, /2,000 steps in one operation/],
  [
    "too many transitions",
    `entities: {a: {lifecycle: {transitions: [${Array.from({ length: 300 }, (_, n) => `any -> s${n}`)}]}}}`,
    /50,000 transitions/,
  ],
  ["nested brackets", `title: ${"[".repeat(20_000)}`, /nested more than/],
  ["nested lists", "- ".repeat(20_000), /nested more than/],
  ["nested parentheses", `operations: {a: "require ${"(".repeat(20_000)}"}`, /nested/],
  ["a long chain of operators", `operations: {a: "require ${"1 + ".repeat(20_000)}1"}`, /too many operators/],
])("%s is refused", async (_, text, expected) => {
  expect(await errorsIn(text)).toEqual([expect.stringMatching(expected)]);
});

test("a flood of errors is cut short", async () => {
  const errors = await errorsIn(Array.from({ length: 150 }, (_, n) => `key${n}: 1`).join("\n"));
  expect([errors.length, errors.at(-1)]).toEqual([101, "101: More errors follow. Mend those above first."]);
});

test("a diagram that is nested past any stack gives a design or its problems", async () => {
  const chart = `flowchart LR\n${"subgraph x\n".repeat(20_000)}a --> b`;
  await expectDesignOrProblems(`## Order states\n\`\`\`mermaid\n${chart}\n\`\`\`\n`, "a.md");
});

function damaged(text, cuts) {
  return cuts.reduce((result, [where, length, scrap]) => {
    const at = where % result.length;
    return result.slice(0, at) + scrap + result.slice(at + length);
  }, text);
}

async function expectDesignOrProblems(content, file) {
  const outcome = await readDesign(content, file).catch((error) => error);
  if (outcome instanceof Error && !(outcome instanceof InputError)) throw outcome;
  expect(JSON.stringify(outcome)).not.toContain("\\u001b");
  for (const { span, message, mend } of outcome.problems ?? []) {
    expect(span.line >= 1 && span.start <= span.end && message !== "" && mend !== "").toBe(true);
  }
}

describe.each([".yaml", ".md"])("a damaged %s file", (extension) => {
  testRuns("gives a design or its problems", { quick: 50, all: RUNS }, async (runs) => {
    const files = readdirSync(FOLDER, { recursive: true }).filter((file) => file.endsWith(extension));
    const cut = fc.tuple(fc.noBias(fc.nat(1_000_000)), fc.constantFrom(0, 0, 1, 5, 30), fc.constantFrom("", ...SCRAPS));
    const property = fc.asyncProperty(fc.constantFrom(...files.sort()), fc.array(cut, { maxLength: 4 }), (file, cuts) =>
      expectDesignOrProblems(damaged(readFileSync(`${FOLDER}/${file}`, "utf8"), cuts), file),
    );
    await fc.assert(property, { seed: 10, ...runs });
  });
});

testRuns("any bytes give a design or its problems", { quick: 80, all: RUNS }, async (runs) => {
  const files = fc.constantFrom("a.yaml", "a.md", "a.sql", "-");
  await fc.assert(fc.asyncProperty(fc.uint8Array({ maxLength: 60 }), files, expectDesignOrProblems), {
    seed: 10,
    ...runs,
  });
});
