export interface Endpoint {
  /** With its schema, where one is written. */
  readonly table: string;
  readonly columns: readonly string[];
}

export const MAX_LINE = 6000;
const NAME = String.raw`(?:"[^"]+"|[\p{L}\p{N}_]+)`;
const PATH = String.raw`${NAME}(?:\.${NAME})*`;
const ENDPOINT = String.raw`${PATH}(?:\.\([^()]*\))?`;
export const HEAD = new RegExp(
  String.raw`^(table|tablepartial|enum|project|tablegroup)\s+(${PATH})(?:\s+as\s+(${NAME}))?\s*(?:\[.*\])?\s*\{?$`,
  "ius",
);
export const COLUMN = new RegExp(
  String.raw`^(${NAME})\s+(${PATH}(?:\s?\([^()]*\))?(?:\[\])?)([\w\s]*)(?:\[(.*)\])?[,;]?$`,
  "us",
);
export const RELATION = new RegExp(
  String.raw`^(${ENDPOINT})?\s*\??(<>|[<>-])\??\s*(${ENDPOINT})\s*(?:\[(.*)\])?;?$`,
  "u",
);

export const partsOf = (path: string): string[] =>
  (path.match(/"[^"]+"|\([^()]*\)|[^.]+/g) ?? []).map((part) => part.replaceAll('"', ""));
export const lastOf = (path: string): string => partsOf(path).at(-1) ?? path;
export const namesIn = (list: string): string[] =>
  list
    .replace(/[()"]/g, "")
    .split(",")
    .map((name) => name.trim());
export const settingsOf = (text = ""): string[] =>
  (text.match(/(?:'[^']*'|"[^"]*"|`[^`]*`|\([^()]*\)|[^,])+/g) ?? []).map((setting) => setting.trim());

export function endpointOf(path: string): Endpoint {
  const parts = partsOf(path);
  return { table: parts.slice(0, -1).join("."), columns: namesIn(parts.at(-1) ?? "") };
}

/** The SQL between a pair of backticks. */
export const quotedSql = (text: string): string | undefined => /^\s*`([^`]*)`/.exec(text)?.[1];
