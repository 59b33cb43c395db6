import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { COMMENT_LIMIT, commentBody } from "../../src/integrations/github/body.js";
import { SEVERITIES } from "../../src/model/design.js";
import { render as annotations } from "../../src/report/github.js";
import { render as html } from "../../src/report/html/index.js";
import { plainPlace } from "../../src/report/markdown/finding.js";
import { render as markdown } from "../../src/report/markdown/index.js";
import { rankedQuestions } from "../../src/report/questions.js";
import { render } from "../../src/report/text/index.js";
import { PLAIN } from "../../src/report/text/style.js";
import { check, finding, question, report, runOf, silence, TREE } from "./samples.js";

const SETTING = { style: PLAIN, gate: {} };
const text = (changes) => render(runOf(report(changes)), SETTING);
const many = (length, make) => Array.from({ length }, (_, index) => make(index));
const BARE = { findings: [], accepted: [], questions: [], checks: [], unread: [], warnings: [] };
const FORMATS = {
  text: render,
  markdown,
  html,
  annotations,
  comment: (run) => commentBody(run, { locate: plainPlace, remarks: [] }, COMMENT_LIMIT),
};

function openLines(source) {
  let depth = 0;
  return source.split("\n").filter((line) => {
    depth += line.split("<details").length - line.split("</details>").length;
    return depth === 0 && line.trim();
  });
}

describe("the default text", () => {
  it("opens with how things stand, tells the serious finding, lists the other, and ends with a command", () => {
    const minor = finding({ id: "stale-cache:hits", rule: "stale-cache", severity: "med", line: 12 });
    expect(`\n${text({ findings: [minor, finding()] })}\n`).toMatchInlineSnapshot(`
      "
      design.md: Coupons
      Verdict: unsafe. Mend or accept 1 finding at high or above before coding.
      Findings: 1 critical, 1 med. Accepted: 1. Questions: 1.
      Read: 1 table, 1 lifecycle, 1 operation, 1 resource, 1 queue, 1 external call.
        Not read: line 40.

      critical  double-spend  POST /coupons/:id/use                        design.md:7
      With remaining = 1, both requests pass the check and both use the coupon.

        A, B   POST /coupons/:id/use (id = 1)
        start  coupons 1 has remaining = 1

            request A               request B               remaining
        T0  read remaining = 1, ok                                  1
        T1  |                       read remaining = 1, ok          1
        T2  take 1                  | check is now stale            0
        T3                          take 1                         -1  <- wrong
        | is the gap between a check and its use

      Fix (verified): check and take in one statement.
        UPDATE coupons SET remaining = remaining - 1
          WHERE id = :id AND remaining > 0
        require rows = 1
      Trade-off: The loser gets 409.
      Id: double-spend:post-coupons-id-use

      More findings ──────────────────────────────────────────────────────────────────
      med   stale-cache:hits                                                   line 12
      To open one: logic-audit explain ID design.md

      Questions ──────────────────────────────────────────────────────────────────────
      1. What happens to comments when their user is deleted?
         A) Delete them
         B) Keep them (recommended)
         Id: delete:comments                                               design.md:3

      Lifecycles and deletions ───────────────────────────────────────────────────────
      orders.status
        from \\ to  pending  paid  held
        pending    -        if    yes   initial
        paid       -        -     -     terminal
        held       -        -     -     flawed
        yes: allowed, if: guarded, -: illegal

      Deleting a row of users
        ├─ orders (user_id): deleted  <- flaw
        │  └─ items (order_id): deleted
        └─ comments (user_id): not stated

      Not read
        - line 40: a diagram of an unknown kind

      Warnings
        - line 2: Two diagrams disagree.

      Verdict: unsafe. Mend or accept 1 finding at high or above before coding.
      To answer or apply a fix: logic-audit resolve design.md
      "
    `);
  });

  it("puts the question with most at stake first, with its timeline and what yes means", () => {
    const [flaw] = silence().atStake;
    const lesser = silence({
      id: "unstated:ttl",
      text: "Do holds expire?",
      atStake: [{ ...flaw, id: "stuck-state:holds", severity: "med", message: "A seat is held for ever." }],
    });
    const questions = [question(), lesser, silence()];
    expect(`\n${text({ ...BARE, verdict: "needs-confirmation", questions })}\n`).toMatchInlineSnapshot(`
      "
      design.md: Coupons
      Verdict: needs-confirmation. Before coding, answer 3 questions.
      No findings. Questions: 3, with 1 high and 1 med at stake.
      Read: 1 table, 1 lifecycle, 1 operation, 1 resource, 1 queue, 1 external call.

      Questions ──────────────────────────────────────────────────────────────────────
      1. Are these two writes in one transaction?
         If not (high): partial-write in POST /coupons/:id/use. A crash leaves an
         order without its lines.

           A, B   POST /coupons/:id/use (id = 1)
           start  coupons 1 has remaining = 1

               request A               request B               remaining
           T0  read remaining = 1, ok                                  1
           T1  |                       read remaining = 1, ok          1
           T2  take 1                  | check is now stale            0
           T3                          take 1                         -1  <- wrong
           | is the gap between a check and its use

         Yes means: Write both in one transaction
           BEGIN
           ...
           COMMIT
         Id: unstated:one_transaction                                      design.md:3

      2. Do holds expire?
         If not (med): partial-write in POST /coupons/:id/use. A seat is held for
         ever.
         Id: unstated:ttl                                                  design.md:3

      3. What happens to comments when their user is deleted?
         A) Delete them
         B) Keep them (recommended)
         Id: delete:comments                                               design.md:3

      Verdict: needs-confirmation. Before coding, answer 3 questions.
      To answer: logic-audit resolve design.md
      "
    `);
  });

  it("does not say `if not` of a rule that is broken whatever the answer", () => {
    const implied = silence({ id: "implied:no-overdraft", topic: "implied", text: "Must that hold?" });
    const output = text({ ...BARE, questions: [implied] });
    expect(output).toMatch(/As written \(high\): partial-write in .*A crash.*If it must: Write both/s);
  });

  it("says once what holds for several lines or checks", () => {
    const unread = [3, 9].map((line) => ({ file: "design.md", line, reason: "an unknown verb" }));
    const checks = ["concurrency", "consistency"].map((name) =>
      check(name, {
        status: "incomplete",
        gaps: ["lines 3, 9 were not read", "the search was cut"],
        unreadGap: "lines 3, 9 were not read",
      }),
    );
    const output = text({ ...BARE, verdict: "incomplete", unread, checks });
    expect(output.match(/^ {2}- .*/gm)).toEqual(["  - the search was cut", "  - lines 3 and 9: an unknown verb"]);
  });

  it("shows a deletion tree only where it has a finding", () => {
    const quiet = { ...TREE, title: "Deleting a row of tags", entity: "tags", children: TREE.children.slice(1) };
    const output = text({ checks: [check("data-integrity", { exhibits: [quiet, TREE] })] });
    expect(output.match(/^Deleting.*/gm)).toEqual(["Deleting a row of users"]);
  });

  it("shows no letters where they would skip", () => {
    const options = ["A", "C"].map((key) => ({ key, label: `option ${key}` }));
    expect(text({ ...BARE, questions: [question({ options })] })).toContain("   - option A\n   - option C\n");
  });

  it("tells another rule's finding before it repeats one", () => {
    const findings = [...many(20, (n) => finding({ id: `f${n}` })), finding({ id: "last", rule: "lost-update" })];
    expect(text({ findings })).toContain("critical  lost-update");
  });
});

