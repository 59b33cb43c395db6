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

/** The explorer's face to the rules and their fixes. It imports nothing from behind it either. */
const OBSERVED = "explore/observed/";
const KEPT_OUT = ["checks/", "fixes/", OBSERVED];

const layerOf = (path) => LAYERS.indexOf(path.split("/")[0]);

function faultsIn({ path, imports }) {
  if (layerOf(path) < 0) return [`${path} is in no layer`];
  const isKeptOut = KEPT_OUT.some((folder) => path.startsWith(folder));
  return imports.flatMap((target) => {
    if (layerOf(target) > layerOf(path)) return `${path} imports ${target}, which is in a later layer`;
    const isInside = target.startsWith("explore/") && !target.startsWith(OBSERVED);
    return isKeptOut && isInside ? `${path} imports ${target}, and may see the explorer only through ${OBSERVED}` : [];
  });
}

const faults = sourceFiles(process.argv[2] ?? "src").flatMap(faultsIn);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
