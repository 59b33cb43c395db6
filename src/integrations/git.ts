import { spawnSync } from "node:child_process";

/** The files of a repository at one commit. */
export interface Revision {
  /** What the user calls it. */
  readonly name: string;
  /** Paths are from the repository's root. Undefined where there is no such file. */
  read(path: string): Promise<Uint8Array | undefined>;
  /** The path that a file of the working tree had then. Undefined for one that did not exist. */
  pathOf(path: string): string | undefined;
  /** The paths that hold something else in the working tree, or nothing. */
  changedPaths(): readonly string[];
}

/** Undefined where git fails or is not installed. */
function git(root: string, ...args: string[]): Buffer | undefined {
  const { status, stdout } = spawnSync("git", args, { cwd: root, maxBuffer: 1 << 28 });
  return status === 0 ? stdout : undefined;
}

function answer(root: string, ...args: string[]): string | undefined {
  return git(root, ...args)
    ?.toString()
    .trim();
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

export function isTracked(folder: string, name: string): boolean {
  return git(folder, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", name) !== undefined;
}

/** The files that the next commit will hold, from the root. */
export function stagedFiles(root: string): string[] {
  return fields(git(root, "ls-files", "-z", "--cached"));
}

/** The files that are committed although a rule of git's ignores them, from the root. */
export function trackedDespiteRules(root: string): string[] {
  return fields(git(root, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"));
}

/** Undefined where the clone at `root` has no such commit. */
export function commitOf(root: string, ref: string): string | undefined {
  return answer(root, "rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`);
}

/** Whether the ref names the branch that is checked out, and that has no commit yet. */
export function isUnborn(root: string, ref: string): boolean {
  const branch = answer(root, "symbolic-ref", "--quiet", "--short", "HEAD");
  return branch !== undefined && !commitOf(root, "HEAD") && ["HEAD", "@", branch].includes(ref);
}

export function isShallow(root: string): boolean {
  return answer(root, "rev-parse", "--is-shallow-repository") === "true";
}

/** From the commit's own text, which names them in a shallow clone too. */
export function parentsOfHead(root: string): string[] {
  const [header = ""] = answer(root, "cat-file", "commit", "HEAD")?.split("\n\n") ?? [];
  return header.match(/(?<=^parent )\w+$/gm) ?? [];
}

/** Where the working tree left a commit's history. Undefined where the clone shows no common ancestor. */
export function mergeBaseWith(root: string, commit: string): string | undefined {
  // During a merge, the working tree already holds the other side.
  const heads = ["HEAD", ...(commitOf(root, "MERGE_HEAD") ? ["MERGE_HEAD"] : [])];
  return answer(root, "merge-base", commit, ...heads) ?? parentsOfHead(root).find((parent) => parent === commit);
}

/** What there was before the first commit. */
export function emptyRevision(name: string): Revision {
  return { name, read: async () => undefined, pathOf: () => undefined, changedPaths: () => [] };
}

/** Undefined where the clone at `root` has no such commit. */
export function localRevision(root: string, ref: string, name = ref): Revision | undefined {
  const commit = commitOf(root, ref);
  if (!commit) return undefined;
  const paths = new Set(fields(git(root, "ls-tree", "-r", "-z", "--name-only", "--full-tree", commit)));
  const renames = renamesSince(root, commit);
  return {
    name,
    read: async (path) => git(root, "cat-file", "blob", `${commit}:${path}`),
    pathOf: (path) => renames.get(path) ?? (paths.has(path) ? path : undefined),
    changedPaths: () => fields(git(root, "diff", "--name-only", "-z", "--no-renames", commit, "--")),
  };
}
