import { describe, expect, it } from "vitest";
import { rewrite } from "../../src/write/rewrite/index.js";
import { designFilesOf, lines, newSteps, rewritten } from "./rewriting.js";

const READ = "SELECT n FROM t WHERE id = :id";
const WRITE = "UPDATE t SET n = n - 1 WHERE id = :id";
const LOCKED = newSteps("take", lines("BEGIN", `${READ} FOR UPDATE`, "require n > 0", WRITE, "COMMIT"));

describe("rewriting steps", () => {
  it("keeps the author's case, line breaks and comments in a block of text", async () => {
    const before = lines(
      "operations:",
      "  take: | # hot path",
      "      -- look first",
      "      select n",
      "        from t where id=:id  -- one row",
      "",
      "      REQUIRE n > 0",
      `      ${WRITE};`,
      "# the end",
    );
    expect(await rewritten("d.yaml", before, LOCKED)).toBe(
      lines(
        "operations:",
        "  take: | # hot path",
        "      -- look first",
        "      BEGIN",
        "      select n",
        "        from t where id=:id FOR UPDATE  -- one row",
        "",
        "      REQUIRE n > 0",
        `      ${WRITE};`,
        "      COMMIT",
        "# the end",
      ),
    );
  });

  it("indents what it wraps, by the author's own unit", async () => {
    const fence = (...steps) => lines("# take", "```steps", ...steps, "```");
    const before = fence(READ, "if n > 0:", "    update t set n = 0", "      where id = :id", "else:", "    reject");
    const edit = newSteps(
      "take",
      lines(
        READ,
        "if n > 0:",
        "  try:",
        "    UPDATE t SET n = 0 WHERE id = :id",
        "  catch:",
        "    fail",
        "else:",
        "  reject",
      ),
    );
    expect(await rewritten("d.md", before, edit)).toBe(
      fence(
        READ,
        "if n > 0:",
        "    try:",
        "        update t set n = 0",
        "          where id = :id",
        "    catch:",
        "        fail",
        "else:",
        "    reject",
      ),
    );
  });

  it("adds items to a list, and nests a block", async () => {
    const list = (...items) => lines("operations:", "  take:", "    steps:", ...items.map((item) => `    ${item}`));
    const edit = newSteps("take", lines(READ, "if n > 0:", `  ${WRITE}`, 'show "Left: now" = n'));
    expect(await rewritten("d.yaml", list(`- "${READ}" # read`, `- ${WRITE}`), edit)).toBe(
      list(`- "${READ}" # read`, "- if n > 0:", `    - ${WRITE}`, `- 'show "Left: now" = n'`),
    );
  });

  it("turns a single step into a block of text", async () => {
    const edit = newSteps("take", lines(WRITE, "require rows = 1"));
    expect(await rewritten("d.yaml", lines("operations:", `  take: ${WRITE}`, "title: T"), edit)).toBe(
      lines("operations:", "  take: |", `    ${WRITE}`, "    require rows = 1", "title: T"),
    );
  });

  it("keeps JSON as JSON, in a string or in an array", async () => {
    const json = (take) => JSON.stringify({ operations: { take } }, null, 2);
    const [read, check] = [READ.toLowerCase(), "require n>0"];
    expect(await rewritten("d.json", json([read, check, WRITE].join("\n")), LOCKED)).toBe(
      json(["BEGIN", `${read} FOR UPDATE`, check, WRITE, "COMMIT"].join("\n")),
    );
    expect(await rewritten("d.json", json([READ, check, WRITE]), LOCKED)).toBe(
      json(["BEGIN", `${READ} FOR UPDATE`, check, WRITE, "COMMIT"]),
    );
  });

  it("makes room for an option beside bare steps", async () => {
    const before = lines("operations:", "  take: |", `    ${WRITE}`);
    expect(await rewritten("d.yaml", before, newSteps("take", WRITE, { clientRetries: true }))).toBe(
      lines("operations:", "  take:", "    client_retries: true", "    steps: |", `      ${WRITE}`),
    );
  });

  it("leaves a block on one line alone while it does not change", async () => {
    const fence = (...steps) => lines("# take", "> ```steps", ...steps.map((step) => `> ${step}`), "> ```");
    const edit = newSteps("take", lines(READ, "if n = 0:", "  reject", WRITE, "require rows = 1"));
    expect(await rewritten("d.md", fence(READ, "if n = 0: reject", WRITE), edit)).toBe(
      fence(READ, "if n = 0: reject", WRITE, "require rows = 1"),
    );
  });

  it.each(["first", "second"])("changes only the %s of two operations that share an anchor", async (name) => {
    const before = lines("operations:", "  first: &same |", `    ${WRITE}`, "  second: *same");
    const after = await rewritten("d.yaml", before, newSteps(name, lines(WRITE, "require rows = 1")));
    const check = (own) => (own === name ? ["    require rows = 1"] : []);
    expect(after).toBe(
      lines(
        "operations:",
        "  first: &same |",
        `    ${WRITE}`,
        ...check("first"),
        "  second: |",
        `    ${WRITE}`,
        ...check("second"),
      ),
    );
  });
});

describe("writing down a reading of prose", () => {
  const prose = ["1. Load the coupon by id.", "2. Decrement `remaining` by 1 and save the coupon.", "3. Return 200."];
  const exact = ["SELECT remaining FROM coupons WHERE id = :id", "UPDATE coupons SET remaining = 0 WHERE id = :id"];

  const change = newSteps("POST /coupons/:id/use", lines("pass", ...exact, "return"));

  it("writes a change that does not confirm it as a note, once", async () => {
    const after = await rewritten("d.md", lines("## POST /coupons/:id/use", "", ...prose), change);
    expect(after).toMatch(/To do: reword[\s\S]*SET remaining = 0/);
    expect(await rewritten("d.md", after, change)).toBe(after);
    expect((await designFilesOf("d.md", after)).design).toMatchObject({
      operations: [{ confidence: "suspected" }],
      unread: [],
    });
  });

  it("stores either answer to what it leaves open, and stays a guess", async () => {
    const start = await designFilesOf(
      "d.md",
      lines("## POST /coupons/:id/use", "", ...prose.with(2, "3. Insert a redemption.")),
    );
    for (const key of ["A", "B"]) {
      const question = "unstated:post_coupons_id_use_one_transaction";
      const { unstated, operations } = (await rewrite(start, { kind: "answer", question, key })).design;
      expect([unstated, operations[0].confidence]).toEqual([undefined, "suspected"]);
      expect(operations[0].steps[0].kind).toBe(key === "A" ? "begin" : "sql");
    }
  });

  it("puts a fence below the prose, which stays, and leaves out steps that do nothing", async () => {
    const document = (...fence) => lines("## POST /coupons/:id/use", "", ...prose, ...fence, "", "## Notes");
    const edit = (design) => ({ operations: [{ ...change(design).operations[0], confidence: "confirmed" }] });
    const after = await rewritten("d.md", document(), edit);
    expect(after).toBe(document("", "```steps", ...exact, "```"));
    expect((await designFilesOf("d.md", after)).design.operations).toMatchObject([{ confidence: "confirmed" }]);
  });
});
