// What action.yml runs. `key` prints what to cache and under which key; `build` makes dist/ without the test tools.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const SOURCES = [
  "package.json",
  "package-lock.json",
  "tsconfig.json",
  "examples",
  "schemas",
  "scripts",
  "src",
  "templates",
];
const ONLY_FOR_CHECKS =
  /^(?:@biomejs\/|@types\/|@microsoft\/jest-sarif$|playwright-core$|typescript$|vitest$|z3-solver$)/;

function filesIn(path) {
  return statSync(path).isDirectory()
    ? readdirSync(path)
        .sort()
        .flatMap((name) => filesIn(join(path, name)))
    : [path];
}

/** From the files themselves, since a ref such as `main` moves. The saved byte code fits one version of Node. */
function printKey() {
  const hash = createHash("sha256");
  for (const file of SOURCES.flatMap(filesIn)) hash.update(`${file}\0`).update(readFileSync(file));
  console.log(`key=logic-audit-${process.platform}-${process.arch}-${process.version}-${hash.digest("hex")}`);
  console.log(`path=${resolve("dist")}`);
}

/** In a copy, since the action's folder may be someone's checkout. What is left keeps its locked version. */
function build() {
  const copy = mkdtempSync(join(process.env.RUNNER_TEMP ?? tmpdir(), "logic-audit-"));
  const run = (command) => execSync(command, { cwd: copy, stdio: "inherit" });
  try {
    for (const path of SOURCES) cpSync(path, join(copy, path), { recursive: true });
    const manifest = JSON.parse(readFileSync("package.json", "utf8"));
    const needed = Object.entries(manifest.devDependencies).filter(([name]) => !ONLY_FOR_CHECKS.test(name));
    writeFileSync(
      join(copy, "package.json"),
      JSON.stringify({ ...manifest, devDependencies: Object.fromEntries(needed) }),
    );
    run("npm install --include=dev --ignore-scripts --no-audit --no-fund");
    run("node scripts/build.mjs --no-types");
    cpSync(join(copy, "dist"), "dist", { recursive: true });
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

if (process.argv[2] === "key") printKey();
else build();
