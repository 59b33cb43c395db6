import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { folderWith, logicAudit } from "../logic-audit.js";
import { cloneOf, divergedRepository, FLAWED, git } from "./designs.js";

const against = (cwd, ref) => logicAudit(["--baseline", ref], { cwd });

it("a branch is not blamed for what its base has mended since", () => {
  expect(against(divergedRepository(), "main")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("0 new, 1 known"),
  });
});

it("a merge in progress is compared with what it merges", () => {
  const cwd = divergedRepository();
  git(cwd, "merge", "--no-commit", "main");
  writeFileSync(join(cwd, "d.yaml"), FLAWED);
  expect(against(cwd, "main").status).toBe(1);
});

it("a clone that is too shallow says so", () => {
  const cwd = cloneOf(divergedRepository(), "--depth=1", "--no-single-branch");
  expect(against(cwd, "origin/main")).toMatchObject({ status: 2, stderr: expect.stringContaining("--unshallow") });
  expect(against(cwd, "HEAD").status).toBe(0);
});

it("before the first commit, everything is new", () => {
  const cwd = folderWith({ "d.yaml": FLAWED });
  git(cwd, "init", "-q", "-b", "main");
  expect(["HEAD", "main", "other"].map((ref) => against(cwd, ref).status)).toEqual([1, 1, 2]);
});
