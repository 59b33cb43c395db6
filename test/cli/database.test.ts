import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, logicAudit } from "../logic-audit.js";

const NAMED = "test/fixtures/designs/systems/sqlite-read-then-write.flawed.yaml";

test("--database holds for a design that names none, and for no other", () => {
  const unnamed = join(
    folderWith({ "design.yaml": readFileSync(NAMED, "utf8").replace("database: sqlite", "") }),
    "design.yaml",
  );
  const isLocked = (...args) => logicAudit(args).stdout.includes("BEGIN IMMEDIATE");
  expect([
    isLocked(unnamed),
    isLocked(unnamed, "--database", "sqlite"),
    isLocked(NAMED, "--database", "mysql"),
  ]).toEqual([false, true, true]);
});

test("replay takes no address for SQLite", () => {
  const { status, stderr } = logicAudit(["replay", NAMED, "--database-url", "postgres://127.0.0.1:1/none"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("is for SQLite")]);
});
