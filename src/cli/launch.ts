#!/usr/bin/env node
/**
 * The executable. It runs `main.ts` from the parts that the build made of it (`scripts/parts.mjs`), and reads a part
 * only when it is needed. The byte code beside each part spares every run the parsing and compiling. V8 ignores byte
 * code from another version of Node, and compiles as usual.
 */
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";
import { tuneV8 } from "./tune-v8.js";

/** Runs some modules, and gives their exports. */
type Chunk = (load: typeof loadChunk, require: NodeJS.Require, bundleUrl: string) => unknown;
type Part = Readonly<Record<string, Chunk>>;

tuneV8();

const url = pathToFileURL(__filename).href;
const parts = new Map<string, Part>();
const exported = new Map<string, unknown>();

function readPart(name: string): Part {
  const path = join(__dirname, "parts", name);
  const code = readFileSync(`${path}.js`);
  // V8 compares only the length of the source, and would run the byte code of another text that is as long.
  const byteCode = `${path}.${createHash("sha256").update(code).digest("hex").slice(0, 16)}.bytecode`;
  // A part is ASCII, so its text needs no decoding.
  const script = new Script(code.toString("latin1"), {
    filename: `${path}.js`,
    cachedData: existsSync(byteCode) ? readFileSync(byteCode) : undefined,
  });
  // The build sets this for a few sample runs, so that the byte code covers the functions that they call.
  if (process.env.LOGIC_AUDIT_SAVE_BYTECODE)
    process.setMaxListeners(0).on("exit", () => writeFileSync(byteCode, script.createCachedData()));
  const part: Part = script.runInThisContext();
  parts.set(name, part);
  return part;
}

function loadChunk(part: string, chunk: string): unknown {
  if (!exported.has(chunk)) exported.set(chunk, (parts.get(part) ?? readPart(part))[chunk]?.(loadChunk, require, url));
  return exported.get(chunk);
}

loadChunk("main", "main.js");
