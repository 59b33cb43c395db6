import { expect, test } from "vitest";
import { lines, newSteps, rewritten } from "./rewriting.js";

const MARK = "UPDATE jobs SET sent = true WHERE id = :id";
const SEND = "call mailer.send(:id)";
const inText = (...steps) => lines("operations:", "  send: |", ...steps.map((step) => `    ${step}`));
const inList = (...steps) => lines("operations:", "  send:", ...steps.map((step) => `    ${step}`));
const inFence = (...steps) => lines("# Jobs", "", "## send", "", "```steps", ...steps, "```");
const after = (file, text, ...steps) => rewritten(file, text, newSteps("send", steps.join("\n")));

test.each([
  ["text", "design.yaml", inText, "", "--"],
  ["a list", "design.yaml", inList, "- ", "#"],
  ["a fence", "design.md", inFence, "", "--"],
])("in %s, steps that change places keep their comments", async (_, file, sheet, bullet, mark) => {
  const marking = [`${mark} never twice`, `${bullet}update jobs set sent = true where id = :id ${mark} by key`];
  const sending = [`${mark} slow`, `${bullet}${SEND}  ${mark} may time out`];
  expect(await after(file, sheet(...marking, ...sending), SEND, MARK)).toBe(sheet(...sending, ...marking));
  expect(await after(file, sheet(...sending, ...marking), MARK, SEND)).toBe(sheet(...marking, ...sending));
});

test("two updates of one table that change places are not reworded into each other", async () => {
  const [debit, credit] = ["UPDATE a SET n = n - 1 WHERE id = :x", "UPDATE a SET n = n + 1 WHERE id = :y"];
  expect(await after("design.yaml", inText(`${debit} -- debit`, `${credit} -- credit`), credit, debit)).toBe(
    inText(`${credit} -- credit`, `${debit} -- debit`),
  );
});

test("a step that moves and gains a condition keeps its line breaks and comments", async () => {
  const before = inText(SEND, 'show "x" = 1', "UPDATE jobs SET sent = true -- for good", "  WHERE id = :id -- by key");
  const result = await after("design.yaml", before, `${MARK} AND NOT sent`, SEND, 'show "x" = 1');
  expect(result).toMatch(/sent = true -- for good\n {6}WHERE id = :id AND NOT sent -- by key\n/);
});

test("a step that moves into a block takes its comments to that depth", async () => {
  const before = inText("-- slow", `${SEND} -- may time out`, MARK);
  expect(await after("design.yaml", before, MARK, "if rows = 1:", `  ${SEND}`)).toContain(
    `  ${SEND} -- may time out\n`,
  );
});

test("a quoted item that has to be written anew keeps its comment", async () => {
  const result = await after("design.yaml", inList(`- "${MARK}" # by key`), `${MARK} AND NOT sent`);
  expect(result).toMatch(/AND NOT sent"? # by key\n/);
});

test("a statement that has to be laid out anew keeps the comments inside it", async () => {
  const before = inText("UPDATE jobs SET sent = true, -- for good", "  seen = true WHERE id = :id");
  expect(await after("design.yaml", before, "UPDATE jobs SET done = 1 WHERE id = :id")).toContain("-- for good\n");
});
