import { expect, test } from "vitest";
import { audit } from "../../../src/audit/audit.js";
import { fence, linesOf, numbered, read, SHOP, stepsIn } from "./read.js";

const STATES = `## Order states\n${fence("mermaid", "stateDiagram-v2\n[*] --> pending\npending --> paid\npending --> cancelled\npaid --> [*]\ncancelled --> [*]")}`;
const TWO_WRITES = numbered("POST /orders/:id/cancel", "Delete the order.", "Increment the product's stock.");
const DEBIT = numbered(
  "POST /accounts/:id/debit",
  "Check the balance is sufficient.",
  "Subtract the amount from the balance.",
);

const openIn = async (text) => (await read(text)).unstated?.silences.map(({ name }) => name) ?? [];
const stakesOf = ({ questions }) => questions.flatMap(({ atStake = [] }) => atStake.map(({ rule }) => rule));
const seriousIn = ({ findings }) =>
  findings.filter(({ severity }) => /critical|high/.test(severity)).map(({ rule }) => rule);

test.each([
  ["a transaction", SHOP + TWO_WRITES, "partial-write"],
  ["a lock", `${SHOP + DEBIT}\nThis happens atomically.`, "double-spend"],
  [
    "a guard on a move",
    SHOP + STATES + numbered("POST /orders/:id/pay", "Mark the order as paid."),
    "illegal-transition",
  ],
  ["a unique index", numbered("POST /users", "Check email uniqueness.", "Create the user."), "duplicate-creation"],
])("silence on %s is a question, and neither a finding nor a safeguard", async (_, text, rule) => {
  const report = audit(await read(text));
  expect(stakesOf(report)).toContain(rule);
  expect(seriousIn(report)).toEqual([]);
  expect(JSON.stringify(report.safeguards)).not.toMatch(/POST|unique/);
});

test.each([
  ["Both steps run in one transaction.", true],
  ["Every request runs in a transaction.", true],
  ["The two are not in a transaction.", false],
  ["Each runs in its own transaction.", false],
  ["There is no transaction.", false],
])("%j settles it", async (sentence, isInOne) => {
  const text = `${SHOP + TWO_WRITES}\n${sentence}`;
  expect((await stepsIn(text)).includes("BEGIN")).toBe(isInOne);
  expect(await read(text)).toMatchObject({ unread: [] });
  expect(await openIn(text)).toEqual([]);
});

test("writes on two arms of a branch are not asked about, and those of a fence of SQL are as written", async () => {
  const arms = numbered("POST /orders/:id", "If the signature is valid, delete the order; otherwise cancel the order.");
  const sql = fence("sql", "DELETE FROM orders WHERE id = $1;\nUPDATE products SET stock = 0 WHERE id = $2;");
  expect(await openIn(SHOP + arms)).toEqual([]);
  expect(await openIn(`${SHOP}## POST /clear\n${sql}`)).toEqual([]);
});

test("a move that is said to start anywhere is a finding", async () => {
  const text = SHOP + STATES + numbered("POST /orders/:id/pay", "Set the order's status to `paid`, whatever it is.");
  expect(await openIn(text)).toEqual([]);
  expect(seriousIn(audit(await read(text)))).toContain("illegal-transition");
});

test.each([
  [
    ["Run `UPDATE products SET stock = stock - 1 WHERE id = ? AND stock > 0`.", "Send the event `sold`."],
    "counts_rows",
  ],
  [["Run `SELECT id FROM orders WHERE status = 'paid' LIMIT 1`.", "Send the event `due`."], "needs_row"],
  [["Find the product by name.", "Create the product."], "refuses_second_product"],
])("whether %j stops is open", async (steps, topic) => {
  const text = SHOP + numbered("POST /act", ...steps);
  expect(await openIn(text)).toEqual([`post_act_${topic}`]);
  expect((await stepsIn(text)).join()).not.toContain("require");
  expect(linesOf((await read(text)).operations[0]).join()).toContain("require rows");
});

test.each([
  ["an unread step", SHOP + DEBIT.replace("2. ", "2. Consult the oracle.\n3. ")],
  ["an unread safeguard", `${SHOP + DEBIT}\n## Concurrency\n\nOne actor serves an account, one at a time.`],
])("beside %s, a flaw in a guess is no serious finding", async (_, text) => {
  expect(seriousIn(audit(await read(SHOP + DEBIT)))).toEqual(["double-spend"]);
  const { findings, verdict } = audit(await read(text));
  expect(verdict).toBe("incomplete");
  expect(findings.find(({ rule }) => rule === "double-spend")).toMatchObject({
    severity: "med",
    readings: expect.arrayContaining([expect.stringContaining("was not read")]),
  });
});

test("a flaw in exact steps keeps its weight beside unread text", async () => {
  const steps =
    "SELECT balance FROM accounts WHERE id = :id\nrequire balance > 0\nUPDATE accounts SET balance = balance - 1 WHERE id = :id";
  const text = `${SHOP}## POST /debit\n${fence("steps", steps)}## Notes\n\nA worker holds a lock.`;
  expect(audit(await read(text)).verdict).toBe("unsafe");
});

test("a guess is not recommended, shows nothing that is supposed, and passes nothing once it is refused", async () => {
  const text = SHOP + TWO_WRITES;
  const question = audit(await read(text)).questions.find(({ id }) => id.startsWith("reading:"));
  expect(question).toMatchObject({ recommended: "B", reading: expect.not.stringContaining("BEGIN") });
  const refused = `${text}\n${fence("yaml logic-audit", `answers: {"${question.id}": B}`)}`;
  expect(audit(await read(refused))).toMatchObject({ verdict: "incomplete", unread: [{ prose: true }] });
});
