// Runs the built command as a process of its own, and measures it.
import { spawn, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const EXECUTABLE = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const REPORT_USAGE =
  "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))";
// Loading extra certificates slows every start of Node, whatever it then runs.
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

export function timed(command, args, cwd, more = {}) {
  const start = performance.now();
  const { stdout, stderr, error } = spawnSync(command, args, {
    cwd,
    env: { ...env, ...more },
    encoding: "utf8",
    maxBuffer: 1 << 30,
  });
  if (error) throw error;
  return { stdout, stderr, seconds: (performance.now() - start) / 1000 };
}

/** The command's JSON answer, with its wall time, CPU time and peak memory. */
export function measured(args, cwd, more = {}) {
  const { stdout, stderr, seconds } = timed(
    process.execPath,
    ["--import", REPORT_USAGE, EXECUTABLE, ...args, "--format", "json"],
    cwd,
    more,
  );
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.trim().split("\n").at(-1));
  return {
    answer: JSON.parse(stdout),
    seconds,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: maxRSS / 1024,
  };
}

/** The seconds of the first audit under `--watch`, and of the one after a save. */
export async function watched(file, before, after, cwd) {
  writeFileSync(join(cwd, file), before);
  const child = spawn(process.execPath, [EXECUTABLE, file, "--watch"], {
    cwd,
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const untilReport = () =>
    new Promise((resolve, reject) => {
      const start = performance.now();
      child.once("exit", () => reject(new Error("--watch ended")));
      child.stderr.on("data", (text) => text.includes("Watching") && resolve((performance.now() - start) / 1000));
    });
  try {
    const first = await untilReport();
    writeFileSync(join(cwd, file), after);
    return { first, again: await untilReport() };
  } finally {
    child.kill();
  }
}
