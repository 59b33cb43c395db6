// Fails on an import circle, and on two exported types with one name.
// Biome's noImportCycles scans the whole project, which would make every lint take several times as long.
import { sourceFiles } from "./source-files.mjs";

/** Files that may import each other, because the things that they describe hold each other. */
const RECURSIVE = [
  // A design gives other designs: under other answers, and without its unconfirmed parts.
  ["model/design.ts", "model/reading.ts", "model/unstated.ts"],
  // The grammar of SQL: an expression holds a subquery, and WITH holds any statement.
  ["call", "expression", "key-parts", "primary", "select", "sqlite-time", "statement"].map(
    (name) => `sql/parse/${name}.ts`,
  ),
  // A schema holds tables with their indexes, and a foreign key leads through the schema to another table.
  ["indexes", "schema", "table"].map((name) => `simulate/database/${name}.ts`),
  // An expression holds aggregates and subqueries, which hold expressions.
  ["aggregates", "scope", "statement-expressions"].map((name) => `simulate/database/statements/${name}.ts`),
  // A statement fires triggers, which run statements.
  ["statement", "triggers"].map((name) => `simulate/database/statements/${name}.ts`),
  // In source code an expression holds a function, which holds statements.
  ["scan/languages/go/expressions.ts", "scan/languages/go/statements.ts"],
  [
    "scan/languages/script/definitions.ts",
    "scan/languages/script/expressions.ts",
    "scan/languages/script/statements.ts",
  ],
];

const EXPORTED_TYPE = /^export (?:abstract )?(?:interface|type|class|enum) (\w+)/gm;

const files = sourceFiles(process.argv[2] ?? "src");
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
