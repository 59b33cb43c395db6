import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";
import { expect, it } from "vitest";
import manifest from "../package.json" with { type: "json" };
import lock from "../package-lock.json" with { type: "json" };
import { folderWith } from "./logic-audit.js";

it("the least versions of Node that it names are enough for every locked package", () => {
  const least = manifest.engines.node.split("||").map((range) => semver.minVersion(range));
  const unmet = Object.entries(lock.packages).filter(
    ([, { engines, optional }]) =>
      !optional && least.some((version) => !semver.satisfies(version, engines?.node ?? "*")),
  );
  expect(unmet.map(([name]) => name)).toEqual([]);
  for (const page of ["README.md", "docs/ci.md"]) {
    for (const { major, minor } of least) expect(readFileSync(page, "utf8")).toContain(`${major}.${minor}`);
  }
});

it("the action's cache key follows the source, and not the manual", () => {
  const empty = [
    "package.json",
    "package-lock.json",
    "tsconfig.json",
    "examples/a",
    "schemas/a",
    "src/a/b.ts",
    "templates/a",
  ];
  const cwd = folderWith(Object.fromEntries(empty.map((file) => [file, "{}"])));
  cpSync("scripts", join(cwd, "scripts"), { recursive: true });
  const keyAfter = (file) => {
    writeFileSync(join(cwd, file), "changed");
    return execFileSync(process.execPath, ["scripts/build-for-action.mjs", "key"], { cwd, encoding: "utf8" });
  };
  const [first, second, third] = ["README.md", "LICENSE", "src/a/b.ts"].map(keyAfter);
  expect(first).toMatch(/^key=logic-audit-\S+\npath=.*dist\n$/);
  expect([second === first, third === first]).toEqual([true, false]);
});
