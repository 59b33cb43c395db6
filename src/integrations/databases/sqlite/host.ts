import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ServerError } from "../failure.js";
import type { Host, Live, Tables } from "../live.js";
import { folderWith } from "../programs.js";
import { NotReplayable } from "../scratch/layout.js";
import { definitionOf } from "./render.js";
import { checked, SqliteSessions } from "./sessions.js";
import { Shell } from "./shell.js";

export function findSqlite(): string | undefined {
  const folder = folderWith(["sqlite3"]);
  return folder && join(folder, "sqlite3");
}

/** Database files in WAL mode, each in a temporary folder of its own. */
export class SqliteHost implements Host {
  #shells: Shell[] = [];
  #folder: string | undefined;
  #closed = false;

  constructor(private readonly program: string) {}

  async withTables<Result>({ layoutIn, rowsOf }: Tables, work: (live: Live) => Promise<Result>): Promise<Result> {
    const layout = layoutIn("main");
    const stores = new Set(Array.from(layout.tables.values(), ({ entity }) => entity.store));
    if (stores.size > 1) throw new NotReplayable("its tables are in several SQLite files");
    const definition = definitionOf(layout, rowsOf);
    this.#folder = mkdtempSync(join(tmpdir(), "logic-audit-sqlite-"));
    const file = join(this.#folder, "scratch.db");
    try {
      const observer = await this.#connect(
        file,
        "PRAGMA journal_mode = WAL",
        "PRAGMA foreign_keys = OFF",
        ...definition,
      );
      return await work(new SqliteSessions(layout, observer, () => this.#connect(file, "PRAGMA foreign_keys = ON")));
    } finally {
      await this.#remove();
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#remove();
  }

  async #connect(file: string, ...first: string[]): Promise<Shell> {
    if (this.#closed) throw new ServerError("it was interrupted");
    const shell = new Shell(this.program, file);
    this.#shells.push(shell);
    checked(await shell.run("PRAGMA synchronous = OFF", ...first));
    return shell;
  }

  async #remove(): Promise<void> {
    const shells = this.#shells;
    for (const shell of shells) shell.close();
    await Promise.all(shells.map(({ ended }) => ended));
    this.#shells = [];
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
