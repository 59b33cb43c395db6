import { spawnSync } from "node:child_process";

/** The files of a repository at one commit. */
export interface Revision {
  /** What the user calls it. */
  readonly name: string;
  /** Paths are from the repository's root. Undefined where there is no such file. */
  read(path: string): Promise<Uint8Array | undefined>;
  /** The path that a file of the working tree had then. Undefined for one that did not exist. */
  pathOf(path: string): string | undefined;
}

/** Undefined where git fails or is not installed. */
function git(root: string, ...args: string[]): Buffer | undefined {
  const { status, stdout } = spawnSync("git", args, { cwd: root, maxBuffer: 1 << 28 });
  return status === 0 ? stdout : undefined;
}

function fields(output: Buffer | undefined): string[] {
  return output?.toString().split("\0").slice(0, -1) ?? [];
}

/** The earlier path of each file that has been renamed since a commit. */
function renamesSince(root: string, commit: string): Map<string, string> {
  const parts = fields(git(root, "diff", "--name-status", "-z", "--find-renames", "--diff-filter=R", commit, "--"));
  const renames = new Map<string, string>();
  for (let at = 0; at < parts.length; at += 3) renames.set(parts[at + 2] ?? "", parts[at + 1] ?? "");
  return renames;
}

/** Undefined where the clone at `root` has no such commit. */
export function localRevision(root: string, ref: string): Revision | undefined {
  const commit = git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`)
    ?.toString()
    .trim();
  if (!commit) return undefined;
  const paths = new Set(fields(git(root, "ls-tree", "-r", "-z", "--name-only", "--full-tree", commit)));
  const renames = renamesSince(root, commit);
  return {
    name: ref,
    read: async (path) => git(root, "cat-file", "blob", `${commit}:${path}`),
    pathOf: (path) => renames.get(path) ?? (paths.has(path) ? path : undefined),
  };
}
