import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { EXECUTABLE, folderWith, logicAudit } from "../logic-audit.js";
import { longTest, sampledEach } from "../tiers.js";
import { FLAWED, flawedIn, git, repositoryWith, SOUND } from "./designs.js";

function audit(cwd, args, options = {}) {
  const { status, stdout, stderr } = logicAudit([...args, "--format", "json"], { cwd, ...options });
  const { designs = [], errors = [] } = stdout ? JSON.parse(stdout) : {};
  return { status, stderr, designs, errors, files: designs.map(({ file }) => file) };
}

describe("what is audited", () => {
  it("finds the designs of a folder, and passes over everything else", () => {
    const cwd = folderWith({
      "docs/a design.YAML": FLAWED,
      ".specs/b.yml": SOUND,
      "README.md": "# Hello\n\nNothing here.\n",
      "package.json": '{"name": "x"}',
      "broken.yaml": "a: [",
      "node_modules/x/design.yaml": FLAWED,
      ".gitignore": "out/\n*.tmp.yaml\n",
      "out/design.yaml": FLAWED,
      "docs/.gitignore": "!kept.tmp.yaml\n",
      "docs/kept.tmp.yaml": SOUND,
      "docs/lost.tmp.yaml": SOUND,
      ".logic-audit.yaml": "ignore: [old]\n",
      "old/design.yaml": FLAWED,
    });
    symlinkSync(cwd, join(cwd, "loop"));
    expect(audit(cwd, [])).toMatchObject({
      status: 1,
      files: [".specs/b.yml", "docs/a design.YAML", "docs/kept.tmp.yaml"],
    });
    expect(audit(cwd, ["out", "old/design.yaml", "./out"]).files).toEqual(["out/design.yaml", "old/design.yaml"]);
    expect(audit(cwd, ["**/*.yaml"]).files).toEqual(["docs/kept.tmp.yaml"]);
  });

  it("audits an included file through the design that includes it", () => {
    const cwd = folderWith({ "all.yaml": "logic_audit: 1\ninclude: [part.yaml]\n", "part.yaml": FLAWED });
    const { files, designs } = audit(cwd, ["."]);
    expect([files, designs[0].findings[0].file]).toEqual([["all.yaml"], "part.yaml"]);
  });

  longTest("does not pass over a design because of how it was saved, or its size", () => {
    const cwd = folderWith({
      "curly.json": "{“entities”: {“users”: {}}}",
      "large.yaml": `logic_audit: 1\n# ${"a".repeat(17_000_000)}`,
      "large.json": `{"entities": "${"a".repeat(17_000_000)}"}`,
    });
    const { files, errors } = audit(cwd, []);
    expect([files, errors.map(({ file }) => file)]).toEqual([["curly.json"], ["large.yaml"]]);
  });

  it("reads standard input", () => {
    expect(audit(folderWith(), ["-"], { input: FLAWED })).toMatchObject({ status: 1, files: ["<stdin>"] });
  });

  it("reports the good files beside the bad ones", () => {
    const cwd = folderWith({ "bad.yaml": `${SOUND}operatons: {}\n`, "good.yaml": FLAWED });
    const { status, files, errors, stderr } = audit(cwd, ["bad.yaml", "missing.md", "*.none", "good.yaml"]);
    expect([status, files]).toEqual([2, ["good.yaml"]]);
    expect(errors.map(({ file }) => file).sort()).toEqual(["*.none", "bad.yaml", "missing.md"]);
    expect(stderr).toMatch(/^bad.yaml:5: error: .*\n {2}5 \| operatons: \{\}\n {2}Did you mean `operations`\?/m);
  });
});