it("ranks questions by flaws at stake, then by their findings", () => {
  const findings = [finding({ id: "f" }), finding({ id: "g", severity: "low" })];
  const questions = [
    question({ id: "low", topic: "low", finding: "g" }),
    question({ id: "plain:a", topic: "plain" }),
    question({ id: "plain:b", topic: "plain" }),
    question({ id: "other", topic: "other" }),
    question({ id: "critical", topic: "critical", finding: "f" }),
    question({ id: "confirm", confirms: {} }),
    silence({ id: "stake" }),
  ];
  const ranked = rankedQuestions([report({ findings, questions })]).map((asked) => asked.question.id);
  expect(ranked).toEqual(["stake", "critical", "plain:a", "other", "plain:b", "low"]);
});

describe.each(Object.entries(FORMATS))("%s", (name, format) => {
  const outputOf = (changes) => format(runOf(report({ ...BARE, ...changes })), SETTING);

  it("shows what is at stake, and what yes means", () => {
    const output = outputOf({ questions: [silence()] });
    expect(output).toContain("1 high at stake");
    expect(output).toMatch(/one transaction\?.*If not.*without its lines.*take 1.*Yes means: Write both.*BEGIN/s);
  });

  it("has one line for all the readings to confirm", () => {
    const questions = many(7, (n) => question({ id: `c${n}`, text: "Is this right?", reading: "pass", confirms: {} }));
    const output = outputOf({ questions, reading: "design.reading.yaml" });
    expect(output).toMatch(/7 operations read from prose are unconfirmed.*logic-audit resolve design.md/s);
    expect(output).not.toContain("Is this right?");
    if (name !== "annotations") expect(output).toContain("Read with design.reading.yaml: 1 table");
  });

  it("names the command that reads prose only where prose is unread", () => {
    const unread = { file: "design.md", line: 4, reason: "free text" };
    expect(outputOf({ unread: [{ ...unread, prose: true }] })).toMatch(
      /logic-audit init skill.*logic-audit read design.md --model PROVIDER\/NAME/s,
    );
    expect(outputOf({ unread: [unread] })).not.toContain("--model");
  });
});

it("stays short however much is found, and loses no finding from the counts", () => {
  const levels = fc.array(fc.constantFrom("critical", "high", "med", "low"), { maxLength: 40 });
  fc.assert(
    fc.property(levels, fc.nat(9), fc.nat(9), (severities, plain, staked) => {
      const findings = severities.map((severity, n) => finding({ id: `rule:f${n}x`, severity }));
      const questions = [...many(plain, () => question()), ...many(staked, () => silence())];
      const run = runOf(report({ findings, questions }));
      const output = render(run, SETTING);
      expect(output.split("\n").length).toBeLessThanOrEqual(200);
      const counted = [...output.matchAll(/^and (\d+) (?:critical|high|med|low) more; /gm)].map(([, count]) =>
        Number(count),
      );
      expect((output.match(/rule:f\d+x/g) ?? []).length + counted.reduce((a, b) => a + b, 0)).toBe(findings.length);
      const order = output.match(/^(?:critical|high|med|low)\b/gm) ?? [];
      expect(order).toEqual(order.toSorted((a, b) => SEVERITIES.indexOf(a) - SEVERITIES.indexOf(b)));
      expect(openLines(markdown(run)).length).toBeLessThanOrEqual(45);
    }),
    { seed: 1, numRuns: 40 },
  );
});
