// Builds dist/: the executable and the library. A reader or a command is set up only when it is needed.

import { execFile, execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { promisify } from "node:util";
import Ajv from "ajv";
import standaloneCode from "ajv/dist/standalone/index.js";
import { build } from "esbuild";
import { noticesOf } from "./notices.mjs";
import { CHUNKS, leftOutside, partsOf } from "./parts.mjs";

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
["design", "evidence"].forEach(compileValidator);

// Only the library's own two files are declared, and unchecked, which takes a moment beside the bundling.
const declarations =
  !process.argv.includes("--no-types") &&
  promisify(execFile)(process.execPath, [
    "node_modules/typescript/bin/tsc",
    ...["--ignoreConfig", "--noCheck", "--noResolve", "--declaration", "--emitDeclarationOnly"],
    ...["--rootDir", "src", "--outDir", "dist/types", "src/index.ts", "src/report/json/shape.ts"],
  ]);

const COMMON = {
  outdir: "dist",
  bundle: true,
  metafile: true,
  platform: "node",
  target: "node20",
  // Less text to read at every start. Names stay, for profiles and stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  // Licences are gathered in a file of their own.
  legalComments: "none",
  logLevel: "warning",
};
const COMMON_JS = { ...COMMON, format: "cjs", outExtension: { ".js": ".cjs" }, supported: { "dynamic-import": false } };

// Everything is bundled, the database drivers too: during a global install from git, npm runs a second install into
// the same folder, and the two collide over any dependency. The drivers are large, so each has a file of its own.
const DRIVERS = {
  pg: "pg",
  mysql2: "mysql2",
  mongodb: "mongodb",
  "@redis/client": "redis",
  "web-tree-sitter": "tree-sitter",
};
// And those that only a file in another encoding than UTF-8 needs.
const DECODERS = { jschardet: "detect-encoding", "@exodus/bytes/single-byte.js": "single-byte" };
const packagesApart = (files) => ({
  name: "packages-apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[@a-z]/ }, ({ path }) =>
      Object.hasOwn(files, path) ? { path: `./${files[path]}.cjs`, external: true } : undefined,
    ),
});

// So do the two modules that hold a large SDK, which no audit should have to load.
const APART = { "integrations/models/api": "model-api", "integrations/mcp/server": "mcp-server" };
function fileApart(path) {
  const files = { ...DRIVERS, ...DECODERS };
  const name = Object.hasOwn(files, path)
    ? files[path]
    : APART[Object.keys(APART).find((each) => path.endsWith(`/${each}.js`))];
  return name && `./${name}.cjs`;
}

// What most runs load.
const USUAL = [
  "src/cli/main.ts",
  "src/cli/commands/audit.ts",
  "src/cli/commands/explore.ts",
  "src/read/yaml/index.ts",
  "src/read/markdown/index.ts",
  "src/report/text/index.ts",
];

const builds = await Promise.all([
  build({
    ...COMMON,
    ...CHUNKS,
    entryPoints: ["src/cli/main.ts"],
    define: { "import.meta.url": "bundleUrl" },
    plugins: [leftOutside(fileApart)],
  }),
  // Node starts a CommonJS file sooner than a module.
  build({ ...COMMON, format: "cjs", entryPoints: { cli: "src/cli/launch.ts" } }),
  build({
    ...COMMON_JS,
    entryPoints: Object.entries({ ...DRIVERS, ...DECODERS }).map(([name, out]) => ({
      in: createRequire(import.meta.url).resolve(name),
      out,
    })),
    // The drivers' optional extras.
    external: [
      "pg-native",
      "@node-rs/xxhash",
      "@opentelemetry/api",
      "kerberos",
      "@mongodb-js/zstd",
      "@aws-sdk/credential-providers",
      "gcp-metadata",
      "snappy",
      "socks",
      "aws4",
      "mongodb-client-encryption",
    ],
  }),
  build({ ...COMMON_JS, entryPoints: Object.entries(APART).map(([name, out]) => ({ in: `src/${name}.ts`, out })) }),
  build({
    ...COMMON,
    entryPoints: ["src/index.ts"],
    format: "esm",
    outExtension: { ".js": ".mjs" },
    splitting: true,
    plugins: [packagesApart(DECODERS)],
    // Bundled CommonJS packages still require Node's own modules.
    banner: { js: 'import { createRequire as _cr } from "node:module"; const require = _cr(import.meta.url);' },
  }),
]);
chmodSync("dist/cli.js", 0o755);
for (const folder of ["dist/parts", "dist/types"]) mkdirSync(folder, { recursive: true });
for (const [name, text] of partsOf(builds[0], USUAL)) writeFileSync(`dist/parts/${name}.js`, text);
writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
writeFileSync("dist/types/package.json", '{ "type": "module" }\n');

// The scan's parser and grammars are WebAssembly, so that installing needs no compiler.
const grammars = Object.entries(JSON.parse(readFileSync("src/scan/syntax/grammars.json", "utf8")));
for (const [name, path] of grammars) cpSync(`node_modules/${path}`, `dist/grammars/${name}.wasm`);
const copied = { inputs: Object.fromEntries(grammars.map(([, path]) => [`node_modules/${path}`, {}])) };
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesOf([...builds.map(({ metafile }) => metafile), copied]));

// Each run adds the functions that it calls to the byte code.
const samples = [
  ["examples/coupons.md", "examples/wallet.yaml", "templates/cached-read-model.md", "--fail-on", "never"],
  [
    "examples/ticket-sale.yaml",
    "examples/job-runtime.yaml",
    "scripts/samples/library.json",
    "--format",
    "json",
    "--fail-on",
    "never",
  ],
  ["explore", "scripts/samples/library.json"],
];
const env = { ...process.env, LOGIC_AUDIT_SAVE_BYTECODE: "1", LOGIC_AUDIT_THREADS: "1" };
for (const sample of samples)
  execFileSync(process.execPath, ["dist/cli.js", ...sample], {
    env,
    stdio: ["ignore", "ignore", "inherit"],
  });
await declarations;
