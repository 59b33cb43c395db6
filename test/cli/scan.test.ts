import { execFile, spawn } from "node:child_process";
import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import Ajv from "ajv";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { mockGitHub } from "../integrations/github/mock.js";
import { EXECUTABLE, folderWith, logicAudit } from "../logic-audit.js";
import { longTest, sampledEach } from "../tiers.js";
import { git, repositoryWith } from "./designs.js";

const leak = (name, note = "") =>
  `export const ${name} = new Map();${note}\napp.get("/", (req, res) => { ${name}.set(req.ip, 1); });\n`;
const SWEEP = 'import { hits } from "./hits.js";\nsetInterval(() => hits.clear(), 1000);\n';
const scan = (cwd, ...args) => logicAudit(["scan", ...args], { cwd });
const jsonOf = (cwd, ...args) => JSON.parse(scan(cwd, "--format", "json", ...args).stdout);

describe("scan", () => {
  const cwd = folderWith({
    "src/hits.js": leak("hits", " // <script>alert(1)</script> \x1b[2J"),
    "src/hits.test.js": leak("tested"),
    "src/out/built.js": leak("built"),
    "src/Main.java": "",
    ".gitignore": "out/\n",
  });

  it("tells a finding with its lines of code, and fails", () => {
    const { status, stdout } = scan(cwd);
    expect(status).toBe(1);
    expect(stdout).toMatch(/gains a key for each req\.ip +src\/hits\.js:2\n +app\.get/);
    expect(stdout.replace(/\s+/g, " ")).toContain("No reader for: 1 Java file.");
    expect(stdout).not.toContain("\x1b");
    expect(scan(cwd, "--fail-on", "critical").status).toBe(0);
  });

  it("gives the map and the evidence as JSON", () => {
    expect(jsonOf(cwd)).toMatchObject({
      version: 1,
      errors: [],
      scans: [
        {
          root: ".",
          verdict: "unsafe",
          lines: 2,
          leftOut: 1,
          state: [{ name: "hits", file: "src/hits.js", line: 1, place: "memory", lifetime: "process", bound: "none" }],
          findings: [{ id: "unbounded-state:hits", evidence: [{ line: 1 }, { file: "src/hits.js", line: 2 }] }],
          unread: [],
        },
      ],
    });
  });

  it("follows its schema, which names every field", () => {
    const closed = JSON.parse(readFileSync("schemas/scan.schema.json", "utf8"), (_, value) =>
      value?.properties && value.required ? { ...value, additionalProperties: false } : value,
    );
    const folder = repositoryWith({
      "hits.js": `${leak("hits")}export const stats = () => hits.size;\ndb.query("INSERT INTO t (a) VALUES (1)");`,
      "gc.js": SWEEP,
      "kept.js": leak("kept", " // logic-audit: accept unbounded-state because it is small"),
      "old.js": `${leak("old")}// logic-audit: accept phantom-state because of nothing`,
      "a.py": "def (:",
      "Main.java": "",
    });
    const [validate, output] = [new Ajv().compile(closed), jsonOf(folder, "--baseline", "HEAD", ".", "nowhere")];
    validate(output);
    expect(validate.errors).toBeNull();
    const { findings, accepted, warnings, unread } = output.scans[0];
    expect([findings, accepted, warnings, unread, output.errors].map(({ length }) => length)).toEqual([1, 1, 1, 1, 1]);
  });

  longTest("has its findings opened by explain", () => {
    const explain = (...args) => logicAudit(["explain", ...args], { cwd });
    for (const where of [[], ["src"], ["src/hits.js"]]) {
      expect(explain("unbounded-state:hits", ...where)).toMatchObject({
        status: 0,
        stdout: expect.stringContaining("gains a key for each req.ip"),
      });
    }
    expect(explain("unbounded-state:hots", "src").stderr).toContain("unbounded-state:hits");
  });

  sampledEach(
    it,
    [
      ["markdown", /src\/hits\.js:2, gains a key for each req\.ip: `app\.get/],
      ["html", /<pre><code>export const hits = new Map\(\); \/\/ &#60;script/],
      ["sarif", /"relatedLocations"[\s\S]*"startLine": 2/],
      ["github", /^::error file=src\/hits\.js,line=1,.*%0Asrc\/hits\.js:2: gains[\s\S]*\(1 scan, 1 high\)/],
    ],
    4,
  )("shows the evidence as %s", (format, pattern) => {
    expect(scan(cwd, "--format", format).stdout).toMatch(pattern);
  });

  longTest("writes a report and a log, and never over the code", () => {
    const folder = folderWith({ "hits.js": leak("hits") });
    for (const _ of [1, 2]) expect(scan(folder, "--output", "report.json", "--log", "log.jsonl").status).toBe(1);
    expect(JSON.parse(readFileSync(join(folder, "report.json"), "utf8")).scans).toHaveLength(1);
    expect(readFileSync(join(folder, "log.jsonl"), "utf8")).toMatch(/"new findings".*\n.*"no new findings"/);
    expect(scan(folder, "--output", "hits.js").status).toBe(2);
    expect(readFileSync(join(folder, "hits.js"), "utf8")).toBe(leak("hits"));
  });

  longTest("reads several folders as one program, and a test that is named", () => {
    const folder = folderWith({
      "a/hits.js": leak("hits"),
      "b/gc.js": SWEEP.replace("./", "../a/"),
      "c.test.js": leak("c"),
    });
    expect(jsonOf(folder, "a", "b", "a").scans.map(({ files, findings }) => [files, findings.length])).toEqual([
      [1, 0],
      [1, 0],
      [0, 0],
    ]);
    expect(jsonOf(folder, "c.test.js").scans).toMatchObject([{ root: "c.test.js", verdict: "unsafe" }]);
    expect(jsonOf(folder, "*/*.js").scans).toMatchObject([{ files: 2, verdict: "pass" }]);
  });

  it("follows no link out of the repository", () => {
    const folder = repositoryWith({ "a.py": "" });
    symlinkSync(join(cwd, "src"), join(folder, "linked"));
    expect(jsonOf(folder).scans).toMatchObject([{ files: 1, findings: [] }]);
  });

  it("lists a link that leads nowhere as not read", () => {
    const folder = repositoryWith({ "a.py": "" });
    symlinkSync("gone.py", join(folder, "b.py"));
    symlinkSync("gone.txt", join(folder, "notes.txt"));
    expect(jsonOf(folder).scans).toMatchObject([{ files: 1, verdict: "incomplete", unread: [{ file: "b.py" }] }]);
  });

  it("says what is wrong with an operand", () => {
    expect(scan(cwd, "nowhere")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no such file or folder"),
    });
    expect(scan(cwd, ".gitignore")).toMatchObject({ status: 2, stderr: expect.stringContaining("is not Go, Python") });
  });

  it("fails on a broken file only under --strict, and with 3 when time runs out", () => {
    const folder = folderWith({ "a.py": "def (:", "b.py": "" });
    expect([[], ["--strict"], ["--timeout", "0.000001"]].map((flags) => scan(folder, ...flags).status)).toEqual([
      0, 1, 3,
    ]);
  });

  longTest("compares with a commit: a moved finding is known, and one that a deleted file lets loose is new", () => {
    const folder = repositoryWith({ "old.js": leak("old"), "hits.js": leak("hits"), "gc.js": SWEEP });
    git(folder, "mv", "old.js", "moved.js");
    expect(scan(folder, "--baseline", "HEAD").status).toBe(0);
    rmSync(join(folder, "gc.js"));
    const { findings } = jsonOf(folder, "--baseline", "main").scans[0];
    expect(findings.map(({ subject, baseline }) => `${subject} ${baseline}`)).toEqual(["hits new", "old known"]);
  });

  it("scans again when a file changes", async () => {
    const folder = folderWith({ "hits.js": leak("hits") });
    const child = spawn(process.execPath, [EXECUTABLE, "scan", "--watch"], { cwd: folder });
    child.stderr.once("data", () => writeFileSync(join(folder, "gc.js"), SWEEP));
    let output = "";
    for await (const chunk of child.stdout) {
      output += chunk;
      if (output.includes("Verdict: pass")) break;
    }
    child.kill();
    expect(output).toMatch(/Verdict: unsafe[\s\S]*Verdict: pass/);
  });
});

describe("for agents", () => {
  const cwd = repositoryWith({ "hits.js": leak("hits"), "other.js": leak("other"), "notes.md": "# Notes\n\nWords.\n" });

  it("read starts a reader off with the files' part of the map", () => {
    const { stdout } = logicAudit(["read", "hits.js", "--prompt"], { cwd });
    expect(stdout).toMatch(/# The state in the code[\s\S]*name: hits[\s\S]*bound: none[\s\S]*hits\.js:2/);
    expect(stdout).not.toContain("other.js");
    expect(logicAudit(["read", "notes.md", "--prompt"], { cwd }).stdout).not.toContain("# The state in the code");
  });

  it("the MCP server scans, and says to trace what is suspected", async () => {
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [EXECUTABLE, "mcp"], cwd }));
    try {
      const { tools } = await client.listTools();
      expect(tools.find(({ name }) => name === "scan").description).toContain("Trace each suspected finding");
      const { structuredContent } = await client.callTool({ name: "scan", arguments: { format: "json" } });
      expect(structuredContent.scans[0].findings).toHaveLength(2);
      expect((await client.callTool({ name: "scan", arguments: { files: [".."] } })).isError).toBe(true);
    } finally {
      await client.close();
    }
  });
});

it("under pre-commit, passes over a file that is not part of the commit", () => {
  const cwd = repositoryWith({ "src/main.js": "export const one = 1;\n" });
  writeFileSync(join(cwd, "src/scratch.js"), leak("hits"));
  const hook = () => logicAudit(["scan", "--baseline", "HEAD"], { cwd, env: { PRE_COMMIT: "1" } }).status;
  expect(hook()).toBe(0);
  git(cwd, "add", "-A");
  expect(hook()).toBe(1);
});

describe("the action's `scan`", () => {
  const script = parse(readFileSync("action.yml", "utf8")).runs.steps.at(-1).run;
  const act = (mock, cwd, variables) => {
    const runner = folderWith({ "event.json": JSON.stringify({ pull_request: mock.pull }) });
    const env = {
      PATH: process.env.PATH,
      GITHUB_TOKEN: "test-token",
      GITHUB_API_URL: mock.url,
      GITHUB_REPOSITORY: "acme/shop",
      GITHUB_EVENT_PATH: join(runner, "event.json"),
      GITHUB_ACTION_PATH: resolve("."),
      SCAN: "my code\n",
      ...variables,
    };
    return new Promise((done) => {
      execFile("bash", ["-eo", "pipefail", "-c", script], { cwd, env }, (error, stdout) =>
        done({ status: error?.code ?? 0, stdout }),
      );
    });
  };
  const cwd = folderWith({ "my code/old.js": leak("old"), "my code/hits.js": leak("hits") });
  const pullFrom = (before) =>
    mockGitHub({ files: [{ filename: "my code/hits.js", status: "modified" }], base: { "my code/hits.js": before } });

  longTest("puts only new findings in the comment, with links to their evidence", async () => {
    const mock = await pullFrom("");
    expect((await act(mock, cwd, { PULL_REQUEST: "7" })).status).toBe(1);
    expect(mock.comments[0].body).toMatch(/### New \(1\)[\s\S]*my%20code\/hits\.js#L2\), gains a key/);
    expect(mock.comments[0].body).not.toContain("unbounded-state:old");
  });

  longTest("posts nothing where nothing is new", async () => {
    const mock = await pullFrom(leak("hits"));
    expect((await act(mock, cwd, { PULL_REQUEST: "7" })).status).toBe(0);
    expect(mock.comments).toEqual([]);
  });

  longTest("annotates on any other event", async () => {
    expect(await act(await mockGitHub(), cwd, {})).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("::error file=my code/old.js"),
    });
  });
});
