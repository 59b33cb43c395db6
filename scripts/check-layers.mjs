// Fails on an import that runs against the layering: a folder of src/ imports only from those before it.
import { sourceFiles } from "./source-files.mjs";

const LAYERS = [
  "model",
  "sql",
  "read",
  "write",
  "simulate",
  "analysis",
  "explore",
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

const layerOf = (path) => LAYERS.indexOf(path.split("/")[0]);

function faultsIn({ path, imports }) {
  if (layerOf(path) < 0) return [`${path} is in no layer`];
  return imports
    .filter((target) => layerOf(target) > layerOf(path))
    .map((target) => `${path} imports ${target}, which is in a later layer`);
}

const faults = sourceFiles(process.argv[2] ?? "src").flatMap(faultsIn);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
