// What the checks of the source's shape share.
import { readdirSync, readFileSync } from "node:fs";
import { posix, sep } from "node:path";

const RELATIVE_IMPORT = /(?:from|import)\s*\(?\s*"(\.[^"]+)"/g;

/** Each file under `root`, by its path from there, with its text and the paths that it imports. Types count too. */
export function sourceFiles(root) {
  const paths = readdirSync(root, { recursive: true }).filter((path) => /(?<!\.d)\.ts$/.test(path));
  return paths.sort().map((written) => {
    const path = written.replaceAll(sep, "/");
    const text = readFileSync(`${root}/${path}`, "utf8");
    const targets = [...text.matchAll(RELATIVE_IMPORT)].map(([, target]) => posix.join(posix.dirname(path), target));
    return { path, text, imports: targets.map((target) => target.replace(/\.js$/, ".ts")) };
  });
}
