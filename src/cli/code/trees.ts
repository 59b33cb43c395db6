import { createReadStream, readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { isInside, pathFrom, realPathOf, statOf } from "../../read/files/paths.js";
import { fileError } from "../../read/problems.js";
import type { SourceTree } from "../../scan/index.js";
import type { SourceFile } from "../../scan/source-reading.js";
import { isCode, isLeftOut } from "../../scan/sources.js";
import type { OnFolder } from "../designs/gather.js";
import type { Failed } from "../designs/open.js";
import { filesIn, filesMatching } from "../designs/search.js";
import { reasonOf } from "../errors.js";
import { refuseCommittedLink } from "../files/links.js";

interface FoundTrees {
  readonly trees: readonly SourceTree[];
  readonly failed: readonly Failed[];
}

function onDisk(path: string, isNamed = false): SourceFile {
  const read = async (most: number): Promise<Uint8Array> => {
    try {
      return statSync(path).size > most ? await buffer(createReadStream(path, { end: most })) : readFileSync(path);
    } catch (error) {
      throw new Error(`it cannot be read: ${reasonOf(error)}`);
    }
  };
  return { file: path.replaceAll("\\", "/"), isNamed, read };
}

function treeOf(root: string, paths: readonly string[], from = root): SourceTree {
  const own = paths.filter((path) => !isLeftOut(pathFrom(from, path)));
  return { root, files: own.map((path) => onDisk(path)), leftOut: paths.length - own.length };
}

function commonFolder(paths: readonly string[]): string {
  let folder = dirname(paths[0] ?? ".");
  while (!paths.every((path) => isInside(folder, path)) && resolve(folder) !== dirname(resolve(folder))) {
    folder = pathFrom(".", dirname(resolve(folder))) || ".";
  }
  return folder;
}

function refusalOf(operand: string): Error | undefined {
  const stats = statOf(operand);
  if (!stats) return fileError(operand, "there is no such file or folder", "Check the path.");
  if (!stats.isFile()) return fileError(operand, "it is not an ordinary file", "Name a file or a folder.");
  if (isCode(operand)) return undefined;
  return fileError(
    operand,
    "this is not Go, Python, TypeScript, JavaScript or SQL",
    "To audit a design, leave `scan` out.",
  );
}

/** Each folder or pattern is a tree, and the files that are named are one together. */
export async function treesOf(operands: readonly string[], onFolder?: OnFolder): Promise<FoundTrees> {
  const [trees, failed, named]: [SourceTree[], Failed[], string[]] = [[], [], []];
  for (const operand of operands) {
    const search = { onFolder, wants: isCode, onError: (error: unknown) => failed.push({ file: operand, error }) };
    const stats = statOf(operand);
    refuseCommittedLink(operand);
    const matched = !stats && /[*?[{]/.test(operand) ? await filesMatching(operand, search) : undefined;
    if (matched) trees.push(treeOf(operand, matched, commonFolder(matched)));
    else if (stats?.isDirectory()) trees.push(treeOf(operand, filesIn(operand, search)));
    else {
      const refusal = refusalOf(operand);
      onFolder?.(dirname(operand));
      if (refusal) search.onError(refusal);
      else named.push(operand);
    }
  }
  const [only, second] = named;
  if (only)
    trees.unshift({ root: second ? commonFolder(named) : only, files: named.map((path) => onDisk(path, true)) });
  // A file belongs to the first tree that has it.
  const seen = new Set<string>();
  const isFirst = ({ file }: SourceFile): boolean => seen.size < seen.add(realPathOf(file)).size;
  return { trees: trees.map((tree) => ({ ...tree, files: tree.files.filter(isFirst) })), failed };
}
