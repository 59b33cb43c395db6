import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../logic-audit.js";

test("byte code is not run for another bundle of the same length", () => {
  const root = folderWith();
  const files = readdirSync("dist").filter((name) => /^(?:cli|chunk-|main\.)/.test(name));
  for (const file of ["package.json", ...files.map((name) => `dist/${name}`)]) cpSync(file, join(root, file));
  expect(files.filter((name) => name.endsWith(".bytecode"))).toHaveLength(1);
  const bundle = join(root, "dist/main.cjs");
  writeFileSync(bundle, readFileSync(bundle, "utf8").replaceAll('"--fail-on ', '"--fail-at '));
  const help = execFileSync(process.execPath, [join(root, "dist/cli.js"), "audit", "--help"], { encoding: "utf8" });
  expect(help).toContain("--fail-at");
});
