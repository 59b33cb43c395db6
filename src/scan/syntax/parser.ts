import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Language, Parser } from "web-tree-sitter";
import { remembered } from "../../model/collections.js";
import WASM_FILES from "./grammars.json" with { type: "json" };
import { copyTree, type Parsed } from "./tree.js";

export type Grammar = Exclude<keyof typeof WASM_FILES, "runtime">;

/** The parser reports after every hundred steps. Sound code takes under two steps a character. */
const REPORTS_PER_CHARACTER = 0.2;
const LEAST_REPORTS = 1000;

/** The build puts these beside the bundle. Run from source, they are still in their packages. */
function wasm(name: keyof typeof WASM_FILES): Buffer {
  const shipped = new URL(`grammars/${name}.wasm`, import.meta.url);
  return readFileSync(existsSync(shipped) ? shipped : createRequire(import.meta.url).resolve(WASM_FILES[name]));
}

let runtime: Promise<void> | undefined;
const parsers = new Map<Grammar, Promise<Parser>>();

async function load(grammar: Grammar): Promise<Parser> {
  runtime ??= Parser.init({ wasmBinary: wasm("runtime") });
  await runtime;
  return new Parser().setLanguage(await Language.load(wasm(grammar)));
}

/** Undefined for a text that takes too many steps, which are counted so that the outcome is the same on any machine. */
export async function parse(grammar: Grammar, source: string): Promise<Parsed | undefined> {
  const parser = await remembered(parsers, grammar, () => load(grammar));
  let budget = LEAST_REPORTS + source.length * REPORTS_PER_CHARACTER;
  const tree = parser.parse(source, null, { progressCallback: () => budget-- < 0 });
  if (!tree) {
    parser.reset();
    return undefined;
  }
  try {
    return copyTree(tree, source);
  } finally {
    tree.delete();
  }
}
