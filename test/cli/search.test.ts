import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith, logicAudit } from "../logic-audit.js";
import { longTest } from "../tiers.js";
import { FLAWED, git, repositoryWith, SOUND } from "./designs.js";

const TABLES =
  "CREATE TABLE users (id int PRIMARY KEY);\nCREATE TABLE notes (user_id int NOT NULL REFERENCES users ON DELETE SET NULL);";
const filesOf = (cwd, ...args) =>
  JSON.parse(logicAudit([...args, "--format", "json"], { cwd }).stdout).designs.map(({ file }) => file);

it("finds YAML that has only a schema", () => {
  const cwd = folderWith({ "a.json": JSON.stringify({ schema: TABLES }), "sqlc.yaml": "schema: schema.sql" });
  expect(filesOf(cwd)).toEqual(["a.json"]);
});

it("lets .gitignore hide no committed design, and the settings any", () => {
  const cwd = repositoryWith({ "docs/a.yaml": FLAWED, "old/a.yaml": FLAWED, ".logic-audit.yaml": "ignore: [old]" });
  writeFileSync(join(cwd, ".gitignore"), "docs/\nold/\n");
  writeFileSync(join(cwd, "docs/draft.yaml"), FLAWED);
  expect([filesOf(cwd), filesOf(cwd, "**/*.yaml")]).toEqual([["docs/a.yaml"], ["docs/a.yaml"]]);
});

it("follows a link within the repository, once", () => {
  const cwd = join(
    folderWith({ "out.yaml": FLAWED, "r/docs/a.yaml": SOUND, "r/b.yaml": SOUND, "r/more/c.yaml": SOUND }),
    "r",
  );
  git(cwd, "init", "-q");
  const links = {
    "0.yaml": "a.yaml",
    "b.yaml": "../b.yaml",
    more: "../more",
    self: ".",
    "out.yaml": "../../out.yaml",
    "gone.md": "none",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, "docs", name));
  expect(filesOf(cwd, "docs")).toEqual(["docs/a.yaml", "b.yaml", "more/c.yaml"]);
});

it("names a markup that it does not read, and the way to convert it", () => {
  const cwd = folderWith({
    "a.adoc": `= A\n\n[source,sql]\n----\n${TABLES}\n----\n`,
    "manual/b.rst": "B\n=\n",
    "d.yaml": SOUND,
  });
  const run = (...args) => logicAudit(args, { cwd });
  expect(run("a.adoc")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/AsciiDoc is not read.*\n.*asciidoctor/),
  });
  expect(run().stderr).toMatch(/^a.adoc: AsciiDoc is not read.*\n$/);
  expect(run("manual").stderr).toContain("pandoc -f rst -t gfm manual/b.rst");
});

longTest("audits the baseline with the settings that it had", () => {
  const cwd = repositoryWith({
    ".logic-audit.yaml": "strict: false",
    "d.yaml": "logic_audit: 1",
    "schema.sql": TABLES,
  });
  writeFileSync(join(cwd, ".logic-audit.yaml"), "include: schema.sql");
  expect(logicAudit(["d.yaml", "--baseline", "HEAD"], { cwd }).status).toBe(1);
  git(cwd, "commit", "-qam", "Include");
  expect(logicAudit(["d.yaml", "--baseline", "HEAD"], { cwd }).status).toBe(0);
});

it("finds MDX, with its fences among components", () => {
  const fence = `\`\`\`sql\n${TABLES}\n\`\`\``;
  const page = `import Tabs from "@theme/Tabs";\n\n# Notes\n\n<Tabs>\n  <TabItem value="a">\n${fence.replace(/^/gm, "    ")}\n  </TabItem>\n</Tabs>\n`;
  expect(logicAudit([], { cwd: folderWith({ "a.mdx": page, "b.yaml": SOUND }) }).status).toBe(1);
});

longTest("does not let one operand's settings excuse another's designs", () => {
  const cwd = folderWith({ "a/.logic-audit.yaml": "fail_on: never", "a/d.yaml": FLAWED, "b/d.yaml": FLAWED });
  expect([["a"], ["a", "b"], ["b", "a"]].map((args) => logicAudit(args, { cwd }).status)).toEqual([0, 1, 1]);
});
