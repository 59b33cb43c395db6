/** A PostgreSQL of our own, from the installed programs. It listens only on a socket in a private folder. */
import { execFileSync } from "node:child_process";
import { chownSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { connect } from "./connect.js";
import { OwnServer, START_LIMIT_MILLISECONDS } from "./own-server.js";
import { folderWith } from "./programs.js";

/** Where packages keep the programs off the PATH: a folder, and how the name of each version in it starts. */
const HOMES = [
  ["/usr/lib/postgresql", ""],
  ["/usr", "pgsql-"],
  ["/opt/homebrew/opt", "postgresql"],
  ["/usr/local/opt", "postgresql"],
  ["/Applications/Postgres.app/Contents/Versions", ""],
] as const;

function versionsIn(home: string, prefix: string): string[] {
  const names = existsSync(home) ? readdirSync(home).filter((name) => name.startsWith(prefix)) : [];
  return names.sort((a, b) => b.localeCompare(a, "en", { numeric: true })).map((name) => join(home, name, "bin"));
}

/** The folder that holds `initdb` and `postgres`. */
export function findPostgres(): string | undefined {
  return folderWith(
    ["initdb", "postgres"],
    HOMES.flatMap(([home, prefix]) => versionsIn(home, prefix)),
  );
}

/** PostgreSQL refuses to run as root. */
function unprivileged(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const idOf = (flag: string): number => Number(execFileSync("/usr/bin/id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: idOf("-u"), gid: idOf("-g") };
}

export class Throwaway extends OwnServer {
  constructor(programs: string) {
    super({ title: "PostgreSQL", name: "postgres", programs, signal: "SIGQUIT", owner: unprivileged() });
  }

  async start(): Promise<string> {
    if (this.kind.owner) chownSync(this.folder, this.kind.owner.uid, this.kind.owner.gid);
    const data = join(this.folder, "data");
    const init = this.run("initdb", ["-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]);
    while (init.exitCode !== 0) await this.pause(init);
    const server = this.run("postgres", ["-D", data, "-k", this.folder, "-h", "", "-p", "5432", "-F"]);
    const url = `postgres://postgres@localhost:5432/postgres?sslmode=disable&host=${encodeURIComponent(this.folder)}`;
    for (;;) {
      await this.pause(server);
      const connection = await connect(url, START_LIMIT_MILLISECONDS).catch(() => undefined);
      connection?.close();
      if (connection) return url;
    }
  }
}
