import { describe, it } from "vitest";
import type { Dialect } from "../src/model/sql.js";

const VARIABLES = { postgres: "LOGIC_AUDIT_TEST_POSTGRES", mysql: "LOGIC_AUDIT_TEST_MYSQL" } as const;

/** Defines the tests once for each server, and for one with no address says that they were skipped. */
export function describeLive(
  title: string,
  define: (dialect: Dialect, url: string) => void,
  dialects: readonly Dialect[] = ["postgres", "mysql"],
) {
  for (const dialect of dialects) {
    const url = process.env[VARIABLES[dialect]];
    if (!url) process.stderr.write(`Live tests skipped: ${title} (${VARIABLES[dialect]} is not set)\n`);
    describe(`${title}, on a live ${dialect}`, () => (url ? define(dialect, url) : it.skip("needs a server")));
  }
}
