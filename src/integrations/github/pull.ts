import { encodePath } from "../../report/markdown/escape.js";
import { type GitHub, isRefusal } from "./client.js";

/** Names one pull request. */
export interface Pull {
  readonly owner: string;
  readonly repo: string;
  readonly number: number;
}

/** The commits at the two ends of a pull request. */
export interface Ends {
  readonly base: { readonly ref: string; readonly sha: string };
  readonly head: { readonly sha: string };
}

export interface ChangedFile {
  /** From the repository's root. */
  readonly path: string;
  /** Its path on the base branch. Undefined for a new file. */
  readonly before?: string;
  readonly removed: boolean;
}

export async function endsOf(github: GitHub, { owner, repo, number }: Pull): Promise<Ends> {
  const { data } = await github.request("GET /repos/{owner}/{repo}/pulls/{pull_number}", {
    owner,
    repo,
    pull_number: number,
  });
  return data;
}

/** Where the head left the base branch. `base.sha` is only that branch's tip. */
export async function mergeBaseOf(github: GitHub, { owner, repo }: Pull, { base, head }: Ends): Promise<string> {
  try {
    const { data } = await github.request("GET /repos/{owner}/{repo}/compare/{basehead}", {
      owner,
      repo,
      basehead: `${base.sha}...${head.sha}`,
      per_page: 1,
    });
    return data.merge_base_commit.sha;
  } catch (error) {
    // The answer for two commits with no common ancestor.
    if (isRefusal(error) && error.status === 404) return base.sha;
    throw error;
  }
}

export async function changesOf(github: GitHub, { owner, repo, number }: Pull): Promise<ChangedFile[]> {
  const files = await github.paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/files", {
    owner,
    repo,
    pull_number: number,
    per_page: 100,
  });
  return files.map(({ filename, status, previous_filename: previous }) => ({
    path: filename,
    before: status === "added" || status === "copied" ? undefined : (previous ?? filename),
    removed: status === "removed",
  }));
}

/** A file's bytes at a commit, or undefined where it has no such file. */
export async function contentOf(
  github: GitHub,
  { owner, repo }: Pull,
  sha: string,
  path: string,
): Promise<Uint8Array | undefined> {
  try {
    // The path's slashes stay as they are, which a template's parameter would encode.
    const { data } = await github.request(`GET /repos/{owner}/{repo}/contents/${encodePath(path)}`, {
      owner,
      repo,
      ref: sha,
    });
    if (data.encoding === "base64") return Buffer.from(data.content, "base64");
    if (data.type !== "file") return undefined;
    // A file over 1 MB comes without its content.
    const blob = await github.request("GET /repos/{owner}/{repo}/git/blobs/{file_sha}", {
      owner,
      repo,
      file_sha: data.sha,
    });
    return Buffer.from(blob.data.content, "base64");
  } catch (error) {
    if (isRefusal(error) && error.status === 404) return undefined;
    throw error;
  }
}
