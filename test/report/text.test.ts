import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import stringWidth from "fast-string-width";
import { describe, expect, it } from "vitest";
import { exhibitLines } from "../../src/report/text/exhibit.js";
import { findingLines } from "../../src/report/text/finding.js";
import { render } from "../../src/report/text/index.js";
import { wrap } from "../../src/report/text/layout.js";
import { COLOURED, PLAIN } from "../../src/report/text/style.js";
import { tableLines } from "../../src/report/text/table.js";
import { timelineLines } from "../../src/report/text/timeline.js";
import { check, finding, MATRIX, question, RACE, report, reportWith, runOf, TREE } from "./samples.js";

const text = (sample, style = PLAIN, full = false) => render(runOf(sample), { style, gate: {}, full });
const page = (lines) => `\n${lines.join("\n")}\n`;
const tooWide = (output) => output.split("\n").filter((line) => stringWidth(line) > 80);
const range = (length) => Array.from({ length }, (_, index) => index);

describe("a finding", () => {
  it("shows a race at a glance", () => {
    expect(page(findingLines(finding(), PLAIN))).toMatchInlineSnapshot(`
      "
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
      Test: Send two requests at once; one must fail.
      Id: double-spend:post-coupons-id-use
      "
    `);
  });

  it("shows faults and recovery among four actors", () => {
    const timeline = [
      { actor: "A", text: "insert orders 1 with status = new", line: 1, values: ["new"] },
      { actor: "relay", text: "publish order_placed", line: 1, values: ["new"] },
      { actor: "relay", text: "crash", line: 1, values: ["new"], mark: "fault" },
      { actor: "system", text: "restart", line: 1, values: ["new"], mark: "recovery" },
      { actor: "consumer", text: "charge again", line: 1, values: ["paid"], note: "charged twice" },
    ];
    const actors = [{ name: "A", label: "A", isRequest: true }];
    expect(page(timelineLines({ start: [], actors, watched: ["status"], timeline }, PLAIN, 78))).toMatchInlineSnapshot(`
      "
          request A              relay                 system   consumer      status
      T0  insert orders 1 with                                                   new
           status = new
      T1                         publish order_placed                            new
      T2                         !! crash                                        new
      T3                                               restart                   new
      T4                                                        charge again    paid
                                                                     ^ charged twice
      "
    `);
  });

  it("lists the moments where the actors do not fit side by side", () => {
    const timeline = range(7).map((n) => ({ actor: `w${n}`, text: "read the next job", line: 1, values: [`${n}`] }));
    const lines = timelineLines({ start: [], actors: [], watched: ["n"], timeline }, PLAIN);
    expect(lines.slice(0, 2)).toEqual(["T0  w0  read the next job", "         [n = 0]"]);
  });

  it("aligns columns after wide characters", () => {
    const timeline = RACE.timeline.map((moment) => ({
      ...moment,
      text: `${moment.actor === "A" ? "在庫を読む" : "read"}`,
      note: undefined,
    }));
    const rows = timelineLines({ ...RACE, timeline }, PLAIN).filter((line) => /^T\d/.test(line));
    expect(new Set(rows.map((row) => stringWidth(row))).size).toBe(1);
  });
});

