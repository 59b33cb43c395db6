import { basename, extname } from "node:path";
import { readerOf } from "./languages/index.js";
import { tableOf } from "./words.js";

const NOT_OWN_FOLDER =
  /^(node_modules|bower_components|vendor|vendored|third[_-]party|site-packages|\.?venv|__pycache__|\.git|\.next|\.nuxt|\.tox|\.yarn|dist|coverage|_{0,2}generated_{0,2}|tests?|testing|__tests__|testdata|testutils?|e2e|_{0,2}(mocks?|fixtures)_{0,2})$/;
const NOT_OWN_FILE =
  /_test\.(go|py)$|(^|[._-])mocks?([._]\w+)?\.\w+$|^(test_.*|tests|conftest)\.py$|[.-](test|spec|stories|bench|gen|generated)\.[cm]?[jt]sx?$|\.d\.[cm]?ts$|\.(pb|pb\.gw|gen)\.go$|_pb2(_grpc)?\.py$|[._]down\.sql$/;
const GENERATED =
  /^\W*(?:code generated .*do not edit|@generated\b|(?:this (?:file|code) (?:is|was|has been) )?auto(?:matically|-)? ?generated\b)/im;
const GO_TEST_HELPER = /^(?:import |\t)"testing"$/m;
const OTHER_LANGUAGES = tableOf({
  Java: ".java",
  Kotlin: ".kt",
  Scala: ".scala",
  "C#": ".cs",
  Rust: ".rs",
  Ruby: ".rb",
  PHP: ".php",
  Elixir: ".ex",
  Erlang: ".erl",
  Clojure: ".clj",
  Haskell: ".hs",
  Swift: ".swift",
  Dart: ".dart",
  Lua: ".lua",
  Perl: ".pl .pm",
  Zig: ".zig",
  C: ".c",
  "C++": ".cc .cpp .cxx",
  Vue: ".vue",
  Svelte: ".svelte",
});

export const MOST_BYTES = 2 * 1024 * 1024;
const LONGEST_MEAN_LINE = 500;

export function isSqlFile(file: string): boolean {
  return extname(file).toLowerCase() === ".sql";
}

export function otherLanguageOf(file: string): string | undefined {
  return OTHER_LANGUAGES.get(extname(file).toLowerCase());
}

/** Whether a scan reads or counts a file of this name. */
export function isCode(file: string): boolean {
  return !!readerOf(file) || isSqlFile(file) || !!otherLanguageOf(file);
}

/** A test, or generated or vendored code, going by its path from the folder that is scanned. */
export function isLeftOut(path: string): boolean {
  return (
    NOT_OWN_FILE.test(basename(path)) ||
    path
      .split("/")
      .slice(0, -1)
      .some((folder) => NOT_OWN_FOLDER.test(folder))
  );
}

/** It says that it is generated, or is a helper of tests. */
export function isNotOwn(source: string): boolean {
  const head = source.slice(0, 1500);
  return GENERATED.test(head) || GO_TEST_HELPER.test(head);
}

export function linesIn(source: string): number {
  let count = source && !source.endsWith("\n") ? 1 : 0;
  for (let at = source.indexOf("\n"); at >= 0; at = source.indexOf("\n", at + 1)) count++;
  return count;
}

export function isMinified(file: string, source: string): boolean {
  return (
    /\.min\.[cm]?js$/.test(file) ||
    (source.length > 4 * LONGEST_MEAN_LINE && source.length > linesIn(source) * LONGEST_MEAN_LINE)
  );
}
