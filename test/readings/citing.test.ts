import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { audit as auditText } from "../../src/index.js";
import { allSteps } from "../../src/model/steps.js";
import { readDesign } from "../../src/read/index.js";
import { promptFor } from "../../src/translate/prompt.js";
import { testRuns } from "../tiers.js";
import { DOCUMENT, designOf, pin, problemsOf, READING, reportOf, SPEND } from "./samples.js";

const stepLines = ({ operations }) => operations.flatMap(({ steps }) => allSteps(steps)).map(({ span }) => span.line);
const unreadOf = ({ unread }) => unread.map(({ line, reason }) => `${line}: ${reason}`);

describe("a reading", () => {
  test("gives suspected findings that cite the document, and never a pass", async () => {
    const { findings, verdict, shortfalls } = await reportOf(DOCUMENT, READING);
    expect(findings).toMatchObject([{ id: SPEND, file: "design.md", line: 9, confidence: "suspected" }]);
    expect(new Set(findings[0].timeline.map(({ line }) => line))).toEqual(new Set([7, 9]));
    expect([verdict, shortfalls]).toEqual(["needs-confirmation", []]);
    expect(
      (await reportOf(DOCUMENT, READING.replace(/ +require.*\n/, "").replace("free - 1", "free + 1"))).verdict,
    ).not.toBe("pass");
  });

  test("leaves confirmed what the exact notations show by themselves", async () => {
    const fence =
      "\n## Take\n\n```steps\nSELECT n FROM pots WHERE id = :id\nrequire n > 0\nUPDATE pots SET n = n - 1 WHERE id = :id\n```\n";
    const { findings } = await reportOf(DOCUMENT + fence, READING);
    expect(Object.fromEntries(findings.map(({ subject, confidence }) => [subject, confidence]))).toEqual({
      Take: "confirmed",
      Renting: "suspected",
    });
  });

  test("reaches the library as an option, or through readFile", async () => {
    const readFile = (path) => {
      if (path === "a.reading.yaml") return READING;
      throw new Error("ENOENT");
    };
    expect((await auditText(DOCUMENT, { reading: READING })).findings[0].id).toBe(SPEND);
    expect((await auditText(DOCUMENT, { file: "a.md", readFile })).reading).toBe("a.reading.yaml");
    expect((await auditText(DOCUMENT, { file: "b.md", readFile })).reading).toBeUndefined();
  });

  test("is not blamed for the dialect of its own SQL", async () => {
    const reading = `database: mysql\n${READING.replace("free + 1 WHERE id = :id", "free + 1 WHERE id = :id RETURNING free")}`;
    expect((await reportOf(DOCUMENT, reading)).findings.map(({ id }) => id)).toEqual([SPEND]);
  });

  test("cites the line that names a state or a transition", async () => {
    const document =
      "# Jobs\n\nA job is OPEN or DONE.\nIt may be LOST.\nOPEN goes to DONE.\nDONE goes to OPEN on a retry.\n";
    const lifecycle =
      "{states: [OPEN, DONE, LOST], initial: OPEN, terminal: [DONE, LOST], transitions: [OPEN -> DONE, DONE -> OPEN]}";
    const { findings } = await reportOf(document, `entities:\n  jobs: {lines: 1-6, lifecycle: ${lifecycle}}\n`);
    expect(findings.map(({ rule, line }) => `${rule} ${line}`).sort()).toEqual([
      "resurrection 6",
      "unreachable-state 4",
    ]);
  });

  test("cites the schema for a state that only the schema gives cause for", async () => {
    const schema =
      "CREATE TABLE jobs (id int PRIMARY KEY, status job_state);\nCREATE TYPE job_state AS ENUM ('OPEN', 'DONE', 'LOST');";
    const document = `# Jobs\n\nAn open job gets done.\n\n\`\`\`sql\n${schema}\n\`\`\`\n`;
    const lifecycle =
      "{states: [OPEN, DONE, LOST], initial: OPEN, terminal: [DONE, LOST], transitions: [OPEN -> DONE]}";
    const { findings } = await reportOf(document, `entities:\n  jobs: {lines: 1-3, lifecycle: ${lifecycle}}\n`);
    expect(findings.map(({ rule, line }) => `${rule} ${line}`)).toEqual(["unreachable-state 7"]);
  });

  test("shows what a retry would do, where the document says nothing of retries", async () => {
    const { findings, questions } = await reportOf(DOCUMENT, READING.replaceAll("    client_retries: false\n", ""));
    const { atStake } = questions.find(({ id }) => id === "client-retries");
    expect(atStake.map(({ id, line, confidence }) => `${id} ${line} ${confidence}`)).toEqual([
      "duplicate-effect:renting 9 suspected",
      "duplicate-effect:returning 13 suspected",
    ]);
    expect(findings.map(({ rule }) => rule)).not.toContain("duplicate-effect");
  });

  test("makes no serious finding of a map whose bound the document does not give", async () => {
    const reading = `resources:
  seen: {lines: 3, ephemeral: true}
operations:
  visit: {lines: 3, steps: "set seen[:user] = 1"}
`;
    const { findings } = await reportOf("# Visits\n\nWe remember who came.\n", reading);
    expect(findings.find(({ rule }) => rule === "unbounded-state").severity).toBe("med");
  });

  test("may name a column `lines`", async () => {
    const { entities } = await designOf(DOCUMENT, READING.replace("free: int", "lines: int, free: int"));
    expect(entities[0].columns.map(({ name }) => name)).toEqual(["id", "lines", "free"]);
  });

  test("covers source files, each cited by its name", async () => {
    const reading = `reads: [api.go, lib/store.go]
operations:
  take:
    lines: 1-2
    steps: |
      SELECT n FROM pots WHERE id = :id   -- L2
      UPDATE pots SET n = :n - 1 WHERE id = :id   -- store.go:3
`;
    const files = { "api.reading.yaml": reading, "lib/store.go": "a\nb\nc\n" };
    const design = await readDesign("a\nb\n", "api.go", { readFile: async (path) => files[path] });
    expect(design.operations[0].steps.map(({ span }) => `${span.file}:${span.line}`)).toEqual([
      "api.go:2",
      "lib/store.go:3",
    ]);
    expect(design.unread).toEqual([]);
  });

  const DDL = "\n```sql\nCREATE TABLE sites (id int PRIMARY KEY, free int NOT NULL, code text UNIQUE);\n```\n";

  test("may repeat and add to a schema", async () => {
    const { entities } = await designOf(DOCUMENT + DDL, READING.replace("free: int", "floor: int, free: int"));
    expect(entities[0].columns.map(({ name, span }) => `${name} ${span.line}`)).toEqual([
      "id 16",
      "free 16",
      "code 16",
      "floor 7",
    ]);
  });

  test.each([
    ["-- L9", "-- L90", /:10: There is no line 90 in design.md/],
    ["lines: 13", "lines: soon", /:12: `lines` must be line numbers/],
    ["lines: 13", "lines: other.md:3", /`other.md` is not among the files/],
    ["skipped:", "include: a.sql\nskipped:", /no `include`/],
    ["skipped:", "reads: [design.md, .env]\nskipped:", /only documents and source code/],
    ["skipped:", "answers: {client-retries: B}\nskipped:", /Only the author answers/],
    ["skipped:", "accepted: [{rule: double-spend, reason: Fine.}]\nskipped:", /only a risk that the document waives/],
    [", why: introduction", "", /what is skipped, and why/],
    ["free: int not null", "free: text", /`sites.free` contradicts what the document states exactly on line 16/],
    ["not null}}", "not null}, constraints: ['unique (code) where free > 0']}", /This key of `sites` contradicts/],
  ])("is refused with %j as %j", async (old, wrong, message) => {
    expect((await problemsOf(DOCUMENT + DDL, READING.replace(old, wrong))).join("\n")).toMatch(message);
  });

  test("cannot be confirmed by a mark that a model makes up", async () => {
    const forged = `${READING}confirmed: {operations.Renting: true, entities.sites: true}\n`;
    expect((await reportOf(DOCUMENT, forged)).findings[0].confidence).toBe("suspected");
  });
});

