// Builds the package before npm packs it or installs it from git.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

// A global install from git runs this without the tools of the build, and hands its --global down to any npm in it.
if (!existsSync("node_modules/esbuild")) {
  const flags = ["--global=false", "--prefix=.", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync(process.execPath, [process.env.npm_execpath, "ci", ...flags], { stdio: ["ignore", 2, 2] });
}
await import("./build.mjs");
