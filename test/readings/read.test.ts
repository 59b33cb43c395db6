import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { linesOfCheck } from "../../src/translate/check.js";
import { unreachedIn } from "../../src/translate/unreached.js";
import { EXECUTABLE, folderWith } from "../logic-audit.js";
import { longTest, sampledEach } from "../tiers.js";
import { mockProvider } from "./mock-provider.js";
import { DOCUMENT, designOf, pin, READING, SPEND } from "./samples.js";

/** With none of this machine's variables, so that no real key or address can be used. */
const cli = (cwd, args, env = {}) =>
  new Promise((done) =>
    execFile(process.execPath, [EXECUTABLE, ...args], { cwd, env }, (error, stdout, stderr) =>
      done({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );
const fenced = (yaml) => `Here it is:\n\n\`\`\`yaml\n${yaml}\`\`\`\n`;
const stored = (cwd) => readFileSync(join(cwd, "design.reading.yaml"), "utf8");

async function readWith(api, answer, files = { "design.md": DOCUMENT }) {
  const { calls, env } = await mockProvider(api, answer);
  const cwd = folderWith(files);
  return { calls, cwd, ...(await cli(cwd, ["read", "design.md", "--model", `${api}/some/model`], env)) };
}

describe.each(["anthropic", "openai"])("read --model %s", (api) => {
  test("sends the numbered document with no tools, sends back the check, and pins the reading", async () => {
    const replies = [READING.replace("-- L9", "-- L90"), `${READING}confirmed: {operations.Renting: yes}\n`];
    const { status, calls, cwd } = await readWith(api, (count) => ({ text: fenced(replies[count - 1]) }));
    expect([status, stored(cwd)]).toEqual([0, pin()]);
    expect(calls[0]).toMatchObject({
      url: api === "openai" ? "/v1/chat/completions" : "/v1/messages",
      body: { model: "some/model" },
    });
    expect(JSON.stringify(calls[0].headers)).toContain("dummy-key");
    expect(calls[0].body.tools).toBeUndefined();
    expect(calls[0].texts[0]).toContain("\n8| If it has none, we answer 409.\n");
    expect(calls[1].texts[2]).toContain("no line 90 in design.md");
  });

  longTest("waits as a rate limit says, and tries a broken stream again", async () => {
    const answers = [
      { status: 429, message: "slow down", headers: { "retry-after": "1" } },
      { text: "oper", end: "dropped" },
      { text: READING },
    ];
    const { status, calls } = await readWith(api, (count) => answers[count - 1]);
    expect([status, calls.length]).toEqual([0, 3]);
    expect(calls[1].at - calls[0].at).toBeGreaterThan(900);
  });

  sampledEach(
    test,
    [
      [{ text: READING, end: "cut" }, /cut off/],
      [{ text: "", end: "refused" }, /refused/],
      [{ status: 401, message: "Incorrect key dummy-key" }, /401: Incorrect key \*\*\*/],
    ],
    3,
  )("leaves the old reading after %j", async (answer, message) => {
    const files = { "design.md": DOCUMENT.replace("409", "410"), "design.reading.yaml": pin() };
    const { status, stderr, cwd, calls } = await readWith(api, () => answer, files);
    expect([status, stored(cwd), calls.length]).toEqual([2, pin(), 1]);
    expect(stderr).toMatch(message);
  });
});

describe("read", () => {
  longTest("sends only the section that changed", async () => {
    const document = `\n${DOCUMENT.replace("locker back", "locker back, twice")}`;
    const patch =
      "operations:\n  Returning:\n    lines: 14\n    steps: UPDATE sites SET free = free + 2 WHERE id = :id\n";
    const { calls, cwd } = await readWith("openai", () => ({ text: patch }), {
      "design.md": document,
      "design.reading.yaml": pin(),
    });
    expect(calls[0].texts[0]).toContain("14| A return puts the locker back, twice.");
    expect(calls[0].texts[0]).not.toContain("answer 409");
    const { unread, operations } = await designOf(document, stored(cwd));
    expect([unread, operations.map(({ span }) => span.line)]).toEqual([[], [6, 14]]);
  });

  sampledEach(
    test,
    [
      ["an error", { status: 400, message: "This model's maximum context length is 8192 tokens." }],
      ["a prompt that was cut silently", { text: "skipped: []", tokens: 1000 }],
    ],
    2,
  )("sends a long document in parts after %s", async (_, tooLong) => {
    const document = ["A", "B", "C", "D"].map((name) => `## ${name}\n\n${"Words.\n".repeat(17)}\n`).join("");
    const answer = (_, [prompt]) => {
      const lines = [...prompt.matchAll(/^(\d+)\|/gm)].map(([, line]) => line);
      return lines.length > 40 ? tooLong : { text: `skipped: [{lines: ${lines[0]}-${lines.at(-1)}, why: words}]` };
    };
    const { status, cwd, calls } = await readWith("openai", answer, { "design.md": document });
    expect([status, calls.length, (await designOf(document, stored(cwd))).unread]).toEqual([0, 3, []]);
  });

  longTest("does not wait for a spent quota, and follows no redirect", async () => {
    const elsewhere = await mockProvider("openai", () => ({ text: READING }));
    const quota = await readWith("openai", () => ({ status: 429, message: "insufficient_quota" }));
    const moved = await readWith("openai", () => ({ status: 307, headers: { location: elsewhere.address } }));
    expect([quota.status, quota.calls.length, moved.status, elsewhere.calls]).toEqual([2, 1, 2, []]);
  });

  longTest("starts nothing for a key alone, and takes the model from the environment", async () => {
    const { calls, env } = await mockProvider("openai", () => ({ text: READING }));
    const cwd = folderWith({ "design.md": DOCUMENT });
    expect([(await cli(cwd, ["read", "design.md"], env)).status, calls]).toEqual([2, []]);
    const named = {
      OLLAMA_HOST: env.OPENAI_BASE_URL.slice("http://".length, -"/v1".length),
      LOGIC_AUDIT_MODEL: "ollama/m",
    };
    await cli(cwd, ["design.md"], named);
    expect(calls).toEqual([]);
    expect([(await cli(cwd, ["read", "design.md"], named)).status, calls.length]).toEqual([0, 1]);
  });

  test("sends no file that only the reading names", async () => {
    const files = {
      "design.md": DOCUMENT,
      "notes.txt": "private",
      "design.reading.yaml": `reads: [design.md, notes.txt]\n${READING}`,
    };
    const { status, calls } = await readWith("openai", () => ({ text: READING }), files);
    expect([status, calls]).toEqual([2, []]);
  });

  test("--command gives up after four useless replies", async () => {
    const cwd = folderWith({ "design.md": DOCUMENT });
    const { status } = await cli(cwd, ["read", "design.md", "--command", "echo x >> calls; echo I cannot."]);
    expect([status, readFileSync(join(cwd, "calls"), "utf8"), existsSync(join(cwd, "design.reading.yaml"))]).toEqual([
      2,
      "x\n".repeat(4),
      false,
    ]);
  });

  test("--check names a step that no run reaches with its guard, and no finding", async () => {
    const dead = READING.replace("require free > 0", "require free > 0 AND free < 0");
    const { stdout } = await cli(folderWith({ "design.md": DOCUMENT, "design.reading.yaml": dead }), [
      "read",
      "design.md",
      "--check",
    ]);
    expect(stdout).toMatch(/^design.reading.yaml:10: note: No run of Renting .*`require free > 0 AND free < 0`/);
  });

  test("--check notes no step that some answer to what is unstated reaches", async () => {
    const open = "unstated:\n  checked: {ask: Is it checked?, lines: 1}\n";
    const guarded = (test) =>
      open +
      READING.replace(/( +)require free > 0.*/, `$1let seen = 0\n$1if checked:\n$1  let seen = 1\n$1require ${test}`);
    const notes = async (test) =>
      (
        await cli(folderWith({ "design.md": DOCUMENT, "design.reading.yaml": guarded(test) }), [
          "read",
          "design.md",
          "--check",
        ])
      ).stdout;
    expect(await notes("seen = 1")).not.toContain("No run");
    expect(await notes("seen = 2")).toMatch(/None gets past `require seen = 2` on line \d+\./);
  });

  test("--check ends with its verdict on a line of its own, and calls nothing with notes clean", async () => {
    const lastLine = async (reading, flag = "--check") => {
      const cwd = folderWith({ "design.md": DOCUMENT, "design.reading.yaml": reading });
      return (await cli(cwd, ["read", "design.md", flag])).stdout.trimEnd().split("\n").at(-1);
    };
    const dead = READING.replace("require free > 0", "require free > 0 AND free < 0");
    expect(await lastLine(READING)).toBe("design.reading.yaml is clean.");
    expect(await lastLine(dead)).toMatch(/^design.reading.yaml has no errors and \d notes?\. .* do not stop --pin/);
    expect(await lastLine(dead, "--pin")).toMatch(/^Pinned /);
  });

  test("the check says so when its search for unreached steps runs out of time", async () => {
    const design = await designOf(DOCUMENT, READING.replace("require free > 0", "require free > 0 AND free < 0"));
    expect(unreachedIn([design], { timeout: -1 })).toBeUndefined();
    expect(linesOfCheck({ problems: [], uncited: [], notes: [], gaveUp: true }).join()).toContain("gave up after 20 s");
  });

  test.each([
    ["There is one part:\n\n### Part\n\nWords.\n", 0],
    ["Each is locked. There is one part:\n\n### Part\n\nWords.\n", 1],
    ["Each part is locked.\n\n### Part\n\nWords.\n", 1],
    ["There is one part:\n\n## Next\n\nWords.\n", 1],
  ])("only a lead-in to subsections needs no citation: %j", async (text, uncited) => {
    const { reading } = await designOf(`## Parts\n\n${text}`, "skipped: [{lines: 5-7, why: words}]\n");
    expect(reading.uncovered).toHaveLength(uncited);
  });

  test("--check refuses an accepted entry for a rule that does not exist", async () => {
    const reading = `${READING}accepted:\n  - {rule: unbounded-growth, subject: bikes, reason: meant, lines: 1}\n`;
    const cwd = folderWith({ "design.md": DOCUMENT, "design.reading.yaml": reading });
    const { stdout, status } = await cli(cwd, ["read", "design.md", "--check"]);
    expect([status, stdout]).toEqual([1, expect.stringMatching(/no rule `unbounded-growth`.*unbounded-state/s)]);
  });

  test("--check fails on a stale part until it is pinned again", async () => {
    const cwd = folderWith({ "design.md": DOCUMENT.replace("409", "410"), "design.reading.yaml": pin() });
    const statuses = [];
    for (const flag of ["--check", "--pin", "--check"])
      statuses.push((await cli(cwd, ["read", "design.md", flag])).status);
    expect(statuses).toEqual([1, 0, 0]);
  });
});

test("a folder's audit takes a document and its reading for one design, and finds a reading of code", async () => {
  const code = "reads: [api.go]\noperations:\n  add: {lines: 1, steps: INSERT INTO pots (n) VALUES (1)}\n";
  const cwd = folderWith({
    "design.md": DOCUMENT,
    "design.reading.yaml": pin(),
    "api.go": "func add()",
    "api.reading.yaml": code,
  });
  await cli(cwd, ["init", "skill"]);
  const { status, stdout } = await cli(cwd, [".", "--format", "json"]);
  expect([status, JSON.parse(stdout).designs.map(({ file }) => file)]).toEqual([0, ["api.go", "design.md"]]);
});

longTest("the example's reading is pinned, and is used with no key", async () => {
  const { status, stdout } = await cli(".", ["examples/prose/workshops.md", "--format", "json"]);
  const [{ unread, questions }] = JSON.parse(stdout).designs;
  expect([status, unread, questions[0].id]).toEqual([0, [], "unstated:place_locked"]);
  const [document, reading] = ["md", "reading.yaml"].map((end) =>
    readFileSync(`examples/prose/workshops.${end}`, "utf8"),
  );
  expect(pin(reading, document)).toBe(reading);
});

test("the brief's own example is a valid reading", async () => {
  const [, example] = /```yaml\n([\s\S]*?)```/.exec(readFileSync("templates/brief.md", "utf8"));
  const { unstated, warnings } = await designOf("Words.\n".repeat(50), example);
  expect([unstated.silences.length, warnings]).toEqual([3, []]);
});

sampledEach(
  test,
  [
    ["the newest revision", { versionNegotiation: { mode: "auto" } }],
    ["an older revision", {}],
  ],
  2,
)("mcp reads, audits and resolves inside the repository, in %s", async (_, options) => {
  const cwd = folderWith({ "repo/.git/HEAD": "", "repo/design.md": DOCUMENT, "outside.md": DOCUMENT });
  const client = new Client({ name: "test", version: "1" }, options);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [EXECUTABLE, "mcp"], cwd: join(cwd, "repo") }),
  );
  onTestFinished(() => client.close());
  const call = (name, input) => client.callTool({ name, arguments: input });
  const [file, files] = ["design.md", ["design.md"]];
  expect((await call("reading_brief", { files })).content[0].text).toContain("7| We look");
  expect(await call("submit_reading", { files, reading: "operations: {}" })).toMatchObject({ isError: true });
  expect(await call("submit_reading", { files, reading: READING })).toMatchObject({ isError: false });
  expect((await call("audit", { files })).structuredContent.designs[0].findings[0].id).toBe(SPEND);
  expect(await call("audit", { files: ["../outside.md"] })).toMatchObject({ isError: true });
  expect(await call("resolve", { file, answers: { "reading:renting": "A" }, write: true })).toMatchObject({
    isError: true,
  });
  await call("resolve", { file, fixes: [SPEND], write: true });
  expect(readFileSync(join(cwd, "repo/design.md"), "utf8")).toContain("**Decided:**");
});
