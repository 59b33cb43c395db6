/** What single sentences state: instances, the delivery of queues, deletions, and where values live. */
import { uniqueBy } from "../../../model/collections.js";
import type { Queue, Resource } from "../../../model/design.js";
import type { DeletePolicy, Reference } from "../../../model/entity.js";
import type { Span } from "../../../model/source.js";
import { compact } from "../../../sql/build.js";
import type { EntityDraft, Part, Settings } from "../../draft.js";
import type { Document } from "../../markdown/document.js";
import { nameKey } from "../../names.js";
import { isSetAside, type Line } from "../../notations/blocks.js";
import { referenceTo } from "../../notations/entities/schema/reference.js";
import { durationIn, identifier, NUMBER, nounsOf, numberOf, spaced } from "../language/phrases.js";
import { placeIn, WORDS } from "../language/vocabulary.js";
import { isQuantityName, type KnownSchema, type KnownTable } from "../steps/schema.js";
import { mirrorQuery } from "../steps/statements.js";

/** Sentences that weigh an option state no fact. */
const HYPOTHETICAL =
  /\b(?:could|would|might|should we|if|instead of|rather than|previously|alternative(?:ly)?|consider(?:ed)?|e\.g|for example|such as)\b|\?$/i;

interface Sentence extends Line {
  /** Its whole paragraph, where its bound may be given. */
  readonly paragraph: string;
}

/** The sentences of a document that may state a fact. */
export function sentencesIn(document: Document): Sentence[] {
  const paragraphs = document.all("paragraph").filter((block) => !isSetAside(block));
  return paragraphs.flatMap(({ sentences, body }) =>
    sentences
      .filter(({ text }) => text.length < 600 && !HYPOTHETICAL.test(text))
      .map(({ text, span }) => ({ text, span, paragraph: body.text.slice(0, 2000) })),
  );
}

const INSTANCES = new RegExp(
  String.raw`\b(?:runs?|running|deployed|scaled)\b[^.]{0,30}?\b(${NUMBER}|a single|multiple|several)\s+(?:\w+\s+)?(?:instances?|replicas?|pods?|nodes?|servers?|process(?:es)?)\b`,
  "i",
);

function countOf(written: string): number {
  if (/single/i.test(written)) return 1;
  return /multiple|several/i.test(written) ? 2 : numberOf(written);
}

export function settingsIn(sentences: readonly Sentence[]): Settings {
  const stated = sentences.map(({ text }) => !placeIn(text) && INSTANCES.exec(text)?.[1]).find(Boolean);
  const count = stated && countOf(stated);
  return count ? { instances: count } : {};
}

/** What sentences say of delivery and order holds for the queues that they name, or for all when they name none. */
export function queuesIn(sentences: readonly Sentence[], names: readonly string[]): Part<Queue>[] {
  return uniqueBy(sentences, ({ text }) => text).flatMap(({ text, span }) => {
    const words = spaced(text);
    const times = /\b(at least|at most|exactly) once\b/.exec(words)?.[1];
    const ordered =
      /\b(?:fifo|partition(?:ed| key)|(?:delivered|processed|consumed) in order)\b/.test(words) || undefined;
    const isOfQueues = placeIn(words) === "queue" || /deliver|event|message/.test(words);
    if ((!times && !ordered) || !isOfQueues || /\b(?:not|no|cannot)\b/.test(words)) return [];
    const delivery = times === undefined ? undefined : (`${times.replace(" ", "-")}-once` as Queue["delivery"]);
    const named = names.filter((name) => text.includes(name));
    return (named.length > 0 ? named : names).map((name) => compact({ name, span, delivery, ordered }));
  });
}

const DELETION =
  /\b(?:deleting|removing)\s+(.{3,40}?)\s+((?:also |will )?(?:deletes?|removes?|cascades?|sets?|is)\b.*)|\bwhen\s+(.{3,40}?)\s+(?:is|are) (?:deleted|removed),?\s+(.*)|^(.{3,40}?)\s+(cannot be deleted\b.*)/i;
const POLICIES: readonly (readonly [DeletePolicy, RegExp])[] = [
  ["restrict", /\bcannot be deleted|\b(?:blocked|refused|rejected|restricted)\b/i],
  ["set null", /\bnull\b/i],
  ["cascade", /^(?!.*\b(?:not|never|soft|kept|remain)\b).*\b(?:delete[sd]?|remove[sd]?|cascades?)\b/i],
];

const referencesTo = ({ entity }: KnownTable, other: KnownTable): Reference[] =>
  entity.references.filter(({ parent }) => nameKey(parent) === nameKey(other.name));

/** The references of `child` that a sentence about deleting `parent` gives a policy to. */
function referencesTold(child: KnownTable, parent: KnownTable, span: Span, onDelete: DeletePolicy): Reference[] {
  const isRelated = referencesTo(child, parent).length + referencesTo(parent, child).length > 0;
  if (!isRelated && child.open && child !== parent) return [referenceTo(parent.name, span, onDelete)];
  const open = referencesTo(child, parent).filter((reference) => reference.onDelete === "unstated");
  return open.length === 1 ? open.map((reference) => ({ ...reference, span, onDelete })) : [];
}

/** "Deleting a user deletes their posts" gives a policy to a reference that has none, or relates two sketches. */
export function deletionsIn(sentences: readonly Sentence[], schema: KnownSchema): EntityDraft[] {
  const clauses = sentences.flatMap(({ text, span }) => text.split("; ").map((clause) => ({ text: clause, span })));
  return clauses.flatMap(({ text, span }) => {
    const [subject = "", effect = ""] = DELETION.exec(text)?.slice(1).filter(Boolean) ?? [];
    const [parent] = schema.tablesIn(subject);
    const onDelete = POLICIES.find(([, words]) => words.test(effect))?.[0];
    if (!parent || !onDelete) return [];
    return schema.tablesIn(effect).flatMap((child) => {
      const references = referencesTold(child, parent, span, onDelete);
      return references.length > 0 ? [{ name: child.name, span, references }] : [];
    });
  });
}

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
  if (!LIVES.test(text) || DENIED.test(text)) return undefined;
  if (IN_MEMORY.test(text)) return "memory";
  return IN_CACHE.test(text) ? "cache" : undefined;
}

/** A name in code that is no table or column, else the sentence's subject. */
function nameIn(schema: KnownSchema, text: string): string | undefined {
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

function mirrorIn(schema: KnownSchema, { text, span }: Sentence): Resource["mirrors"] {
  if (!/\bcach|\bcopy\b/i.test(text)) return undefined;
  const [table] = schema.tablesIn(text);
  const name = table?.columnsIn(text).find((each) => !table.key.includes(each));
  return table?.key.length === 1 && name ? { span, query: mirrorQuery(table, name, table.key) } : undefined;
}

function resourceIn(schema: KnownSchema, sentence: Sentence): Part<Resource> | undefined {
  const { text, paragraph, span } = sentence;
  const home = homeIn(text);
  const name = home && nameIn(schema, text);
  if (!name) return undefined;
  return compact({
    name,
    span,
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
export function resourcesIn(sentences: readonly Sentence[], schema: KnownSchema): Part<Resource>[] {
  return sentences.flatMap((sentence) => resourceIn(schema, sentence) ?? []);
}
