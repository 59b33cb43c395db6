import type { Resource } from "../../../model/design.js";
import { compact } from "../../../sql/build.js";
import type { Part } from "../../draft.js";
import { durationIn, NUMBER, numberOf } from "../language/amounts.js";
import { identifier, nounsOf } from "../language/phrases.js";
import { WORDS } from "../language/vocabulary.js";
import { isQuantityName, type Schema } from "../schema.js";
import { mirrorQuery } from "../statements.js";
import { HYPOTHETICAL, type Sentence } from "./sentences.js";

const LIVES = /\b(?:kept|stored|held|cached|tracked|maintained|lives?|keeps?|holds?|stores?|is an?|caches)\b/i;
const IN_MEMORY =
  /\bin[- ](?:(?:the |process |local |application |server |each instance's )+)?memory\b|\bin-process\b/i;
const A_MAP = /\b(?:map|hash ?map|dict(?:ionary)?|keyed by|(?:entry|key|one) (?:per|for each))\b/i;
const CAP = new RegExp(
  String.raw`\b(?:at most|up to|max(?:imum)?(?: size)?(?: of)?|capped at|limited to|last|latest)\s+(${NUMBER})\b(?!\s*(?:sec|min|hour|day))`,
  "i",
);

const IN_CACHE = /\bin (?:an? |the )?(?:redis|memcached|valkey)\b/i;
const DENIED = /\b(?:not|never|no)\s+(?:\w+\s+)?(?:kept|stored|held|cached)/i;
const SUBJECT = /^(.{3,50}?)\s+(?:is|are)\s+(?:kept|stored|held|cached|tracked|maintained)\b/i;
const EMPTIED = /\b(?:bounded|removed|cleared|cleaned|pruned|deleted|dropped)\b/i;
const EXPENDABLE = /\b(?:ephemeral|transient|best.effort|fine to lose|(?:can|may) be lost|acceptable)\b/i;

const isCache = (text: string): boolean => /\bcach/i.test(text);

function homeIn(text: string): Resource["in"] | undefined {
  if (!LIVES.test(text) || HYPOTHETICAL.test(text) || DENIED.test(text)) return undefined;
  if (IN_MEMORY.test(text)) return "memory";
  return IN_CACHE.test(text) ? "cache" : undefined;
}

/** A name in code that is no table or column, else the sentence's subject. */
function nameIn(schema: Schema, text: string): string | undefined {
  const code = [...text.matchAll(/`([A-Za-z_]\w*)`/g)]
    .map(([, name = ""]) => name)
    .find((name) => !schema.find(name) && !schema.ownerOfColumnIn(name) && !/^(?:map|set|dict)$/i.test(name));
  if (code) return code;
  const subject = nounsOf(SUBJECT.exec(text)?.[1] ?? "");
  const isName = subject.length < 5 && !/^(?:it|they|everything)$/.test(subject[0] ?? "");
  const own = isName ? identifier(subject.join(" "), "") : "";
  return own && (isCache(text) || schema.find(own)) ? `${own}_cache` : own;
}

function boundsIn({ text, paragraph }: Sentence): Pick<Partial<Resource>, "ttl" | "cap" | "describedAsMap"> {
  const speaksOfExpiry = WORDS.bound.test(paragraph);
  const ttl = speaksOfExpiry || /\bfor\s/.test(text) ? durationIn(paragraph) : undefined;
  const written = CAP.exec(paragraph)?.[1];
  const cap = written === undefined ? undefined : numberOf(written);
  // A bound that is spoken of and not given must not be reported as missing.
  const speaksOfBound = speaksOfExpiry || EMPTIED.test(paragraph.replace(/\b(?:never|not) \w+/gi, ""));
  const isVague = speaksOfBound && ttl === undefined && cap === undefined;
  return { ttl, cap, describedAsMap: (A_MAP.test(text) && !isVague) || undefined };
}

function initialIn(text: string): number | undefined {
  const start = /\bstart(?:s|ing)? (?:at|from) (\d{1,9})\b/i.exec(text)?.[1];
  if (start !== undefined) return Number(start);
  return isQuantityName(text) && !A_MAP.test(text) ? 0 : undefined;
}

function mirrorIn(schema: Schema, { text, passage }: Sentence): Resource["mirrors"] {
  if (!/\bcach|\bcopy\b/i.test(text)) return undefined;
  const [table] = schema.tablesIn(text);
  const name = table?.columnsIn(text).find((each) => !table.key.includes(each));
  return table?.key.length === 1 && name
    ? { span: passage.span, query: mirrorQuery(table, name, table.key) }
    : undefined;
}

function resourceIn(schema: Schema, sentence: Sentence): Part<Resource> | undefined {
  const { text, paragraph, passage } = sentence;
  const home = homeIn(text);
  const name = home && nameIn(schema, text);
  if (!name) return undefined;
  return compact({
    name,
    span: passage.span,
    confidence: "suspected",
    prose: text,
    in: home,
    ...boundsIn(sentence),
    initial: initialIn(text),
    ephemeral: isCache(text) || EXPENDABLE.test(paragraph) || undefined,
    mirrors: mirrorIn(schema, sentence),
  });
}

/** "`totals` is a map kept in memory", "prices are cached in Redis for 5 minutes". */
export function resourcesIn(sentences: readonly Sentence[], schema: Schema): Part<Resource>[] {
  return sentences.flatMap((sentence) => resourceIn(schema, sentence) ?? []);
}
