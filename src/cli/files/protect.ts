import { readFileSync, statSync } from "node:fs";
import { basename, extname, resolve } from "node:path";
import { InputError } from "../../model/source.js";
import { decode } from "../../read/files/encoding.js";
import { kindOf, looksLikeDesign } from "../../read/files/formats.js";
import { isReading, readingOf, realPathOf, statOf } from "../../read/files/paths.js";
import { readDesign } from "../../read/index.js";
import { isGenerated } from "../../report/generated.js";
import { logFormatOf, withoutEntries } from "../../report/log.js";
import { CONFIG_FILES } from "../designs/config.js";
import { holdsAnything } from "../designs/gather.js";
import { UsageError } from "../errors.js";
import { refuseLinkOut } from "./links.js";

type WriteMode = "replace" | "append";

const PART = "part of a design";
/** Besides Markdown's, the extensions that a document may have. */
const PLAIN_TEXT = ["", ".txt", ".adoc", ".asciidoc", ".rst"];
const KEY_OF_A_PART =
  /"(logic_audit|schema|include|entities|resources|queues|externals|operations|invariants|scenarios|answers|accepted|design|observations|records|events)"\s*:/;
const TEXT_UNDER_A_HEADING = /^(?:#{1,6} .*|=+ .*|[-=]{3,})\r?\n\s*\S/m;

/** The same for every name of one file. */
function identityOf(path: string): string | undefined {
  if (!statOf(path)?.isFile()) return undefined;
  const { dev, ino } = statSync(path, { bigint: true });
  return `${dev}:${ino}`;
}

async function readsAsDesign(text: string, file: string): Promise<boolean> {
  try {
    return holdsAnything(await readDesign(text, file, { readFile: async () => undefined }));
  } catch (error) {
    if (error instanceof InputError) return true;
    throw error;
  }
}

/** What a file is that must be kept, going by one of its names. Its design need not be in this run. */
async function worthOf(file: string, write: WriteMode): Promise<string | undefined> {
  if (isReading(file) || CONFIG_FILES.includes(basename(file))) return PART;
  const stats = statOf(file);
  if (!stats?.isFile() || stats.size === 0) return undefined;
  const [kind, extension] = [kindOf(file), extname(file).toLowerCase()];
  if (kind === "schema" || (kind === "yaml" && extension !== ".json")) return `${PART}, or could be`;
  if (!kind && logFormatOf(file)) return write === "replace" ? "a log" : undefined;
  if (!kind && !PLAIN_TEXT.includes(extension)) return undefined;
  const text = decode(readFileSync(file));
  if (isGenerated(text)) return undefined;
  if (kind === "yaml") return KEY_OF_A_PART.test(text) || (await looksLikeDesign(text, file)) ? PART : undefined;
  if (statOf(readingOf(file)) || (await readsAsDesign(withoutEntries(text), file))) return PART;
  // A design in free prose reads as nothing, and is no less its author's work.
  return write === "replace" && TEXT_UNDER_A_HEADING.test(text) ? "a document, and no earlier report" : undefined;
}

/** Throws unless the write is harmless: a slip of the hand, or a stranger's settings, must not cost a design. */
export async function protect(path: string, write: WriteMode, inputs: readonly string[] = []): Promise<void> {
  refuseLinkOut(path);
  const identity = identityOf(path);
  let worth = identity && inputs.some((input) => identityOf(input) === identity) ? PART : undefined;
  for (const name of new Set([realPathOf(path), resolve(path)])) worth ??= await worthOf(name, write);
  if (worth) throw new UsageError(`${path} is ${worth}, so nothing is written to it.`, "Name another file.");
}