describe("a wrong call", () => {
  it.each([
    [["--format", "xml"], "Allowed choices"],
    [["--max-states", "0"], "whole number"],
    [["--timeout", "soon"], "number of seconds"],
    [["--strict", "comment"], "comes before the command"],
    [["--output", "none/report.txt"], "Cannot write none/report.txt: no such file or directory"],
    [["--output", "./d.yaml"], "is part of a design"],
    [["--log", "log.txt"], ".md or .jsonl"],
    [["--baseline", "main"], "git repository"],
    [["--watch", "-"], "standard input"],
  ])("%j says: %s", (args, message) => {
    const cwd = folderWith({ "d.yaml": FLAWED });
    const { status, stderr } = logicAudit([...args, "d.yaml"], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(readFileSync(join(cwd, "d.yaml"), "utf8")).toBe(FLAWED);
  });
});

describe("output", () => {
  it("takes the format from the output's extension", () => {
    const cwd = folderWith({ "d.yaml": FLAWED });
    expect(logicAudit(["d.yaml", "--output", "r.html"], { cwd })).toMatchObject({ status: 1, stdout: "" });
    expect(readFileSync(join(cwd, "r.html"), "utf8")).toMatch(/^<!doctype html>/);
  });

  it.each([
    [["d.yaml"], "Verdict"],
    [["export", "d.yaml", "--to", "yaml"], "entities:"],
    [["investigate", "e.yaml"], "Verdict"],
    [["init"], "## "],
  ])("of %j is printed with --output -", (args, expected) => {
    const cwd = folderWith({ "d.yaml": SOUND, "e.yaml": "design: d.yaml" });
    expect(logicAudit([...args, "--output", "-"], { cwd }).stdout).toContain(expected);
    expect(readdirSync(cwd)).toEqual(["d.yaml", "e.yaml"]);
  });

  it("has colour only where it is asked for", () => {
    const coloured = (env) => logicAudit(["-"], { input: FLAWED, env }).stdout.includes("\x1b[");
    expect(coloured({ NO_COLOR: "", FORCE_COLOR: "" })).toBe(false);
    expect(coloured({ NO_COLOR: "", FORCE_COLOR: "1" })).toBe(true);
    expect(coloured({ NO_COLOR: "1", FORCE_COLOR: "1" })).toBe(false);
  });

  it("ends quietly on a closed pipe, with its own status", async () => {
    const child = spawn(process.execPath, [EXECUTABLE, "d.yaml"], { cwd: folderWith({ "d.yaml": FLAWED }) });
    child.stdout.destroy();
    const [errors, [status]] = await Promise.all([child.stderr.toArray(), once(child, "close")]);
    expect([errors, status]).toEqual([[], 1]);
  });
});

describe("settings", () => {
  it("gives defaults, which a flag overrides", () => {
    const cwd = folderWith({
      ".logic-audit.yaml": "database: mysql\nfail-on: never\ninclude: [db/schema.sql]\n",
      "db/schema.sql": "CREATE TABLE teams (id int primary key);",
      "docs/d.yaml": FLAWED,
    });
    const { status, designs } = audit(join(cwd, "docs"), ["d.yaml"]);
    expect(status).toBe(0);
    expect(designs[0].summary.entities.map(({ name }) => name)).toContain("teams");
    expect(designs[0].assumptions.join()).not.toContain("PostgreSQL");
    expect(audit(cwd, ["docs", "--fail-on", "high"]).status).toBe(1);
  });

  longTest("hold for resolve too, so that it knows the audit's findings", () => {
    const cwd = folderWith({
      ".logic-audit.yaml": "include: shared.yaml\n",
      "shared.yaml": FLAWED,
      "d.yaml": "logic_audit: 1\n",
    });
    const [{ id }] = audit(cwd, ["d.yaml"]).designs[0].findings;
    logicAudit(["resolve", "d.yaml", "--fix", id, "--yes"], { cwd });
    expect(audit(cwd, ["d.yaml"]).designs[0].verdict).toBe("pass");
  });

  it("names every mistake, and includes nothing from outside", () => {
    const outer = folderWith({
      "outside.sql": "",
      "in/d.yaml": SOUND,
      "in/.logic-audit.yaml": "strct: true\nrequests: 1\ninclude: ../outside.sql\n",
    });
    const { status, stderr } = audit(join(outer, "in"), ["d.yaml"]);
    expect([status, stderr.match(/^\.logic-audit\.yaml:\d/gm).length]).toEqual([2, 3]);
    expect(stderr).toContain("Did you mean `strict`?");
  });

  it("may be saved as .yml, with other spellings and the backslashes of Windows", () => {
    const cwd = folderWith({
      ".logic-audit.yml": "failOn: never\nInclude: db\\a.yaml",
      "db/a.yaml": FLAWED,
      "d.md": "",
    });
    expect(audit(cwd, ["d.md"])).toMatchObject({ status: 0, designs: [{ verdict: "unsafe" }] });
  });

  it("that are wrong in one folder are told once, and hide no other report", () => {
    const cwd = folderWith({ "a/.logic-audit.yaml": "x: 1", "a/1.yaml": SOUND, "a/2.yaml": SOUND, "b/d.yaml": SOUND });
    expect(audit(cwd, [])).toMatchObject({ status: 2, files: ["b/d.yaml"], errors: [{ file: "a/.logic-audit.yaml" }] });
  });

  it("hold for the design that evidence names", () => {
    const cwd = folderWith({
      ".logic-audit.yaml": "include: shared.yaml",
      "shared.yaml": "resources: {seen: {in: cache}}",
      "docs/d.yaml": "operations: {a: clear seen}",
      "e.yaml": "design: docs\\d.yaml",
    });
    expect(logicAudit(["investigate", "e.yaml"], { cwd })).toMatchObject({ status: 0, stderr: "" });
  });

  it("does not make a design of every document that the shared schema is added to", () => {
    const cwd = folderWith({
      ".logic-audit.yaml": "include: schema.sql\n",
      "schema.sql": "CREATE TABLE teams (id int primary key);",
      "README.md": "# Hello\n",
      "d.yaml": SOUND,
    });
    expect(audit(cwd, []).files).toEqual(["d.yaml"]);
  });
});

describe("--baseline", () => {
  it("fails only on what is new, also after a rename and with the parts as they were", () => {
    const cwd = repositoryWith({
      "a/old.yaml": "logic_audit: 1\ninclude: [part.yaml]\n",
      "a/part.yaml": flawedIn("notes", "tags"),
    });
    git(cwd, "mv", "a/old.yaml", "a/new.yaml");
    expect(audit(cwd, ["--baseline", "main"]).status).toBe(0);

    writeFileSync(join(cwd, "a/part.yaml"), flawedIn("pins", "notes"));
    const { status, designs } = audit(join(cwd, "a"), ["--baseline", "main"]);
    expect(status).toBe(1);
    expect(designs[0].findings.map(({ subject, baseline }) => [subject, baseline])).toEqual([
      [expect.stringContaining("pins"), "new"],
      [expect.stringContaining("notes"), "known"],
    ]);
    expect(designs[0].baseline.fixed).toEqual([expect.stringContaining("tags")]);
  });

  longTest("counts all of a new design, and refuses an unknown ref", () => {
    const cwd = repositoryWith({});
    writeFileSync(join(cwd, "d.yaml"), FLAWED);
    expect(audit(cwd, ["--baseline", "main"]).status).toBe(1);
    expect(audit(cwd, ["--baseline", "nowhere"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no commit named nowhere"),
    });
  });
});

describe("--log", () => {
  sampledEach(
    it,
    ["log.md", "log.jsonl"],
    2,
  )("%s tells new findings, all clear and regressions", (log) => {
    const cwd = folderWith();
    for (const design of [FLAWED, FLAWED, SOUND, FLAWED]) {
      writeFileSync(join(cwd, "d.yaml"), design);
      logicAudit(["--log", log], { cwd });
    }
    const statuses = [...readFileSync(join(cwd, log), "utf8").matchAll(/status\W+([a-z ]+)/gi)].map(
      ([, status]) => status,
    );
    expect(statuses).toEqual(["new findings", "no new findings", "all clear", "regressions"]);
  });
});

describe("--watch", () => {
  it("audits again after a bad save, a save by renaming and a new folder", async () => {
    const cwd = folderWith({ "d.yaml": SOUND });
    const child = spawn(process.execPath, [EXECUTABLE, "--watch"], { cwd, env: { ...process.env, NO_COLOR: "1" } });
    onTestFinished(() => void child.kill());
    let seen = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (seen += data));
    const shows = (text) => vi.waitFor(() => expect(seen).toContain(text), { timeout: 60_000 });

    await shows("Verdict: pass");
    writeFileSync(join(cwd, "d.yaml"), `${SOUND}operatons: {}\n`);
    await shows("Did you mean");
    writeFileSync(join(cwd, "d.swap"), FLAWED);
    renameSync(join(cwd, "d.swap"), join(cwd, "d.yaml"));
    await shows("Verdict: unsafe");
    mkdirSync(join(cwd, "more"));
    writeFileSync(join(cwd, "more/e.yaml"), SOUND);
    await shows("more/e.yaml");
  });
});