describe("exhibits", () => {
  it("draws a matrix and a tree", () => {
    expect(page([MATRIX, TREE].flatMap((exhibit) => exhibitLines(exhibit, PLAIN)))).toMatchInlineSnapshot(`
      "
      orders.status
        from \\ to  pending  paid  held
        pending    -        if    yes   initial
        paid       -        -     -     terminal
        held       -        -     -     flawed
        yes: allowed, if: guarded, -: illegal
        pending -> paid: pay [total > 0]
      Deleting a row of users
        ├─ orders (user_id): deleted  <- flaw
        │  └─ items (order_id): deleted
        └─ comments (user_id): not stated
             A) delete them
             B) keep them
      "
    `);
  });

  it("numbers the columns where the names do not fit", () => {
    const states = range(8).map((n) => `awaiting_step_${n}`);
    const transitions = [{ from: states[0], to: states[2], status: "allowed" }];
    expect(exhibitLines({ ...MATRIX, states, transitions }, PLAIN)[2]).toBe(
      "  1 awaiting_step_0  -  -  yes  -  -  -  -  -",
    );
  });

  it("still draws a grid of twelve long names, with the roles below it", () => {
    const states = range(12).map((n) => `VALIDATION_STEP_NO_${n}`);
    const transitions = states.map((to) => ({ from: states[0], to, status: "allowed" }));
    const lines = exhibitLines({ ...MATRIX, states, transitions }, PLAIN);
    expect(lines[2]).toBe(`   1 VALIDATION_STEP_NO_0 ${" yes".repeat(12)}`);
    expect(lines).toContain("  flawed: held");
  });

  it("keeps a lifecycle of 1,000 states short, with its flawed state", () => {
    const states = range(1000).map((n) => `s${n}`);
    const transitions = states.slice(1).map((to, n) => ({ from: states[n], to, status: "allowed" }));
    const lines = exhibitLines({ ...MATRIX, states, transitions, flawed: ["s999"] }, PLAIN);
    expect(lines.length).toBeLessThan(30);
    expect(lines).toContain("  s999  no way out  [flawed]");
  });

  it("turns a table with too many columns into records", () => {
    const columns = ["state", ...range(12).map((n) => `POST /operation/${n}`)];
    const lines = tableLines(columns, [["stock", "writes", ...range(11).map(() => "")]], PLAIN);
    expect(lines).toEqual(["stock", "  POST /operation/0  writes"]);
  });
});

describe("the report", () => {
  it("has every part in full, and one line for a check that does not apply", () => {
    const output = text(report(), PLAIN, true);
    const parts = [
      "Verdict: unsafe.",
      "critical  double-spend",
      "Test: ",
      "Questions ─",
      "Threads lose replies.",
      "Understood",
      "Not read\n",
      "state-machine ─",
      "Where state lives",
      "Summary",
      "Accepted\n",
      "Safeguards",
      "Assumptions",
    ];
    const places = parts.map((part) => output.indexOf(part));
    expect(places).not.toContain(-1);
    expect(places).toEqual(places.toSorted((a, b) => a - b));
    expect(output.match(/^.*retained-state.*$/gm)).toEqual(["  retained-state  n/a     no long-lived structure"]);
  });

  it("says what to add where there is no design", () => {
    const output = text(report({ verdict: "nothing-to-audit", unread: [], warnings: [] }));
    expect(output).toContain("SQL DDL");
    expect(output).not.toContain("Summary");
  });

  it("stays short with 1,000 tables, and counts what it leaves out", () => {
    const low = { rule: "missing-delete-policy", check: "data-integrity", severity: "low", timeline: undefined };
    const output = text(
      report({
        checks: [check("data-integrity", { exhibits: range(1000).map(() => ({ ...TREE })) })],
        findings: range(1000).map((n) => finding({ ...low, id: `f${n}` })),
        questions: range(1000).map(() => question()),
      }),
    );
    expect(output.split("\n").length).toBeLessThan(120);
    expect(output).toContain("and 990 low more");
    expect(output).toContain("and 995 more questions");
  });

  it("has the same layout in colour", () => {
    expect(text(report(), COLOURED)).toContain("\x1b[31m");
    expect(stripVTControlCharacters(text(report(), COLOURED))).toBe(text(report()));
  });

  it("fits 80 columns and holds no control character, whatever the names", () => {
    const piece = fc.constantFrom(
      "注文",
      " ",
      "x".repeat(50),
      "\x1b[2J",
      "\x07",
      "\r\n",
      "\u009b",
      "\u202e",
      "👩‍👩‍👧",
      "e\u0301",
      "word ",
    );
    const names = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(""));
    fc.assert(
      fc.property(names, fc.boolean(), (name, full) => {
        const output = text(reportWith(name), PLAIN, full);
        expect(tooWide(output)).toEqual([]);
        expect(output).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

describe("wrapping", () => {
  it("loses no character", () => {
    fc.assert(
      fc.property(
        fc.string({ unit: fc.constantFrom("a", " ", "語", "long-word") }),
        fc.integer({ min: 2, max: 30 }),
        (words, width) => {
          expect(wrap(words, "", width).join("").replaceAll(" ", "")).toBe(words.replaceAll(" ", ""));
        },
      ),
      { seed: 1 },
    );
  });
});
