import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import type { Revision } from "../../integrations/git.js";
import type { ScanReport } from "../../model/scan.js";
import { isInside, pathFrom, statOf } from "../../read/files/paths.js";
import { type Baseline, compare } from "../../report/baseline.js";
import { type SourceTree, scan } from "../../scan/index.js";
import type { SourceFile } from "../../scan/source-reading.js";
import { isCode, isLeftOut } from "../../scan/sources.js";
import { IsIgnored } from "../designs/search.js";
import { progressLine } from "../progress.js";

export type Compared = ScanReport & { readonly baseline?: Baseline };

export async function scanAll(trees: readonly SourceTree[], timeout?: number): Promise<ScanReport[]> {
  // Reading a tree is many small calls in one long loop, which wins back the inlining that launch.ts turns off.
  setFlagsFromString("--turbo-inlining");
  const line = progressLine();
  try {
    return await scan(trees, { timeout, onProgress: line?.show });
  } finally {
    line?.erase();
  }
}

/** A tree as it was. What has not changed since is read from the disk, which is far quicker than from git. */
function treeAt(tree: SourceTree, root: string, revision: Revision, changed: ReadonlySet<string>): SourceTree {
  const earlier = (file: string, path: string): SourceFile => ({
    file,
    read: async () => (await revision.read(path)) ?? new Uint8Array(),
  });
  const renamed = new Set<string>();
  const kept = tree.files.flatMap((source) => {
    const before = revision.pathOf(pathFrom(root, source.file));
    if (before === undefined) return [];
    renamed.add(before);
    return [changed.has(before) ? { ...source, ...earlier(source.file, before) } : source];
  });
  const ignored = IsIgnored.around(root);
  const wasInTree = (path: string, file: string): boolean =>
    isCode(path) && isInside(tree.root, file) && !isLeftOut(pathFrom(tree.root, file)) && !ignored.has(file);
  const removed = [...changed].flatMap((path) => {
    const file = pathFrom(".", join(root, path));
    return !renamed.has(path) && !statOf(file) && wasInTree(path, file) ? [earlier(file, path)] : [];
  });
  return { ...tree, files: [...kept, ...removed] };
}

/** Compares each scan with that of the same tree at a revision of the repository at `root`. */
export async function againstRevision(
  scans: readonly ScanReport[],
  trees: readonly SourceTree[],
  root: string,
  revision: Revision,
  timeout?: number,
): Promise<Compared[]> {
  const changed = new Set(revision.changedPaths());
  const then = trees.map((tree) => treeAt(tree, root, revision, changed));
  const isSame = then.every(
    ({ files }, at) =>
      files.length === trees[at]?.files.length && files.every((file, index) => file === trees[at]?.files[index]),
  );
  const before = isSame ? scans : await scanAll(then, timeout);
  return scans.map((now, at) => ({ ...now, baseline: compare(now, before[at], revision.name) }));
}
