import type { SslOptions } from "mysql2";
import type { Client } from "pg";
import { ServerError } from "./failure.js";
import type { MysqlPolicy } from "./tls/mysql.js";
import { isVerified } from "./tls/options.js";
import type { PostgresPolicy } from "./tls/postgres.js";

export interface QueryResult {
  /** Times are text. Big and exact numbers are numbers where that loses nothing, and otherwise text. */
  readonly rows: readonly Readonly<Record<string, unknown>>[];
  /** Rows returned or matched. */
  readonly count: number;
}

export interface Driver {
  readonly ready: Promise<unknown>;
  query(sql: string, parameters?: readonly unknown[]): Promise<QueryResult>;
  close(): void;
}

const POSTGRES_EXACT_NUMBERS = [20, 1700];
const POSTGRES_TIMES = [1082, 1114, 1184, 1186];

function exactNumber(text: string): number | string {
  const digits = text.replace(/(\.\d*?)0+$/, "$1").replace(/\D/g, "");
  return digits && digits.length <= 15 ? Number(text) : text;
}

/** The driver binds a login to its TLS channel where it can, and cannot insist. This ends any other login unanswered. */
function requireChannelBinding({ connection }: Client, isEncrypted: boolean): void {
  let isBound = false;
  const refuse = (): void => {
    connection.stream.destroy(new ServerError("channel_binding=require was given, and the server's login has none"));
  };
  connection.on("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
    if (!isEncrypted || !mechanisms.includes("SCRAM-SHA-256-PLUS")) refuse();
  });
  connection.on("authenticationSASLFinal", () => {
    isBound = true;
  });
  connection.on("authenticationCleartextPassword", refuse).on("authenticationMD5Password", refuse);
  connection.on("readyForQuery", () => isBound || refuse());
}

export async function postgres(
  { address, mode, context, channelBinding }: PostgresPolicy,
  tls: boolean,
): Promise<Driver> {
  const { default: pg } = await import("pg");
  const client = new pg.Client({
    connectionString: address,
    application_name: "logic-audit",
    enableChannelBinding: tls && channelBinding !== "disable",
    ssl: tls && {
      ...context,
      rejectUnauthorized: isVerified(mode) || context.ca !== undefined,
      ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
    },
  });
  if (channelBinding === "require") requireChannelBinding(client, tls);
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

export async function mysql({ address, mode, context, login }: MysqlPolicy, tls: boolean): Promise<Driver> {
  const { default: driver } = await import("mysql2");
  const ssl = { ...context, rejectUnauthorized: isVerified(mode), verifyIdentity: mode === "verify-full" };
  const connection = driver.createConnection({
    uri: address,
    ...login,
    ssl: tls ? (ssl as SslOptions) : undefined,
    dateStrings: true,
    // With this flag, an upsert that changes nothing would count as an insert does.
    flags: ["-FOUND_ROWS"],
    supportBigNumbers: true,
    typeCast(field, next) {
      const value = next();
      return field.type === "NEWDECIMAL" && typeof value === "string" ? exactNumber(value) : value;
    },
  });
  connection.on("error", () => {});
  // For an IP address the driver gives TLS no name, and Node would hold the certificate against "localhost".
  Object.assign((connection as unknown as { stream: object }).stream, { _host: connection.config.host });
  const client = connection.promise();
  return {
    ready: client.connect(),
    async query(sql, parameters) {
      const [result] = await (parameters?.length ? client.execute(sql, parameters as never[]) : client.query(sql));
      // An UPDATE counts the rows that it matched, which its summary gives first.
      const matched = /^(UPDATE|WITH)\b/i.test(sql) && "info" in result ? /\d+/.exec(result.info)?.[0] : undefined;
      if (!Array.isArray(result)) return { rows: [], count: Number(matched ?? result.affectedRows) };
      return { rows: result as QueryResult["rows"], count: result.length };
    },
    close() {
      connection.destroy();
      // The driver only half closes its socket, which a silent server would leave open for good.
      (connection as unknown as { stream: { destroy(): void } }).stream.destroy();
    },
  };
}
