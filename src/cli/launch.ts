#!/usr/bin/env node
/**
 * The executable. It runs the bundle of `main.ts` from the byte code that the build saved beside it, which spares
 * every run the parsing and compiling. V8 ignores byte code from another version of Node, and compiles as usual.
 */
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

const bundle = new URL("main.cjs", import.meta.url);
const code = readFileSync(bundle);
// V8 compares only the length of the source, and would run the byte code of another bundle that is as long.
const byteCode = new URL(`main.${createHash("sha256").update(code).digest("hex").slice(0, 16)}.bytecode`, bundle);

// A long search makes much garbage. Left alone, V8 lets the heap grow to four times what is in use.
setFlagsFromString("--heap-growing-percent=50");
// The model is many small closures. Inlining them costs the compiler more time than a run of seconds wins back.
setFlagsFromString("--no-turbo-inlining");

const script = new Script(`(function (require, bundleUrl) {${code}\n})`, {
  filename: fileURLToPath(bundle),
  cachedData: existsSync(byteCode) ? readFileSync(byteCode) : undefined,
});
// The build sets this for a few sample runs, so that the byte code covers the functions that they call.
if (process.env.LOGIC_AUDIT_SAVE_BYTECODE) process.on("exit", () => writeFileSync(byteCode, script.createCachedData()));
script.runInThisContext()(createRequire(bundle), bundle.href);
