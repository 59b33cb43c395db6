import type { BaseDialect } from "../../model/sql.js";
import { type Driver, mysql, postgres, type QueryResult } from "./drivers.js";
import { failureOf, NO_TLS, ServerError, TLS_FAILURE, withinTime } from "./failure.js";
import { mysqlPolicy } from "./tls/mysql.js";
import type { TlsMode } from "./tls/options.js";
import { postgresPolicy } from "./tls/postgres.js";

export type { QueryResult };

/** Every failure is a ServerError. */
export interface Connection {
  readonly dialect: BaseDialect;
  /** Runs one statement, never several. Parameters are `$1` in PostgreSQL and `?` in MySQL. */
  query(sql: string, parameters?: readonly unknown[]): Promise<QueryResult>;
  /** Drops the connection at once, which rolls back what is open. Never fails. */
  close(): void;
}

export function dialectOf(url: string): BaseDialect | undefined {
  if (/^postgres(?:ql)?:\/\//i.test(url)) return "postgres";
  return /^(?:mysql|mariadb):\/\//i.test(url) ? "mysql" : undefined;
}

/** Whether a first try that failed so is made again the other way, as the database's own client would. */
function triesOtherWay(mode: TlsMode, { code = "" }: ServerError, dialect: BaseDialect): boolean {
  if (mode !== "allow" && mode !== "prefer") return false;
  // 28000: pg_hba.conf has no entry for this kind of connection.
  return code === NO_TLS || (dialect === "postgres" && (code === "28000" || TLS_FAILURE.test(code)));
}

function planOf(url: string, dialect: BaseDialect): { mode: TlsMode; start: (tls: boolean) => Promise<Driver> } {
  if (dialect === "mysql") {
    const policy = mysqlPolicy(url);
    return { mode: policy.mode, start: (tls) => mysql(policy, tls) };
  }
  const policy = postgresPolicy(url, process.env);
  return { mode: policy.mode, start: (tls) => postgres(policy, tls) };
}

async function open(url: string, dialect: BaseDialect, limit: number): Promise<Driver> {
  const { mode, start } = planOf(url, dialect);
  const attempt = async (tls: boolean): Promise<Driver> => {
    const driver = await start(tls).catch(() => {
      throw new ServerError("the address cannot be used; percent-encode any special character in its password");
    });
    try {
      await withinTime(driver.ready, limit, driver.close);
      return driver;
    } catch (error) {
      driver.close();
      throw failureOf(error, url, "connecting");
    }
  };
  const startsWithTls = mode !== "disable" && mode !== "allow";
  return attempt(startsWithTls).catch(async (first: ServerError) => {
    if (!triesOtherWay(mode, first, dialect)) throw first;
    return attempt(!startsWithTls).catch((second: unknown) => {
      throw first.code === NO_TLS ? second : first;
    });
  });
}

/** Connecting and each query may take `timeLimit` milliseconds. Past that, the connection is dropped. */
export async function connect(url: string, timeLimit: number, connectingLimit = timeLimit): Promise<Connection> {
  const dialect = dialectOf(url);
  if (!dialect) throw new ServerError("the address does not start with postgres:// or mysql://");
  const driver = await open(url, dialect, connectingLimit);
  return {
    dialect,
    query: (sql, parameters) =>
      withinTime(driver.query(sql, parameters), timeLimit, driver.close).catch((error: unknown) => {
        throw failureOf(error, url, "querying");
      }),
    close: driver.close,
  };
}
