import type { SecureContextOptions } from "node:tls";
import { ServerError } from "../failure.js";
import { AddressOptions, choiceOf, contentOf, TLS_VERSIONS, type TlsMode, type TlsPolicy } from "./options.js";

export interface MysqlPolicy extends TlsPolicy {
  /** For a password on a connection without TLS. */
  readonly login: { readonly allowPublicKeyRetrieval: boolean; readonly serverPublicKey?: Buffer };
}

const MODES = {
  DISABLED: "disable",
  PREFERRED: "prefer",
  REQUIRED: "require",
  VERIFY_CA: "verify-ca",
  VERIFY_IDENTITY: "verify-full",
} as const;
const ADVICE = "use ssl-mode, ssl-ca, ssl-cert and ssl-key";

/** `ssl=` is the Node driver's own: true, false, or its options as JSON. */
function driverOption(text: string | undefined): { mode?: TlsMode; context?: SecureContextOptions } {
  if (text === undefined) return {};
  if (/^(?:true|1|false|0)$/.test(text)) return { mode: text === "true" || text === "1" ? "verify-full" : "disable" };
  try {
    if (!text.startsWith("{")) throw new SyntaxError();
    const { rejectUnauthorized, verifyIdentity, ...context } = JSON.parse(text);
    if (rejectUnauthorized === false) return { mode: "require", context };
    return { mode: verifyIdentity ? "verify-full" : "verify-ca", context };
  } catch {
    throw new ServerError(`ssl must be true, false or a JSON object; ${ADVICE}`);
  }
}

function versionsOf(list: string | undefined): SecureContextOptions {
  if (list === undefined) return {};
  const named = list
    .replace(/[[\]\s]/g, "")
    .split(",")
    .map((each) => choiceOf("tls-version", each, TLS_VERSIONS));
  const versions = TLS_VERSIONS.filter((version) => named.includes(version));
  return { minVersion: versions[0], maxVersion: versions.at(-1) };
}

/** As MySQL's own clients have it. */
export function mysqlPolicy(url: string): MysqlPolicy {
  const options = new AddressOptions(url);
  // In an address, MySQL lets brackets stand around a path in place of percent-encoding.
  const file = (name: string): Buffer | undefined => contentOf(name, options.take(name)?.replace(/^\((.*)\)$/, "$1"));
  const isOn = (name: string): boolean => /^(?:true|1|)$/i.test(options.take(name) ?? "false");
  const stated = choiceOf("ssl-mode", options.take("ssl-mode"), Object.keys(MODES) as (keyof typeof MODES)[]);
  const driver = driverOption(options.take("ssl"));
  if (stated && driver.mode) throw new ServerError("the address gives both ssl and ssl-mode; keep ssl-mode");
  const context = {
    ca: file("ssl-ca"),
    cert: file("ssl-cert"),
    key: file("ssl-key"),
    crl: file("ssl-crl"),
    ...versionsOf(options.take("tls-version") ?? options.take("tls-versions")),
    ...driver.context,
  };
  let mode: TlsMode = (stated && MODES[stated]) ?? driver.mode ?? (context.ca ? "verify-ca" : "prefer");
  if (stated === "VERIFY_CA" && !context.ca) throw new ServerError("ssl-mode=VERIFY_CA needs ssl-ca");
  if (mode === "prefer" && options.peek("socketPath")) mode = "disable";
  const login = {
    allowPublicKeyRetrieval: [isOn("get-server-public-key"), isOn("allowPublicKeyRetrieval")].includes(true),
    serverPublicKey: file("server-public-key-path"),
  };
  options.take("multipleStatements");
  return { address: options.rest(ADVICE), mode, context, login };
}
