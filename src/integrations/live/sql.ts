import type { Seen } from "../../model/evidence/observations.js";
import type { BaseDialect } from "../../model/sql.js";
import { connect } from "../databases/connect.js";
import { ServerError, timedOut } from "../databases/failure.js";
import { type ReadOnlySession, readingOf } from "./session.js";

const SELECT = /^(?:\s|\(|--[^\n]*\n)*(?:select|with)\b/i;
/** A read-only transaction still lets MySQL write a file. */
const WRITES_A_FILE = /\b(?:outfile|dumpfile)\b/i;

/**
 * The servers' own functions that act outside the transaction, read the server's files or run SQL from a string. They
 * are looked for anywhere in the text, since a quoted name or a comment before the bracket calls them just as well.
 */
const ACTS_OUTSIDE = new RegExp(
  [
    String.raw`\bpg_(?:terminate|cancel|reload|rotate|promote|switch|create|drop|copy|read|ls|file|log|backup|start|stop|import|notify)(?:_\w+)?\b`,
    String.raw`\bpg_(?:stat_file|\w*_reset|(?:try_)?advisory|logical|replication_(?:slot_advance|origin_)|wal_replay)\w*`,
    String.raw`\b(?:lo_(?:import|export|unlink)|dblink\w*|set_config|setval|nextval|query_to_xml\w*|ts_stat|ts_rewrite|crosstab\d?)\b`,
    String.raw`\b(?:load_file|get_lock|release_all_locks|sys_exec|sys_eval|(?:group_replication|asynchronous_connection|audit_log|keyring)_\w+(?=\W*\())\b`,
    // PostgreSQL's escaped names could spell any of them.
    '\\bU&"',
  ].join("|"),
  "i",
);

/** The server stops a slow query itself, and returns no more rows than it takes to see that there are too many. */
function settingsOf(dialect: BaseDialect, limit: number): string[] {
  if (dialect === "postgres") return [`SET LOCAL statement_timeout = ${limit}`, "SET LOCAL DateStyle = ISO"];
  return [
    "SET time_zone = '+00:00', sql_select_limit = 2",
    `SET /*!50708 max_execution_time = ${limit}, */ lock_wait_timeout = ${Math.ceil(limit / 1000)}`,
  ];
}

function seenOf(cell: unknown): Seen {
  return Buffer.isBuffer(cell) ? cell.toString() : (cell as Seen);
}

export async function openSql(url: string, timeLimit: number): Promise<ReadOnlySession> {
  const connection = await connect(url, timeLimit);
  const { dialect } = connection;
  const select = async (query: string): ReturnType<typeof connection.query> => {
    if (dialect === "mysql") return connection.query(query);
    await connection.query(`DECLARE observed NO SCROLL CURSOR FOR ${query}`);
    return connection.query("FETCH 2 FROM observed");
  };
  return {
    async read(query) {
      if (!SELECT.test(query) || ACTS_OUTSIDE.test(query) || (dialect === "mysql" && WRITES_A_FILE.test(query))) {
        throw new ServerError("its query is not a plain SELECT, and was not sent");
      }
      await connection.query("START TRANSACTION READ ONLY");
      try {
        for (const setting of settingsOf(dialect, Math.min(Math.ceil(timeLimit), 2 ** 31 - 1)))
          await connection.query(setting);
        const started = performance.now();
        const [row, another] = (await select(query)).rows;
        // Some of MySQL's functions return a value, and no error, when the server cuts them short.
        if (performance.now() - started >= timeLimit) throw timedOut(timeLimit);
        if (another) throw new ServerError("its query returns more than one row");
        if (!row) return { value: null };
        return readingOf(Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, seenOf(cell)])));
      } finally {
        // If the connection is gone, so is the transaction, and the first failure is the one to tell.
        await connection.query("ROLLBACK").catch(() => {});
      }
    },
    close: connection.close,
  };
}
