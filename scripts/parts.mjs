// Links the command's chunks into the scripts of dist/parts/, which `src/cli/launch.ts` runs. Node 20 can start a script
// from saved byte code, but not a module.

import { isBuiltin } from "node:module";
import { basename } from "node:path";

/** No text in the source starts like this, so an import is known by its path alone. */
const OUTSIDE = "outside-the-parts:";
const CHUNK = String.raw`\./chunk-\w{8}\.js`;
const IMPORT = new RegExp(
  String.raw`import ?(?:([\w$]+) ?,?)?(?:\* ?as ([\w$]+) |\{([\w$, ]*)\})?(?:from)?"(${CHUNK}|${OUTSIDE}[^"]+)";`,
  "g",
);
const LATE_IMPORT = new RegExp(String.raw`import\("(${CHUNK}|${OUTSIDE}[^"]+)"\)`, "g");
const EXPORT = /export\{([\w$, ]*)\};\s*$/;

/** What esbuild needs, so that its chunks can be linked. */
export const CHUNKS = { format: "esm", splitting: true, chunkNames: "chunk-[hash]", write: false };

/** Leaves Node's modules to `require`, and those for which `fileOf` names a file beside the executable. */
export const leftOutside = (fileOf) => ({
  name: "left-outside",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[@a-z]|\/integrations\// }, ({ path, kind }) => {
      const target = isBuiltin(path) ? path : fileOf(path);
      return target ? { path: kind === "require-call" ? target : OUTSIDE + target, external: true } : undefined;
    }),
});

/** Each file costs time to open. So chunks share a part where the same ones of the `usual` entry points need them. */
function partsByChunk(outputs, usual) {
  const needs = usual.map((entryPoint) => {
    const first = Object.keys(outputs).find((file) => outputs[file].entryPoint === entryPoint);
    if (!first) throw new Error(`${entryPoint} is no entry point`);
    const files = new Set([first]);
    for (const file of files)
      for (const { path, kind, external } of outputs[file].imports)
        if (kind === "import-statement" && !external) files.add(path);
    return files;
  });
  const names = new Map();
  const partOf = (file) => {
    const users = needs.map((files) => Number(files.has(file))).join("");
    const key = users.includes("1") ? users : file;
    if (!names.has(key)) names.set(key, users.startsWith("1") ? "main" : basename(file, ".js").slice("chunk-".length));
    return names.get(key);
  };
  return new Map(Object.keys(outputs).map((file) => [basename(file), partOf(file)]));
}

/** The body of a function that gives the chunk's exports. They are copied, so none may be assigned to later. */
function linked(text, parts) {
  const load = (path) =>
    path.startsWith(OUTSIDE)
      ? `require("${path.slice(OUTSIDE.length)}")`
      : `loadChunk("${parts.get(basename(path))}","${basename(path)}")`;
  if (text.includes("__esm")) throw new Error("a module that is loaded with require sets its exports too late");
  return text
    .replace(IMPORT, (_, main, all, names, path) => {
      const bound = names?.split(",").map((each) => each.split(" as ")) ?? [];
      const whole = [main, all, ...bound.map(([name, alias]) => name === "default" && alias)].filter(Boolean);
      const picked = `{${bound.filter(([name]) => name !== "default").map((pair) => pair.join(":"))}}`;
      return `var ${[...whole, picked].map((target) => `${target}=${load(path)}`)};`;
    })
    .replace(LATE_IMPORT, (_, path) => {
      const exports = path.startsWith(OUTSIDE) ? `({__proto__:${load(path)},default:${load(path)}})` : load(path);
      return `Promise.resolve().then(()=>${exports})`;
    })
    .replace(EXPORT, (_, names) => `;return{${names.replace(/([\w$]+) as ([\w$]+)/g, "$2:$1")}}`);
}

/** Node loads ASCII ten times as fast as other UTF-8. esbuild escapes strings, and leaves only patterns to be done here. */
function inAscii(text) {
  return text.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The text of each part, by its name. The first of `usual` is the entry point that every run starts from. */
export function partsOf({ outputFiles, metafile }, usual) {
  const parts = partsByChunk(metafile.outputs, usual);
  const members = new Map();
  for (const { path, text } of outputFiles) {
    const [chunk, part] = [basename(path), parts.get(basename(path))];
    // The parentheses make V8 compile the function at once, and not scan it first.
    const member = `"${chunk}":(function(loadChunk,require,bundleUrl){"use strict";${linked(text, parts)}\n})`;
    members.set(part, [...(members.get(part) ?? []), member]);
  }
  return new Map(Array.from(members, ([part, all]) => [part, inAscii(`({${all.join(",\n")}})`)]));
}
