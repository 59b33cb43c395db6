import { dirname, join } from "node:path";
import { SEVERITIES } from "../../model/design.js";
import { DIALECTS } from "../../model/engines/index.js";
import { InputError, type Problem } from "../../model/source.js";
import { loadSourceSync, trespassOf } from "../../read/files/load.js";
import { foldersUp, pathFrom, pathIn, statOf } from "../../read/files/paths.js";
import { spellingKey, wordsOf } from "../../read/names.js";
import { fileError, listedError } from "../../read/problems.js";
import { Source } from "../../read/source.js";
import { didYouMean } from "../../read/suggest.js";
import {
  choiceOf,
  countOf,
  flagOf,
  isBlank,
  type Node,
  type Pair,
  pairsOf,
  textOf,
  textsOf,
} from "../../read/yaml/node.js";
import { parseYaml } from "../../read/yaml/parse.js";
import { FORMAT_NAMES } from "../../report/formats.js";

export const CONFIG_FILES = [".logic-audit.yaml", ".logic-audit.yml"];

interface Setting<T> {
  /** Undefined for a value that does not fit. */
  readonly read: (node: Node, file: string) => T | undefined;
  readonly mend: string;
}

function choice<T extends string>(options: readonly T[]): Setting<T> {
  return { read: (node) => choiceOf(node, options), mend: `Write one of: ${options.join(", ")}.` };
}

function countFrom(least: number): Setting<number> {
  const read = (node: Node): number | undefined => {
    const count = countOf(node) ?? 0;
    return count >= least ? count : undefined;
  };
  return { read, mend: `Write a whole number, ${least} or more.` };
}

function listOf(node: Node): string[] | undefined {
  const isFlat = node.kind === "scalar" || (node.kind === "list" && node.items.every(({ kind }) => kind === "scalar"));
  return isFlat ? textsOf(node) : undefined;
}

function includesOf(node: Node, file: string): string[] | undefined {
  const paths = listOf(node)?.map((path) => pathIn(dirname(file), path));
  return paths?.every((path) => statOf(path) && !trespassOf(path, file)) ? paths : undefined;
}

function logOf(node: Node, file: string): string | undefined {
  const written = textOf(node);
  const path = written && pathIn(dirname(file), written);
  return path && !trespassOf(path, file) ? path : undefined;
}

/** In the file a name is written `fail_on`, or in any other spelling of it. */
const SETTINGS = {
  database: choice(DIALECTS),
  include: {
    read: includesOf,
    mend: "List files or folders of this repository, by their paths from this file's folder.",
  },
  ignore: { read: listOf, mend: "List patterns, as in .gitignore." },
  format: choice(FORMAT_NAMES),
  failOn: choice([...SEVERITIES, "never"] as const),
  strict: { read: flagOf, mend: "Write true or false." },
  baseline: { read: textOf, mend: "Name a branch, tag or commit." },
  log: { read: logOf, mend: "Name a file inside this repository, or give --log." },
  requests: countFrom(2),
  maxStates: countFrom(1),
  timeout: {
    read: (node) => (Number(textOf(node)) > 0 ? Number(textOf(node)) : undefined),
    mend: "Write a number of seconds.",
  },
} satisfies Record<string, Setting<unknown>>;

/** A repository's defaults. `folder` holds the file that they come from, where there is one. */
type Config = { readonly [Name in keyof typeof SETTINGS]?: ReturnType<(typeof SETTINGS)[Name]["read"]> } & {
  readonly folder?: string;
};

const BY_KEY = new Map(
  Object.entries<Setting<unknown>>(SETTINGS).map(([name, setting]) => [spellingKey(name), { name, ...setting }]),
);

export const SETTING_KEYS: readonly string[] = Object.keys(SETTINGS).map((name) => wordsOf(name).join("_"));

function entryOf({ key, value }: Pair, file: string): [string, unknown] | Problem {
  const setting = BY_KEY.get(spellingKey(key.text));
  if (!setting) {
    const mend = didYouMean(key.text, SETTING_KEYS) ?? `The settings are: ${SETTING_KEYS.join(", ")}.`;
    return { span: key.span, message: `\`${key.text}\` is not a setting`, mend };
  }
  const read = setting.read(value, file);
  if (read !== undefined || isBlank(value)) return [setting.name, read];
  return { span: key.span, message: `\`${key.text}\` cannot have this value`, mend: setting.mend };
}

function readConfig(path: string): Config {
  const folder = dirname(path);
  const name = pathFrom(".", path);
  const trespass = trespassOf(path, path);
  if (trespass) throw fileError(name, `the settings are not read: ${trespass.message}`, trespass.mend);
  const source = loadSourceSync(path, name);
  const { documents, problems } = parseYaml(source);
  const entries = documents.flatMap(pairsOf).map((pair) => entryOf(pair, path));
  const wrong = [
    ...problems,
    ...documents
      .filter(({ kind }) => kind !== "mapping")
      .map(({ span }) => ({
        span,
        message: "the settings are not a mapping",
        mend: "Write lines such as `fail_on: med`.",
      })),
    ...entries.filter((entry): entry is Problem => !Array.isArray(entry)),
  ];
  if (wrong.length > 0) throw listedError(wrong, (problem) => source.withExcerpt(problem));
  return { ...Object.fromEntries(entries.filter((entry) => Array.isArray(entry))), folder };
}

export function configFileIn(folder: string): string | undefined {
  return CONFIG_FILES.map((name) => join(folder, name)).find((path) => statOf(path)?.isFile());
}

/** From the nearest file of settings at or above a folder, within its repository. */
export function configFor(folder: string): Config {
  const path = foldersUp(folder).map(configFileIn).find(Boolean);
  return path ? readConfig(path) : {};
}

/** What the nearest settings gave a design in `folder` at an earlier commit. Undefined where there were none. */
export async function defaultsAt(
  folder: string,
  read: (path: string) => Promise<Uint8Array | undefined>,
): Promise<Pick<Config, "database" | "include"> | undefined> {
  for (const path of foldersUp(folder).flatMap((each) => CONFIG_FILES.map((name) => join(each, name)))) {
    const content = await read(path);
    if (!content) continue;
    const pairs = parseYaml(new Source(path, content)).documents.flatMap(pairsOf);
    const nodeOf = (name: string): Node | undefined => pairs.find(({ key }) => spellingKey(key.text) === name)?.value;
    const include = textsOf(nodeOf("include")).map((part) => pathFrom(".", pathIn(dirname(path), part)));
    return { database: choiceOf(nodeOf("database"), DIALECTS), include };
  }
  return undefined;
}

/** One folder's lenient settings must not turn the designs of the others green. */
export function strictestGate(first: Config, folders: readonly string[]): Pick<Config, "failOn" | "strict"> {
  const others = folders.flatMap((folder) => {
    try {
      return configFor(folder);
    } catch (error) {
      // Each design under wrong settings fails with their errors.
      if (error instanceof InputError) return [];
      throw error;
    }
  });
  const levels = [first, ...others].map(({ failOn = "high" }) => failOn);
  return {
    failOn: SEVERITIES.findLast((level) => levels.includes(level)) ?? "never",
    strict: [first, ...others].some(({ strict }) => strict),
  };
}
