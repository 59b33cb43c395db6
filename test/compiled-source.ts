/**
 * The tests import `src/`, and are given a copy that esbuild has compiled and Node loads by itself. Vitest's own loader
 * takes far longer to start, and turns every use of an import into a call, which slows the search.
 */
import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";

const SOURCE = resolve("src");
/** As deep as `src/`, so that paths out of it hold. */
const COMPILED = resolve(".compiled");
const OWN_REQUIRE = 'import * as _module from "node:module"; const require = _module.createRequire(import.meta.url);';

/** The functions that tests pass to `spyOnExport`. A module that Node loads lets nobody else assign its exports. */
function spiedOn() {
  const texts = globSync("test/**/*.ts").map((file) => readFileSync(file, "utf8"));
  return texts.flatMap((text) => [...text.matchAll(/spyOnExport\(\w+, "(\w+)"/g)].map(([, name]) => name));
}

const additions = {
  name: "additions",
  setup(bundler) {
    const names = [...new Set(spiedOn())];
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const text = readFileSync(path, "utf8");
      // The bundles have a `require`, with which a large package is loaded only when it is needed.
      const opening = /\brequire\("/.test(text) ? OWN_REQUIRE : "";
      const setters = names
        .filter((name) => text.includes(`export function ${name}(`))
        .map((name) => `${name}: (other) => { ${name} = other; }`);
      const ending = setters.length > 0 ? `export const setters = { ${setters} };` : "";
      return { contents: opening + text + ending, loader: "ts" };
    });
  },
};

async function compile() {
  rmSync(COMPILED, { recursive: true, force: true });
  await build({
    entryPoints: ["src/**/*.ts", "src/**/*.json"],
    outbase: SOURCE,
    outdir: COMPILED,
    loader: { ".json": "copy" },
    target: "node20",
    supported: { "import-attributes": true },
    plugins: [additions],
  });
}

export default async function setup(project) {
  await compile();
  project.onTestsRerun(compile);
}

export const compiledSource = {
  name: "compiled-source",
  enforce: "pre",
  resolveId(id, importer) {
    const path = importer && id.startsWith(".") ? resolve(dirname(importer), id) : "";
    const isSource = path.startsWith(SOURCE) && existsSync(path.replace(/\.js$/, ".ts"));
    return isSource ? resolve(COMPILED, relative(SOURCE, path)) : undefined;
  },
};
