/** What went wrong with a server, in words that hold no part of its address. */
export class ServerError extends Error {
  constructor(
    message: string,
    /** PostgreSQL's SQLSTATE, MySQL's `ER_` name, or the system's own code. */
    readonly code?: string,
  ) {
    super(message);
    this.name = "ServerError";
  }
}

export const TIMED_OUT = "ETIMEDOUT";
export const NO_TLS = "HANDSHAKE_NO_SSL_SUPPORT";
export const TLS_FAILURE = /^(?:\w*CERT|ERR_TLS|ERR_O?SSL|UNABLE_TO_|HANDSHAKE_\w*SSL|EPROTO$)/;

const REASONS: readonly (readonly [RegExp, string])[] = [
  [/^ECONNREFUSED/, "the connection was refused"],
  [/^(?:ENOTFOUND|EAI_AGAIN)/, "the host was not found"],
  [/^(?:EHOSTUNREACH|ENETUNREACH|ETIMEDOUT)/, "the host cannot be reached"],
  [/^(?:ECONNRESET|EPIPE|PROTOCOL_CONNECTION_LOST)/, "the connection was lost"],
  [/^(?:28P01|28000|ER_ACCESS_DENIED_ERROR|ER_DBACCESS_DENIED_ERROR|WRONGPASS|NOAUTH)/, "the login was refused"],
  // MySQL answers an unknown user with a login method chosen at random, which may be one that it has turned off.
  [/^ER_PLUGIN_IS_NOT_LOADED/, "the login was refused"],
  [
    /^PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED/,
    "the login needs TLS or, on a network that you trust, ?get-server-public-key=true",
  ],
  [/^(?:3D000|ER_BAD_DB_ERROR)/, "the database does not exist"],
  [/^ER_SECURE_TRANSPORT_REQUIRED/, "the server takes only connections with TLS"],
  [new RegExp(`^${NO_TLS}`), "the address asks for TLS, and the server has none"],
  [/^ERR_TLS_CERT_ALTNAME_INVALID/, "the TLS handshake failed: the certificate is for another host"],
  [TLS_FAILURE, "the TLS handshake failed"],
];

function withoutAddress(message: string, url: string): string {
  if (!URL.canParse(url)) return "the server refused it";
  const { password, hostname, username, searchParams } = new URL(url);
  const decoded = (part: string): string =>
    new URLSearchParams(`part=${part.replaceAll("+", "%2B")}`).get("part") ?? "";
  const secrets = [url, password, decoded(password), hostname, searchParams.get("password"), searchParams.get("host")];
  const hidden = secrets.reduce<string>((text, secret) => (secret ? text.replaceAll(secret, "***") : text), message);
  return username ? hidden.replaceAll(`'${decoded(username)}'@`, "***@") : hidden;
}

function trustAdvice(message: string, url: string): string {
  if (!/self.signed certificate|unable to (?:verify the first|get local issuer)/.test(message)) return "";
  const [authority, unchecked] = /^postgres/i.test(url)
    ? ["sslrootcert", "sslmode=require"]
    : ["ssl-ca", "ssl-mode=REQUIRED"];
  const advice = /^redis/i.test(url)
    ? "NODE_EXTRA_CA_CERTS"
    : `${authority}, or give only ${unchecked} to encrypt without that check`;
  return `: the certificate's authority is not known. Name it with ${advice}`;
}

/** A driver's words about connecting name the host and the user, so they are never passed on. */
export function failureOf(error: unknown, url: string, during: "connecting" | "querying"): ServerError {
  if (error instanceof ServerError) return error;
  const { code: given, message = "" } = error as { code?: unknown; message?: string };
  const own = typeof given === "string" && /^\w+$/.test(given) ? given : undefined;
  const code = message === "The server does not support SSL connections" ? NO_TLS : own;
  const reason = REASONS.find(([pattern]) => pattern.test(code ?? message))?.[1];
  if (reason) return new ServerError(reason + trustAdvice(message, url), code);
  if (during === "querying") return new ServerError(withoutAddress(message, url), code);
  return new ServerError(`the connection failed${code ? ` (${code})` : ""}`, code);
}

export function timedOut(limit: number): ServerError {
  return new ServerError(`no answer came within ${limit / 1000}s`, TIMED_OUT);
}

/** Calls `abandon`, which should drop the connection, when the work takes more than `limit` milliseconds. */
export function withinTime<T>(work: Promise<T>, limit: number, abandon: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      reject(timedOut(limit));
      abandon();
    };
    const timer = setTimeout(giveUp, Math.min(limit, 2 ** 31 - 1));
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
