import { execFile, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { mockGitHub } from "../integrations/github/mock.js";
import { EXECUTABLE, folderWith } from "../logic-audit.js";
import { onPath } from "../on-path.js";
import { longTest } from "../tiers.js";
import { cloneOf, divergedRepository, FLAWED, flawedIn, git, repositoryWith, SOUND } from "./designs.js";

const changed = (filename, status = "modified") => ({ filename, status });

/** Runs a program as a step of a workflow would. Not synchronously, since the mock answers from this process. */
function step(mock, cwd, [program, ...args], variables = {}) {
  const runner = folderWith({ "event.json": JSON.stringify({ pull_request: mock.pull }), "summary.md": "" });
  const env = {
    PATH: process.env.PATH,
    GITHUB_TOKEN: "test-token",
    GITHUB_API_URL: mock.url,
    GITHUB_REPOSITORY: "acme/shop",
    GITHUB_EVENT_PATH: join(runner, "event.json"),
    GITHUB_STEP_SUMMARY: join(runner, "summary.md"),
    ...variables,
  };
  return new Promise((done) => {
    execFile(program, args, { cwd, env }, (error, stdout, stderr) => {
      done({ status: error?.code ?? 0, stdout, stderr, summary: readFileSync(join(runner, "summary.md"), "utf8") });
    });
  });
}

const comment = (mock, cwd, args = [], variables = {}) =>
  step(mock, cwd, [process.execPath, EXECUTABLE, "comment", ...args], variables);

describe("comment", () => {
  it("tells new, open and fixed findings, and keeps the one comment when the last is gone", async () => {
    const mock = await mockGitHub({
      files: [
        { ...changed("docs/my design.yaml", "renamed"), previous_filename: "old design.yaml" },
        changed("package.json"),
        changed("gone.md", "removed"),
      ],
      base: { "old design.yaml": flawedIn("notes", "tags") },
    });
    const cwd = folderWith({
      "docs/my design.yaml": flawedIn("notes", "pins"),
      "package.json": "{}",
      "other.yaml": FLAWED,
    });
    expect(await comment(mock, cwd)).toMatchObject({ status: 1 });
    const [{ body }] = mock.comments;
    expect(body).toMatch(
      /### New \(1\)\n\n.*pins[\s\S]*### Still open \(1\)\n\n.*notes[\s\S]*### Fixed \(1\)\n\n.*tags/,
    );
    expect(body).toContain(`(https://github.com/acme/shop/blob/${mock.pull.head.sha}/docs/my%20design.yaml#L12)`);
    expect(body).not.toContain("other.yaml");

    writeFileSync(join(cwd, "docs/my design.yaml"), SOUND);
    expect(await comment(mock, cwd)).toMatchObject({ status: 0 });
    expect(mock.comments.map((each) => each.body)).toEqual([
      expect.stringMatching(/logic-audit: pass[\s\S]*Fixed \(2\)/),
    ]);
  });

  longTest("reads the base from the clone, and audits a design whose part changed", async () => {
    const cwd = repositoryWith({
      "d.yaml": `include: [schema.sql]\n${FLAWED}`,
      "schema.sql": "CREATE TABLE teams (id int);",
    });
    const pull = {
      number: 7,
      base: { ref: "main", sha: git(cwd, "rev-parse", "main") },
      head: { sha: "c".repeat(40) },
    };
    const mock = await mockGitHub({ pull, files: [changed("schema.sql")] });
    expect(await comment(mock, cwd, ["--new-only"])).toMatchObject({ status: 0 });
    expect(mock.comments[0].body).toContain("### Still open (1)");
    expect(mock.calls.join()).not.toContain("contents");
  });

  longTest("compares with the merge base, or with the base that GitHub merged the checkout into", async () => {
    const cwd = divergedRepository();
    const [base, head] = ["main", "topic"].map((ref) => ({ ref, sha: git(cwd, "rev-parse", ref) }));
    const mock = await mockGitHub({
      pull: { number: 7, base, head },
      files: [changed("d.yaml")],
      base: { "d.yaml": FLAWED },
    });
    for (const clone of [cwd, cloneOf(cwd, "--depth=1", "--no-single-branch")]) {
      expect(await comment(mock, clone, ["--new-only"])).toMatchObject({ status: 0 });
    }
    git(cwd, "checkout", "-q", "--detach", "main");
    git(cwd, "merge", "-q", "-m", "Merge", "topic");
    writeFileSync(join(cwd, "d.yaml"), FLAWED);
    expect(await comment(mock, cwd, ["--new-only"])).toMatchObject({ status: 1 });
  });

  longTest("still posts where the base cannot be read, or a design is broken", async () => {
    const mock = await mockGitHub({ files: [changed("d.yaml"), changed("bad.yaml", "added")] });
    const { status } = await comment(mock, folderWith({ "d.yaml": FLAWED, "bad.yaml": `${SOUND}operatons: {}\n` }));
    expect(status).toBe(2);
    expect(mock.comments[0].body).toMatch(
      /d.yaml could not be read[\s\S]*Not audited[\s\S]*bad.yaml:5[\s\S]*### Findings \(1\)/,
    );
  });

  it("writes the step summary with a read-only token", async () => {
    const mock = await mockGitHub({ readOnly: true, files: [changed("d.yaml", "added")] });
    const { status, summary } = await comment(mock, folderWith({ "d.yaml": SOUND }));
    expect([status, summary, mock.comments]).toEqual([0, expect.stringContaining("logic-audit: pass"), []]);
  });

  longTest("posts nothing where no design changed, or on a dry run", async () => {
    const mock = await mockGitHub({ files: [changed("main.go")] });
    const cwd = folderWith({ "d.yaml": FLAWED });
    expect(await comment(mock, cwd)).toMatchObject({ status: 0 });
    const elsewhere = { GITHUB_EVENT_PATH: "", GITHUB_REPOSITORY: "" };
    const { stdout } = await comment(mock, cwd, ["d.yaml", "--dry-run", "--repo", "acme/shop", "--pr", "7"], elsewhere);
    expect(stdout).toContain("logic-audit: unsafe");
    expect(mock.calls.filter((call) => !call.startsWith("GET"))).toEqual([]);
  });

  it.each([
    [{ GITHUB_TOKEN: "" }, "GITHUB_TOKEN is not set"],
    [{ GITHUB_TOKEN: "expired" }, "GitHub answered 401: Bad credentials"],
    [{ GITHUB_EVENT_PATH: "" }, "No pull request is named"],
  ])("with %o says: %s", async (variables, message) => {
    const { status, stderr } = await comment(await mockGitHub(), folderWith(), [], variables);
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});

describe("ready-made CI", () => {
  const script = parse(readFileSync("action.yml", "utf8")).runs.steps.at(-1).run;
  const runAction = (mock, variables) =>
    step(mock, folderWith({ "a b.yaml": FLAWED }), ["bash", "-eo", "pipefail", "-c", script], {
      GITHUB_ACTION_PATH: resolve("."),
      ...variables,
    });

  it("the action comments on a pull request", async () => {
    const mock = await mockGitHub();
    expect(await runAction(mock, { PULL_REQUEST: "7", FILES: "a b.yaml\n", FAIL_ON: "never" })).toMatchObject({
      status: 0,
    });
    expect(mock.comments[0].body).toContain("set-null-conflict");
  });

  it("the action annotates on any other event", async () => {
    expect(await runAction(await mockGitHub(), {})).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("::error file=a b.yaml,line=8,"),
    });
  });

  it.skipIf(!onPath("actionlint"))("the workflow, using this action, passes actionlint", () => {
    const workflow = readFileSync("templates/github-workflow.yml", "utf8").replace(/OWNER\/\S+/g, "./");
    const cwd = repositoryWith({
      ".github/workflows/audit.yml": workflow,
      "action.yml": readFileSync("action.yml", "utf8"),
    });
    expect(spawnSync("actionlint", { cwd, encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" });
  });
});
