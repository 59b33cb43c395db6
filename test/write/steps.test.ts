import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { allSteps } from "../../src/model/steps.js";
import { parseSteps } from "../../src/read/steps/index.js";
import { printSteps } from "../../src/write/steps.js";
import { longTest } from "../tiers.js";

const nowhere = () => ({ file: "", line: 1, start: 0, end: 0 });
const read = (text) => parseSteps(text, nowhere);

longTest("the steps of every fixture design are read in full, and print back to themselves", () => {
  let count = 0;
  for (const file of globSync("test/fixtures/designs/**/*.{flawed,mended,sound}.yaml")) {
    const design = parse(readFileSync(file, "utf8"));
    for (const operation of Object.values(design.operations ?? {})) {
      const text = operation.steps ?? operation;
      if (typeof text !== "string") continue;
      const { steps, problems } = read(text);
      expect(problems, file).toEqual([]);
      expect(
        allSteps(steps).filter((step) => step.kind === "unread"),
        file,
      ).toEqual([]);
      expect(read(printSteps(steps, design.database ?? "postgres")), file).toEqual({ steps, problems });
      count += 1;
    }
  }
  expect(count).toBeGreaterThan(200);
});

test("long SQL is wrapped before its clauses", () => {
  const { steps } = read(`
    for SELECT id, total FROM orders WHERE status = 'open' AND created_at < now() - interval '1 day': -- including deleted
      update coupons set remaining = remaining - 1 where id = :id and remaining > 0`);
  expect(printSteps(steps, "postgres").split("\n")).toEqual([
    "for SELECT id, total FROM orders",
    "    WHERE status = 'open' AND created_at < now() - INTERVAL '1 day': -- including deleted",
    "  UPDATE coupons SET remaining = remaining - 1",
    "    WHERE id = :id AND remaining > 0",
  ]);
});
