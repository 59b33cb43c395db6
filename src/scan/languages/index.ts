import { extname } from "node:path";
import type { Grammar } from "../syntax/parser.js";
import { go } from "./go/index.js";
import type { CodeLanguage } from "./language.js";
import { python } from "./python/index.js";
import { script } from "./script/index.js";

const LANGUAGES = [go, python, script];

export function readerOf(file: string): { language: CodeLanguage; grammar: Grammar } | undefined {
  const extension = extname(file).toLowerCase();
  for (const language of LANGUAGES) {
    const grammar = language.grammars[extension];
    if (grammar) return { language, grammar };
  }
  return undefined;
}
