import { readFileSync } from "node:fs";
import type { SecureContextOptions, SecureVersion } from "node:tls";
import { ServerError } from "../failure.js";

/** libpq's names. MySQL's modes are five of the same six. */
export type TlsMode = "disable" | "allow" | "prefer" | "require" | "verify-ca" | "verify-full";

/** What an address asks of TLS. */
export interface TlsPolicy {
  /** Without the options that this policy stands for. */
  readonly address: string;
  readonly mode: TlsMode;
  readonly context: SecureContextOptions;
}

export const TLS_VERSIONS: readonly SecureVersion[] = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];

/** Drivers pass over an option that they do not know, and would then connect in plain text. */
const ABOUT_SECURITY = /ssl|tls|cert|gss|channelbinding|require|verify|encrypt|secure|publickey|^ca$/;

const keyOf = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");

/** The options of an address, which are taken out one by one. `ssl-mode`, `ssl_mode` and `sslMode` are one name. */
export class AddressOptions {
  private readonly base: string;
  private pairs: { readonly name: string; readonly value: string; readonly written: string }[];

  constructor(url: string) {
    const [, base = "", query = ""] = /^([^?]*)\??(.*)$/s.exec(url) ?? [];
    this.base = base;
    this.pairs = query
      .split("&")
      .flatMap((written) =>
        [...new URLSearchParams(written.replaceAll("+", "%2B"))].map(([name, value]) => ({ name, value, written })),
      );
  }

  peek(name: string): string | undefined {
    const [first, second] = this.pairs.filter((pair) => keyOf(pair.name) === keyOf(name));
    if (second) throw new ServerError(`the address gives ${name} twice`);
    return first?.value;
  }

  take(name: string): string | undefined {
    const value = this.peek(name);
    this.pairs = this.pairs.filter((pair) => keyOf(pair.name) !== keyOf(name));
    return value;
  }

  /** The address that is left. Throws where it still asks for some protection, other than by these names. */
  rest(advice: string, ...forTheDriver: string[]): string {
    const left = this.pairs.find(({ name }) => ABOUT_SECURITY.test(keyOf(name)) && !forTheDriver.includes(name));
    if (left) {
      // A mistyped address may have part of its password here.
      const name = /^[a-z_-]{1,32}$/i.test(left.name) ? left.name : "one of its options";
      throw new ServerError(`the address asks for ${name}, which is not supported; ${advice}`);
    }
    return this.pairs.length ? `${this.base}?${this.pairs.map(({ written }) => written).join("&")}` : this.base;
  }
}

/** The one of these words that an option gives, in any letter case. */
export function choiceOf<T extends string>(
  name: string,
  value: string | undefined,
  choices: readonly T[],
): T | undefined {
  const found = choices.find((choice) => keyOf(choice) === keyOf(value ?? ""));
  if (found || value === undefined) return found;
  throw new ServerError(`${name} must be one of ${choices.join(", ")}`);
}

export function contentOf(name: string, path: string | undefined): Buffer | undefined {
  try {
    return path ? readFileSync(path) : undefined;
  } catch {
    throw new ServerError(`the file that ${name} names cannot be read`);
  }
}

export function isVerified(mode: TlsMode): boolean {
  return mode === "verify-ca" || mode === "verify-full";
}
