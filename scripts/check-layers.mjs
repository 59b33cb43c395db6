// Fails on an import that runs against the layering: a folder of src/ imports only from those before it.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

const LAYERS = [
  "model",
  "sql",
  "read",
  "write",
  "simulate",
  "explore",
  "analysis",
  "fixes",
  "checks",
  "audit",
  "investigate",
  "scan",
  "translate",
  "report",
  "integrations",
  "cli",
  "index.ts",
];
const RELATIVE_IMPORT = /(?:from|import)\s*\(?\s*"(\.[^"]+)"/g;

const root = process.argv[2] ?? "src";
const layerOf = (path) => LAYERS.indexOf(path.split(sep)[0]);

function faultsIn(file) {
  if (layerOf(file) < 0) return [`${file} is in no layer`];
  return [...readFileSync(join(root, file), "utf8").matchAll(RELATIVE_IMPORT)]
    .map(([, target]) => join(dirname(file), target).replace(/\.js$/, ".ts"))
    .filter((target) => layerOf(target) > layerOf(file))
    .map((target) => `${file} imports ${target}, which is in a later layer`);
}

const faults = readdirSync(root, { recursive: true })
  .filter((file) => file.endsWith(".ts") && !file.endsWith(".d.ts"))
  .flatMap(faultsIn);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
