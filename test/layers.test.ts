import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { folderWith } from "./logic-audit.js";

function checkLayers(root) {
  const { status, stderr } = spawnSync(process.execPath, ["scripts/check-layers.mjs", root], { encoding: "utf8" });
  return [status, stderr.trim()];
}

test("the source keeps to its layers", () => {
  expect(checkLayers("src")).toEqual([0, ""]);
});

test.each([
  'import { audit } from "../audit/audit.js";',
  'import type { AuditOptions } from "../audit/audit.js";',
  'import {\n  audit,\n} from "../audit/audit.js";',
  'import "../audit/audit.js";',
  'export { audit } from "../audit/audit.js";',
  'const { audit } = await import("../audit/audit.js");',
])("an import from a later layer fails: %j", (line) => {
  expect(checkLayers(folderWith({ "read/a.ts": line }))).toEqual([
    1,
    "read/a.ts imports audit/audit.ts, which is in a later layer",
  ]);
});

test("imports from the same layer, an earlier one and a package pass", () => {
  const imports = ["./b.js", "../c.js", "../../model/design.js", "yaml"].map((path) => `import "${path}";`);
  expect(checkLayers(folderWith({ "read/yaml/a.ts": imports.join("\n") }))).toEqual([0, ""]);
});

test.each([
  ["checks/a.ts", "../explore/search/search.js"],
  ["fixes/a.ts", "../explore/search/search.js"],
  ["explore/observed/a.ts", "../search/search.js"],
])("%s may not reach into the explorer", (path, target) => {
  expect(checkLayers(folderWith({ [path]: `import "${target}";` }))).toEqual([
    1,
    `${path} imports explore/search/search.ts, and may see the explorer only through explore/observed/`,
  ]);
});

test("a rule sees the explorer's observations, and the audit all of it", () => {
  const files = {
    "checks/a.ts": 'import "../explore/observed/anomaly.js";',
    "audit/a.ts": 'import "../explore/search/search.js";',
  };
  expect(checkLayers(folderWith(files))).toEqual([0, ""]);
});

test("a folder that is no layer fails", () => {
  expect(checkLayers(folderWith({ "helpers/a.ts": "" }))).toEqual([1, "helpers/a.ts is in no layer"]);
});

function checkShape(files) {
  const args = ["scripts/check-shape.mjs", folderWith(files)];
  const { status, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  return [status, stderr.trim()];
}

test("a circle fails, also one of types, and is told once", () => {
  const files = { "investigate/a.ts": 'import "./b.js";', "investigate/b.ts": 'import type { A } from "./a.js";' };
  expect(checkShape(files)).toEqual([1, "an import circle: investigate/a.ts -> investigate/b.ts -> investigate/a.ts"]);
});

test("two exported types with one name fail", () => {
  const files = {
    "investigate/a.ts": "export class Row {}",
    "investigate/b.ts": "interface Row {}",
    "x/c.ts": "export type Row = 1;",
  };
  expect(checkShape(files)).toEqual([1, "Row is exported by investigate/a.ts, x/c.ts"]);
});
