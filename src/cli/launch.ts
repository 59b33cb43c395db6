#!/usr/bin/env node
/**
 * The executable. It runs the bundle of `main.ts` from the byte code that the build saved beside it, which spares
 * every run the parsing and compiling. V8 ignores byte code from another version of Node, and compiles as usual.
 */

// An `import` of one of Node's modules also loads all that it could ever hand out, such as streams and Web Crypto.
const { createHash } = process.getBuiltinModule("node:crypto");
const { existsSync, readFileSync, writeFileSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const { fileURLToPath } = process.getBuiltinModule("node:url");
const { setFlagsFromString } = process.getBuiltinModule("node:v8");
const { Script } = process.getBuiltinModule("node:vm");
// Node's own byte code fits only the flags that it started with, so what every run needs is loaded before they change.
for (const name of ["child_process", "os", "perf_hooks", "worker_threads"]) process.getBuiltinModule(name);

const bundle = new URL("main.cjs", import.meta.url);
const code = readFileSync(bundle);
// V8 compares only the length of the source, and would run the byte code of another bundle that is as long.
const byteCode = new URL(`main.${createHash("sha256").update(code).digest("hex").slice(0, 16)}.bytecode`, bundle);

// A long search makes much garbage. Left alone, V8 lets the heap grow to four times what is in use.
setFlagsFromString("--heap-growing-percent=50");
// The model is many small closures. Inlining them costs the compiler more time than a run of seconds wins back.
setFlagsFromString("--no-turbo-inlining");

// The build makes the bundle one function, in ASCII, so its text needs no decoding and no copy.
const script = new Script(code.toString("latin1"), {
  filename: fileURLToPath(bundle),
  cachedData: existsSync(byteCode) ? readFileSync(byteCode) : undefined,
});
// The build sets this for a few sample runs, so that the byte code covers the functions that they call.
if (process.env.LOGIC_AUDIT_SAVE_BYTECODE) process.on("exit", () => writeFileSync(byteCode, script.createCachedData()));
script.runInThisContext()(createRequire(bundle), bundle.href);
