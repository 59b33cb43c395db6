import type { Dialect } from "../../model/sql.js";
import { failureOf, ServerError, withinTime } from "./failure.js";

export interface Result {
  /** Times are text. Big and exact numbers are numbers where that loses nothing, and otherwise text. */
  readonly rows: readonly Readonly<Record<string, unknown>>[];
  /** Rows returned or matched. */
  readonly count: number;
}

/** Every failure is a ServerError. */
export interface Connection {
  readonly dialect: Dialect;
  /** Runs one statement, never several. Parameters are `$1` in PostgreSQL and `?` in MySQL. */
  query(sql: string, parameters?: readonly unknown[]): Promise<Result>;
  /** Drops the connection at once, which rolls back what is open. Never fails. */
  close(): void;
}

interface Driver extends Omit<Connection, "dialect"> {
  readonly ready: Promise<unknown>;
}

const POSTGRES_EXACT_NUMBERS = [20, 1700];
const POSTGRES_TIMES = [1082, 1114, 1184, 1186];

export function dialectOf(url: string): Dialect | undefined {
  if (/^postgres(?:ql)?:\/\//i.test(url)) return "postgres";
  return /^(?:mysql|mariadb):\/\//i.test(url) ? "mysql" : undefined;
}

function exactNumber(text: string): number | string {
  const digits = text.replace(/(\.\d*?)0+$/, "$1").replace(/\D/g, "");
  return digits && digits.length <= 15 ? Number(text) : text;
}

async function postgres(url: string): Promise<Driver> {
  const { default: pg } = await import("pg");
  const client = new pg.Client({ connectionString: url, application_name: "logic-audit" });
  for (const type of POSTGRES_EXACT_NUMBERS) client.setTypeParser(type, exactNumber);
  for (const type of POSTGRES_TIMES) client.setTypeParser(type, String);
  // A connection that breaks while idle fails its next query.
  client.on("error", () => {});
  return {
    ready: client.connect(),
    async query(text, parameters = []) {
      const statement = { text, values: [...parameters], queryMode: "extended" };
      const { rows, rowCount } = await client.query(statement);
      return { rows, count: rowCount ?? 0 };
    },
    close() {
      client.end().catch(() => {});
      client.connection.stream.destroy();
    },
  };
}

async function mysql(url: string): Promise<Driver> {
  const { default: driver } = await import("mysql2");
  const address = new URL(url);
  address.searchParams.delete("multipleStatements");
  const connection = driver.createConnection({
    uri: address.href,
    dateStrings: true,
    supportBigNumbers: true,
    typeCast(field, next) {
      const value = next();
      return field.type === "NEWDECIMAL" && typeof value === "string" ? exactNumber(value) : value;
    },
  });
  connection.on("error", () => {});
  const client = connection.promise();
  return {
    ready: client.connect(),
    async query(sql, parameters) {
      const [result] = await (parameters?.length ? client.execute(sql, parameters as never[]) : client.query(sql));
      if (!Array.isArray(result)) return { rows: [], count: result.affectedRows };
      return { rows: result as Result["rows"], count: result.length };
    },
    close() {
      connection.destroy();
      // The driver only half closes its socket, which a silent server would leave open for good.
      (connection as unknown as { stream: { destroy(): void } }).stream.destroy();
    },
  };
}

/** Connecting and each query may take `timeLimit` milliseconds. Past that, the connection is dropped. */
export async function connect(url: string, timeLimit: number, connectingLimit = timeLimit): Promise<Connection> {
  const dialect = dialectOf(url);
  if (!dialect) throw new ServerError("the address does not start with postgres:// or mysql://");
  const driver = await (dialect === "postgres" ? postgres(url) : mysql(url)).catch(() => {
    throw new ServerError("the address cannot be used; percent-encode any special character in its password");
  });
  try {
    await withinTime(driver.ready, connectingLimit, driver.close);
  } catch (error) {
    driver.close();
    throw failureOf(error, url, "connecting");
  }
  return {
    dialect,
    query: (sql, parameters) =>
      withinTime(driver.query(sql, parameters), timeLimit, driver.close).catch((error: unknown) => {
        throw failureOf(error, url, "querying");
      }),
    close: driver.close,
  };
}
