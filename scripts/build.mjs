// Builds dist/: the executable and the library, split so that a reader or command loads only when it is needed.

import { execFile } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import Ajv from "ajv";
import standaloneCode from "ajv/dist/standalone/index.js";
import { build } from "esbuild";
import { noticesOf } from "./notices.mjs";

/** Compiling a schema at start-up costs about six times as much as loading its generated validator. */
function compileValidator(name) {
  const ajv = new Ajv({ allErrors: true, verbose: true, allowUnionTypes: true, code: { source: true, esm: true } });
  const validate = ajv.compile(JSON.parse(readFileSync(`schemas/${name}.schema.json`, "utf8")));
  const code = standaloneCode(ajv, validate);
  if (code.includes("require(")) throw new Error(`${name}.schema.json uses a keyword that needs ajv at run time`);
  writeFileSync(`build/validators/${name}.js`, code);
}

rmSync("dist", { recursive: true, force: true });
mkdirSync("build/validators", { recursive: true });
["design", "evidence"].filter((name) => existsSync(`schemas/${name}.schema.json`)).forEach(compileValidator);

// Only the library's own two files are declared, and unchecked, which takes a moment beside the bundling.
const declarations = promisify(execFile)(process.execPath, [
  "node_modules/typescript/bin/tsc",
  ...["--ignoreConfig", "--noCheck", "--noResolve", "--declaration", "--emitDeclarationOnly"],
  ...["--rootDir", "src", "--outDir", "dist/types", "src/index.ts", "src/report/json/shape.ts"],
]);

const { metafile } = await build({
  metafile: true,
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  // Less text to parse at every start. Names stay, for profiles and stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Everything is bundled, the database drivers too: during a global install from git, npm runs a second install
  // into the same folder, and the two collide over any dependency. These are the drivers' optional extras.
  external: ["pg-native", "@node-rs/xxhash", "@opentelemetry/api"],
  // Bundled CommonJS packages still require Node's own modules.
  banner: { js: 'import { createRequire as _cr } from "node:module"; const require = _cr(import.meta.url);' },
  logLevel: "warning",
});
chmodSync("dist/cli.js", 0o755);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesOf(metafile));
await declarations;
