import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../../../package.json" with { type: "json" };
import type { Job, Runner } from "../../integrations/mcp/server.js";
import { pathFrom, repositoryOf, statOf, staysInside } from "../../read/files/paths.js";
import { EXIT, type ExitStatus } from "../errors.js";
import { openSharedArchive, SHARED_ARCHIVE } from "../race-archive.js";

/** The built code lies beside the executable. */
const EXECUTABLE = fileURLToPath(new URL("cli.js", import.meta.url));

/** A client's path is not the user's word: it must exist, which rules out a glob, and lie in the repository. */
function faultOf(file: string, root: string): string | undefined {
  if (!staysInside(root, file)) return `${file} is outside the repository.`;
  return statOf(file) ? undefined : `There is no ${file}. Give its path from ${process.cwd()}.`;
}

/** A leading `./` keeps a file from being taken for a flag or a command. */
function argumentsOf({ command, flags, files = [], words = [] }: Job): string[] {
  const paths = files
    .map((file) => pathFrom(".", resolve(file)))
    .map((path) => (/^\w.*\./.test(path) ? path : `./${path}`));
  return [...(command ? [command] : []), ...flags, "--", ...paths, ...words];
}

/** Each job is a process of its own, so a long search blocks no other call and ends when its call is cancelled. */
function runnerIn(root: string): Runner {
  const archive = openSharedArchive();
  return async (job, signal) => {
    const [fault] = (job.files ?? []).flatMap((file) => faultOf(file, root) ?? []);
    if (fault) return { text: fault, isError: true };
    const child = spawn(process.execPath, [EXECUTABLE, ...argumentsOf(job)], {
      signal,
      env: { ...process.env, NO_COLOR: "1", [SHARED_ARCHIVE]: archive === undefined ? "" : "3" },
      stdio: ["pipe", "pipe", "pipe", archive ?? "ignore"],
    }) as ChildProcessWithoutNullStreams;
    child.stdin.on("error", () => {}).end(job.input);
    const textOf = async (stream: typeof child.stdout): Promise<string> =>
      (await stream.setEncoding("utf8").toArray()).join("");
    const [output, errors, status] = await Promise.all([
      textOf(child.stdout),
      textOf(child.stderr),
      new Promise<number | null>((done, fail) => child.on("close", done).on("error", fail)),
    ]);
    const isError = status === null || status === EXIT.wrong;
    return { text: job.isReport && !isError ? output : output + errors, isError };
  };
}

export async function run(): Promise<ExitStatus> {
  const { serve } = await import("../../integrations/mcp/server.js");
  serve(manifest.version, runnerIn(repositoryOf(".") ?? "."));
  return EXIT.ok;
}
