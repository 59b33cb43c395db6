import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { defineConfig } from "vitest/config";
import { compiledSource } from "./test/compiled-source.js";

const ALL = "test/**/*.test.ts";

/** The long tier loads only the files that have a part in it. */
const longTier = () => ({
  include: globSync(ALL).filter((file) => /\/(?:tiers|live-servers)\.js"/.test(readFileSync(file, "utf8"))),
  testNamePattern: /\[long\]/,
});

export default defineConfig(({ mode }) => ({
  plugins: [compiledSource],
  test: {
    include: [ALL],
    ...(mode === "long" && longTier()),
    provide: { tier: mode },
    // Some files have only long tests.
    passWithNoTests: mode === "quick",
    globalSetup: ["test/scratch.ts", "test/compiled-source.ts"],
    server: { deps: { external: [/[\\/]\.compiled[\\/]/] } },
    // Every core works, and a worker loads the source once for all its files.
    maxWorkers: "100%",
    isolate: false,
    // As in the executable: inlining the model's many closures costs more than it wins.
    execArgv: ["--no-turbo-inlining", "--max-semi-space-size=64"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
