// Runs the built command as a process of its own, and measures it.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const EXECUTABLE = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const REPORT_USAGE =
  "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))";
// Loading extra certificates slows every start of Node, whatever it then runs.
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

export function timed(command, args, cwd) {
  const start = performance.now();
  const { stdout, stderr, error } = spawnSync(command, args, { cwd, env, encoding: "utf8", maxBuffer: 1 << 30 });
  if (error) throw error;
  return { stdout, stderr, seconds: (performance.now() - start) / 1000 };
}

/** The command's JSON answer, with its wall time, CPU time and peak memory. */
export function measured(args, cwd) {
  const { stdout, stderr, seconds } = timed(
    process.execPath,
    ["--import", REPORT_USAGE, EXECUTABLE, ...args, "--format", "json"],
    cwd,
  );
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.trim().split("\n").at(-1));
  return {
    answer: JSON.parse(stdout),
    seconds,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: maxRSS / 1024,
  };
}
