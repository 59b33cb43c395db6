import { existsSync, linkSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folderWith, logicAudit } from "../logic-audit.js";
import { longTest, sampledEach } from "../tiers.js";
import { FLAWED, git, SOUND } from "./designs.js";

const SECRET = "token: PRIVATE-123\n";
const PAGE = "# Teams\n\n```sql\nCREATE TABLE teams (id int PRIMARY KEY);\n```\n";

/** A repository with a flawed design, beside files that are none of its business. */
function checkout(files = {}, links = {}) {
  const own = Object.entries({ "d.yaml": FLAWED, ...files }).map(([name, text]) => [`repo/${name}`, text]);
  const beside = { "private.yaml": SECRET, "private.md": SECRET, "private.csv": SECRET, "out/keep": "" };
  const cwd = join(folderWith({ ...beside, ...Object.fromEntries(own) }), "repo");
  git(cwd, "init", "-q");
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, name));
  const path = (name) => join(cwd, name);
  return {
    cwd,
    path,
    run: (...args) => logicAudit(args, { cwd }),
    read: (name) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : undefined),
  };
}

describe("what a repository's file names", () => {
  sampledEach(
    it,
    [
      ["../private.md", {}],
      ["log.md", { "log.md": "../private.md" }],
      ["log.md", { "log.md": "../new.md" }],
      ["up/new.md", { up: ".." }],
      ["log.md", { out: "../out", "log.md": "out/../new.md" }],
      [".git/new.md", {}],
      ["log.md", { "log.md": "run.sh" }],
    ],
    3,
  )("is not written as the log %s, with the links %o", (log, links) => {
    const { run, read } = checkout({ ".logic-audit.yaml": `log: ${log}`, "run.sh": "" }, links);
    expect(run().status).toBe(2);
    expect(["../private.md", "../new.md", ".git/new.md", "run.sh"].map(read)).toEqual([
      SECRET,
      undefined,
      undefined,
      "",
    ]);
  });

  sampledEach(
    it,
    [
      [["d.yaml"], {}, { ".logic-audit.yaml": "../private.yaml" }],
      [["d.yaml"], { ".env": SECRET }, { ".logic-audit.yaml": ".env" }],
      [["i.yaml"], { "i.yaml": "include: a.yaml", ".env": SECRET }, { "a.yaml": ".env" }],
      [["investigate", "e.yaml"], { "e.yaml": "design: ../private.yaml" }, {}],
      [["investigate", "e.yaml"], { "e.yaml": "design: a.yaml" }, { "a.yaml": "../private.yaml" }],
      [["investigate", "e.yaml"], { "e.yaml": "events: ../private.csv" }, {}],
    ],
    3,
  )("is not read by %j, with %o and the links %o", (args, files, links) => {
    const { status, stdout, stderr } = checkout(files, links).run(...args);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/outside the repository|another type/)]);
    expect(stdout + stderr).not.toContain("PRIVATE");
  });

  longTest("includes the target of a committed link, also where the user names the link", () => {
    const { cwd, run, read } = checkout({}, { "a.yaml": "../private.yaml", out: "../out", ".github": "../out" });
    git(cwd, "add", "-A");
    const calls = [
      ["a.yaml"],
      ["investigate", "a.yaml"],
      ["resolve", "a.yaml"],
      ["d.yaml", "--output", "out/r.txt"],
      ["init", "workflow"],
    ];
    for (const args of calls)
      expect(run(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining("a link") });
    expect([read("../out/r.txt"), read("../out/workflows")]).toEqual([undefined, undefined]);
  });
});

it("a path that the user types may be anywhere", () => {
  const { run, read, path } = checkout({ "e.yaml": "sources: {}" }, { out: "../out" });
  expect(run("--log", "../log.md", "--output", "out/r.json").status).toBe(1);
  expect([read("../log.md"), read("../out/r.json")]).toEqual(Array(2).fill(expect.stringContaining("set-null")));
  writeFileSync(path("../events.csv"), `event_id,entity,previous_version,new_version\n${"e1,users:1,1,2\n".repeat(2)}`);
  writeFileSync(path("../d.yaml"), SOUND);
  const { stdout } = run("investigate", "e.yaml", "--events", "../events.csv", "--design", "../d.yaml");
  expect(stdout).toContain("duplicate-event");
});

describe("a write", () => {
  const KEPT = {
    "page.md": PAGE,
    "page.txt": PAGE,
    "broken.md": "## Pay\n\n```steps\nrequire (\n```\n",
    "prose.md": "# Ideas\n\nSomething that no grammar reads.\n",
    "adr.md": PAGE.replace("\n\n", "\n\n**Verdict: approved.** Build it.\n\n"),
    "marked.md": `<!-- logic-audit checks this page -->\n${PAGE}`,
    "grown.md": "# d.yaml\n\n**Verdict: pass.** \n\n## Pay\n\n```steps\nreject\n```\n",
    "read.md": "Only its reading knows.",
    "read.reading.yaml": "operations: {}",
    "part.json": '{"queues": {"mail": {}}}',
    "part.yml": "queues: {mail: {}}",
    "schema.sql": "CREATE TABLE a (id int);",
    ".logic-audit.yaml": "strict: false",
    "audits.jsonl": "{}\n",
  };

  sampledEach(
    it,
    Object.keys(KEPT),
    4,
  )("does not replace %s, which the run does not read", (file) => {
    const { run, read } = checkout(KEPT);
    expect([run("d.yaml", "--output", file).status, read(file)]).toEqual([2, KEPT[file]]);
  });

  longTest("reaches a design by no command, link or setting", () => {
    const { run, read, path } = checkout({ "page.md": PAGE, "e.yaml": "sources: {}" }, { "r.html": "page.md" });
    linkSync(path("page.md"), path("r.sarif"));
    mkdirSync(path("sub"));
    const calls = [
      ["--output", "page.md"],
      ["--output", "r.sarif"],
      ["d.yaml", "--output", "r.html"],
      ["d.yaml", "--log", "sub/../page.md"],
      ["export", "d.yaml", "--to", "mermaid", "--output", "page.md"],
      ["investigate", "e.yaml", "--output", "page.md"],
      ["--output", "page.reading.yaml"],
      ["--output", "log.md", "--log", "log.md"],
    ];
    expect(calls.map((args) => run(...args).status)).toEqual(calls.map(() => 2));
    writeFileSync(path(".logic-audit.yaml"), "log: page.md");
    expect([run().status, read("page.md")]).toEqual([2, PAGE]);
  });

  sampledEach(
    it,
    [
      [["--output", "r.md"], 1],
      [["--output", "r.json"], 1],
      [["--output", "r.txt"], 1],
      [["--output", "r.json", "--format", "sarif"], 1],
      [["--output", "r", "--format", "html"], 1],
      [["--log", "notes.md"], 1],
      [["export", "d.yaml", "--to", "mermaid", "--output", "r.md"], 0],
      [["investigate", "e.yaml", "--output", "r.md"], 0],
      [["investigate", "e.yaml", "--output", "r.json"], 0],
    ],
    4,
  )("of %j can be repeated, and is never audited", (args, status) => {
    const { run } = checkout({ "e.yaml": "design: d.yaml", "notes.md": "# Audits\n\nOne entry a run.\n" });
    expect([run(...args).status, run(...args).status]).toEqual([status, status]);
    expect(JSON.parse(run("--format", "json").stdout).designs.map(({ file }) => file)).toEqual(["d.yaml"]);
  });
});
