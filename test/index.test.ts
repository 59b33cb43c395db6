import { expect, it } from "vitest";
import { audit, DesignError } from "../src/index.js";
import { FLAWED } from "./cli/designs.js";
import { folderWith, logicAudit } from "./logic-audit.js";

it("gives what the command prints as JSON", async () => {
  const { stdout } = logicAudit(["d.yaml", "--format", "json"], { cwd: folderWith({ "d.yaml": FLAWED }) });
  expect(await audit(FLAWED, { file: "d.yaml" })).toStrictEqual(JSON.parse(stdout).designs[0]);
});

it("throws every problem with its line and mend", async () => {
  const error = await audit(`${FLAWED}operatons: {}\n`).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(DesignError);
  expect(error.problems).toEqual([
    { file: "design", line: 9, message: expect.any(String), mend: expect.stringContaining("operations") },
  ]);
});

it("reads other files only through the caller", async () => {
  const design = "include: [package.json]\n";
  await expect(audit(design)).rejects.toThrow("no such file");
  expect((await audit(design, { readFile: () => FLAWED })).verdict).toBe("unsafe");
});
