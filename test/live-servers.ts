import { REACH } from "../src/integrations/databases/hosts.js";
import type { Host } from "../src/integrations/databases/live.js";
import { SqliteHost } from "../src/integrations/databases/sqlite/host.js";
import type { Dialect } from "../src/model/sql.js";
import { describeWith } from "./tiers.js";

const VARIABLES = {
  postgres: "LOGIC_AUDIT_TEST_POSTGRES",
  mysql: "LOGIC_AUDIT_TEST_MYSQL",
  mongodb: "LOGIC_AUDIT_TEST_MONGODB",
  sqlite: "LOGIC_AUDIT_TEST_SQLITE",
} as const;

/** For SQLite, the address is the path of its program. */
export function hostAt(dialect: Dialect, url: string): Host {
  return dialect === "sqlite" ? new SqliteHost(url) : REACH[dialect].address.host(url);
}

/** Defines the tests once for each server, and for one with no address says that they were skipped. */
export function describeLive(
  title: string,
  define: (dialect: Dialect, url: string) => void,
  dialects: readonly Dialect[] = ["postgres", "mysql"],
) {
  for (const dialect of dialects) {
    const url = process.env[VARIABLES[dialect]];
    describeWith(url, `${title}, on a live ${dialect}`, () => define(dialect, url));
  }
}
