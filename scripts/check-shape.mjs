// Fails on an import circle, and on two exported types with one name. `--all` looks at every folder of src/.
// Biome's noImportCycles scans the whole project, which would make every lint take several times as long.
import { parseArgs } from "node:util";
import { sourceFiles } from "./source-files.mjs";

/** The folders that are held to both rules. Add one when `--all` lists nothing in it. */
const CLEAN = ["read/", "investigate/", "scan/"];
/** Files that import each other because what they read nests, as a subquery does in an expression. */
const RECURSIVE = [
  ["scan/languages/go/expressions.ts", "scan/languages/go/statements.ts"],
  [
    "scan/languages/script/definitions.ts",
    "scan/languages/script/expressions.ts",
    "scan/languages/script/statements.ts",
  ],
];

const EXPORTED_TYPE = /^export (?:abstract )?(?:interface|type|class|enum) (\w+)/gm;

const { values, positionals } = parseArgs({ options: { all: { type: "boolean" } }, allowPositionals: true });
const files = sourceFiles(positionals[0] ?? "src").filter(
  ({ path }) => values.all || CLEAN.some((folder) => path.startsWith(folder)),
);
const importsOf = new Map(files.map(({ path, imports }) => [path, imports]));

/** The shortest way from a file back to itself. */
function circleThrough(start) {
  const ways = new Map([[start, [start]]]);
  for (const [path, way] of ways) {
    for (const target of importsOf.get(path) ?? []) {
      if (target === start) return way;
      if (!ways.has(target)) ways.set(target, [...way, target]);
    }
  }
  return undefined;
}

function circles() {
  const found = files.map(({ path }) => circleThrough(path)).filter(Boolean);
  const others = found.filter((way) => !RECURSIVE.some((group) => way.every((path) => group.includes(path))));
  const distinct = new Map(others.toReversed().map((way) => [way.toSorted().join(), way]));
  return [...distinct.values()].map((way) => `an import circle: ${[...way, way[0]].join(" -> ")}`).sort();
}

function sharedNames() {
  const homes = new Map();
  for (const { path, text } of files) {
    for (const [, name] of text.matchAll(EXPORTED_TYPE)) homes.set(name, [...(homes.get(name) ?? []), path]);
  }
  return [...homes].flatMap(([name, paths]) => (paths.length > 1 ? `${name} is exported by ${paths.join(", ")}` : []));
}

const faults = [...circles(), ...sharedNames()];
for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
