import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { ServerError } from "../failure.js";
import { AddressOptions, choiceOf, contentOf, TLS_VERSIONS, type TlsMode, type TlsPolicy } from "./options.js";

export interface PostgresPolicy extends TlsPolicy {
  readonly channelBinding: "disable" | "prefer" | "require";
}

type Environment = Readonly<Record<string, string | undefined>>;

const MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] as const;
/** What node-postgres makes of `ssl=`. */
const DRIVER_MODES = {
  true: "verify-full",
  1: "verify-full",
  "no-verify": "require",
  false: "disable",
  0: "disable",
} as const;

function isSocket(url: string, options: AddressOptions, { PGHOST }: Environment): boolean {
  const written = /^[^/]*\/\/(?:[^/?]*@)?([^/?]*)/.exec(url)?.[1];
  return /^(?:\/|%2f)/i.test(options.peek("host") || written || PGHOST || "");
}

/** As libpq has it: the address, then its `PG` variables, then the files in ~/.postgresql. */
export function postgresPolicy(url: string, environment: Environment): PostgresPolicy {
  const options = new AddressOptions(url);
  const setting = (name: string): string | undefined =>
    options.take(name) ?? (environment[`PG${name.replaceAll("_", "").toUpperCase()}`] || undefined);
  const choice = <T extends string>(name: string, choices: readonly T[]): T | undefined =>
    choiceOf(name, setting(name), choices);
  const folder = environment.APPDATA
    ? join(environment.APPDATA, "postgresql")
    : join(environment.HOME ?? homedir(), ".postgresql");
  const pathOf = (name: string, usual: string): string | undefined =>
    setting(name) ?? [join(folder, usual)].find((path) => existsSync(path));

  const flag = choiceOf("ssl", options.take("ssl"), ["true", "1", "no-verify", "false", "0"]);
  const inAddress = options.peek("sslmode") !== undefined;
  const stated = choice("sslmode", MODES);
  const root = pathOf("sslrootcert", "root.crt");
  const paths = {
    cert: pathOf("sslcert", "postgresql.crt"),
    key: pathOf("sslkey", "postgresql.key"),
    crl: pathOf("sslcrl", "root.crl"),
  };
  const unchecked = root || options.peek("sslnegotiation") === "direct" ? "require" : "prefer";
  const usual = root === "system" ? "verify-full" : unchecked;
  let mode: TlsMode = (flag && !inAddress ? DRIVER_MODES[flag] : stated) ?? usual;
  if (root === "system" && mode !== "verify-full")
    throw new ServerError("sslrootcert=system needs sslmode=verify-full");
  if (mode === "require" && root) mode = "verify-ca";
  // Anyone can get a public authority's certificate for some name, so without one's own authority the name counts.
  if (mode === "verify-ca" && !root) mode = "verify-full";
  if (isSocket(url, options, environment)) mode = "disable";

  const rest = {
    passphrase: options.take("sslpassword"),
    minVersion: choice("ssl_min_protocol_version", TLS_VERSIONS),
    maxVersion: choice("ssl_max_protocol_version", TLS_VERSIONS),
  };
  const channelBinding = choice("channel_binding", ["disable", "prefer", "require"]) ?? "prefer";
  choice("gssencmode", ["disable", "prefer"]);
  choice("sslsni", ["1"]);
  choice("sslcompression", ["0", "1"]);
  options.take("uselibpqcompat");
  const unsupported = ["PGSSLCRLDIR", "PGREQUIREAUTH", "PGREQUIRESSL"].find((name) => environment[name]);
  if (unsupported) throw new ServerError(`${unsupported} is set, and is not supported`);
  const address = options.rest("use sslmode, sslrootcert, sslcert and sslkey", "sslnegotiation");
  if (mode === "disable") return { address, mode, channelBinding, context: {} };
  const context = {
    ...rest,
    ca: contentOf("sslrootcert", root === "system" ? undefined : root),
    cert: contentOf("sslcert", paths.cert),
    key: contentOf("sslkey", paths.key),
    crl: contentOf("sslcrl", paths.crl),
  };
  return { address, mode, channelBinding, context };
}