describe("a pinned reading", () => {
  testRuns(
    "follows its lines through blank lines, skipped text and sections that move",
    { quick: 6, all: 30 },
    async (runs) => {
      const [intro, ...sections] = DOCUMENT.split(/(?=^## )/m);
      const quoted = (text, design) => stepLines(design).map((line) => text.split("\n")[line - 1]);
      const expected = quoted(DOCUMENT, await designOf(DOCUMENT, READING));
      const gaps = fc.array(fc.nat(2), { minLength: 16, maxLength: 16 });
      const property = fc.asyncProperty(
        fc.shuffledSubarray(sections, { minLength: 2 }),
        gaps,
        async (order, blanks) => {
          const lines = [intro, ...order].join("").split("\n");
          const moved = lines.map((line, index) => "\n".repeat(blanks[index]) + line).join("\n");
          const design = await designOf(moved, pin());
          expect([quoted(moved, design), design.unread]).toEqual([expected, []]);
          expect(quoted(moved, await designOf(moved, pin(pin(), moved)))).toEqual(expected);
        },
      );
      await fc.assert(property, { seed: 14, ...runs });
    },
  );

  test("notices every changed, added or removed line of prose", async () => {
    const lines = DOCUMENT.split("\n");
    for (const at of [2, 6, 7, 8, 12]) {
      const edits = [lines.with(at, "Something else."), lines.toSpliced(at + 1, 0, "And more.")];
      for (const edited of at === 2 ? edits : [...edits, lines.toSpliced(at, 1)])
        expect((await designOf(edited.join("\n"), pin())).unread, edited.join("\n")).not.toEqual([]);
    }
  });

  test("loses only the stale part, whose findings go, and fails no run", async () => {
    const report = await reportOf(DOCUMENT.replace("we take one", "we take one under a lock"), pin());
    expect(unreadOf(report)).toEqual(["5: this has changed since the reading of `Renting` was made"]);
    expect([report.verdict, report.findings, report.shortfalls]).toEqual(["incomplete", [], []]);
    expect(report.questions.map(({ id }) => id)).toEqual(["reading:returning"]);
  });

  test("is the same with other line endings and a byte order mark", async () => {
    const saved = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    expect((await designOf(saved(DOCUMENT), saved(pin()))).unread).toEqual([]);
  });

  test("goes stale, and is no error, where the schema changes under it", async () => {
    const ddl = (column) => `${DOCUMENT}\n\`\`\`sql\nCREATE TABLE sites (id int PRIMARY KEY, ${column} int);\n\`\`\`\n`;
    const reading = pin(READING.replace(/^entities:\n.*\n/, ""), ddl("free"));
    expect((await designOf(ddl("vacant"), reading)).reading.stale).toEqual([
      "operations.Renting",
      "operations.Returning",
    ]);
  });

  test("takes a part with edited citations as it stands", async () => {
    const design = await designOf(`\n\n${DOCUMENT}`, pin().replace("lines: 13", "lines: 15"));
    expect([stepLines(design), design.unread]).toEqual([[9, 10, 11, 15], []]);
  });

  test("written as JSON is pinned too", async () => {
    const json = JSON.stringify({ skipped: [{ lines: "1-13", why: "none" }] });
    expect((await designOf(`${DOCUMENT}More.\n`, pin(json))).unread).toMatchObject([{ span: { line: 14 } }]);
  });
});

test("a reader is not shown the guessed key of a table that is only referred to", async () => {
  const document =
    "## Tables\n\n### rentals\n\n| Column | Type |\n|-|-|\n| id | int (PK) |\n| site_id | int, FK → sites(id) |\n";
  const exact = await designOf(document, undefined);
  const prompt = promptFor({ brief: "", exact, path: "design.reading.yaml" }, { sections: [], isPartial: false });
  expect(prompt).toContain("references sites");
  expect(prompt).not.toContain("primary key (id)");
});
