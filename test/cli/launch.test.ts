import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { expect, test } from "vitest";
import { folderWith } from "../logic-audit.js";

test("byte code is not run for another bundle of the same length", () => {
  const root = folderWith();
  for (const name of ["cli.js", "package.json", "parts"])
    cpSync(`dist/${name}`, join(root, "dist", name), { recursive: true });
  expect(readdirSync("dist/parts").filter((name) => /^main\..*\.bytecode$/.test(name))).toHaveLength(1);
  const bundle = join(root, "dist/parts/main.js");
  writeFileSync(bundle, readFileSync(bundle, "utf8").replaceAll('"--fail-on ', '"--fail-at '));
  const help = execFileSync(process.execPath, [join(root, "dist/cli.js"), "audit", "--help"], { encoding: "utf8" });
  expect(help).toContain("--fail-at");
});

test("every part is a script, with no import left in it", () => {
  for (const name of readdirSync("dist/parts").filter((file) => file.endsWith(".js"))) {
    const text = readFileSync(`dist/parts/${name}`, "utf8");
    expect(() => new Script(text), name).not.toThrow();
    expect(text, name).not.toMatch(/outside-the-parts|"\.\/chunk-/);
  }
});
