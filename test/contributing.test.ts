import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "vitest";
import { folderWith } from "./logic-audit.js";
import { longTest } from "./tiers.js";

const PAGE = readFileSync("docs/contributing.md", "utf8");
const DESIGN = "```sql\nCREATE TABLE visits (page text);\n```\n\n```queues\npage_seen\n```\n";

/** A copy of the project with the page's files, each of which starts with its path. */
function extendedCopy() {
  const files = [...PAGE.matchAll(/```ts\n\/\/ (\S+)\n([\s\S]*?)```/g)].map(([, path, text]) => [path, text]);
  const root = folderWith({ ...Object.fromEntries(files), "design.md": DESIGN });
  for (const part of ["src", "scripts", "schemas", "templates", "examples", "package.json", "tsconfig.json"]) {
    cpSync(part, join(root, part), { recursive: true });
  }
  symlinkSync(resolve("node_modules"), join(root, "node_modules"));
  return root;
}

function enlist(file, opening, entry, from) {
  const text = readFileSync(file, "utf8").replace(opening, (line) => `${line}\n  ${entry},`);
  writeFileSync(file, from ? `import { ${entry} } from "${from}";\n${text}` : text);
}

longTest(
  "the rule, notation and format of the contributor's page each work with one file and one entry",
  () => {
    const root = extendedCopy();
    const [, format] = /add `(ids: .*),` to/.exec(PAGE);
    enlist(join(root, "src/checks/rules.ts"), /const RULES.*/, "keylessTable", "./data-integrity/keyless-table.js");
    enlist(join(root, "src/read/notations/index.ts"), /const NOTATIONS.*/, "queueNames", "./queue-names.js");
    enlist(join(root, "src/report/formats.ts"), /text: .*/, format);
    const node = (...args) => execFileSync(process.execPath, args, { cwd: root, encoding: "utf8" });
    node("scripts/build.mjs");
    node("node_modules/typescript/bin/tsc", "--noEmit");

    expect(node("dist/cli.js", "design.md", "--format", "ids")).toBe("keyless-table:visits\n");
    expect(node("dist/cli.js", "explain", "keyless-table")).toContain("A table has no primary key.");
    const [{ findings, summary }] = JSON.parse(node("dist/cli.js", "design.md", "--format", "json")).designs;
    expect(findings[0].fixes[0].title).toBe("Give visits a primary key");
    expect(summary.queues.map(({ name }) => name)).toEqual(["page_seen"]);
  },
  180_000,
);
