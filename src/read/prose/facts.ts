import type { Queue, Resource } from "../../model/design.js";
import type { DeletePolicy } from "../../model/entity.js";
import { column, compact, variable } from "../../sql/build.js";
import type { EntityDraft, Part, Settings } from "../draft.js";
import type { Document, Passage } from "../markdown/document.js";
import { nameKey } from "../names.js";
import { isInReleaseNotes } from "../notations/states/context.js";
import { durationIn, NUMBER, numberOf } from "./language/amounts.js";
import { identifier, nounsOf, spaced } from "./language/clause.js";
import { placeIn, WORDS } from "./language/vocabulary.js";
import { isQuantityName, namedIn, type Schema, type Table } from "./schema.js";
import { equalities, selectFrom } from "./steps/row.js";

/** Sentences that weigh an option, or deny something, state no fact. */
const HYPOTHETICAL =
  /\b(?:could|would|might|should we|if|instead of|rather than|previously|alternative(?:ly)?|consider(?:ed)?|e\.g|for example|such as)\b|\?$/i;
const LIVES = /\b(?:kept|stored|held|cached|tracked|maintained|lives?|keeps?|holds?|stores?|is an?|caches)\b/i;
const IN_MEMORY =
  /\bin[- ](?:(?:the |process |local |application |server |each instance's )+)?memory\b|\bin-process\b/i;
const A_MAP = /\b(?:map|hash ?map|dict(?:ionary)?|keyed by|(?:entry|key|one) (?:per|for each))\b/i;
const CAP = new RegExp(
  String.raw`\b(?:at most|up to|max(?:imum)?(?: size)?(?: of)?|capped at|limited to|last|latest)\s+(${NUMBER})\b(?!\s*(?:sec|min|hour|day))`,
  "i",
);
const INSTANCES = new RegExp(
  String.raw`\b(?:runs?|running|deployed|scaled)\b[^.]{0,30}?\b(${NUMBER}|a single|multiple|several)\s+(?:\w+\s+)?(?:instances?|replicas?|pods?|nodes?|servers?|process(?:es)?)\b`,
  "i",
);

export interface Sentence {
  readonly passage: Passage;
  readonly text: string;
  /** Its whole paragraph, where its bound may be given. */
  readonly paragraph: string;
}

export function sentencesIn(document: Document): Sentence[] {
  const paragraphs = document
    .all("paragraph")
    .filter(
      (block) =>
        !isInReleaseNotes(block) &&
        !block.headings.some(({ text }) => /alternative|rejected|non-goals?|future/i.test(text)),
    );
  return paragraphs.flatMap(({ sentences, body }) =>
    sentences
      .filter(({ text }) => text.length < 600)
      .map((passage) => ({ passage, text: passage.text, paragraph: body.text.slice(0, 2000) })),
  );
}

export function settingsIn(sentences: readonly Sentence[]): Settings {
  const stated = sentences
    .filter(({ text }) => !HYPOTHETICAL.test(text) && !placeIn(text))
    .map(({ text }) => INSTANCES.exec(text)?.[1])
    .find(Boolean);
  const count = stated && (/single/i.test(stated) ? 1 : /multiple|several/i.test(stated) ? 2 : numberOf(stated));
  return count ? { instances: count } : {};
}

function mirrorIn(schema: Schema, { text, passage }: Sentence): Resource["mirrors"] {
  if (!/\bcach|\bcopy\b/i.test(text)) return undefined;
  const table = namedIn(text, (name) => schema.find(name))[0];
  const name = table?.columnsIn(text).find((each) => !table.key.includes(each));
  if (!table || !name || table.key.length !== 1) return undefined;
  const where = equalities(new Map(table.key.map((key) => [key, variable("key")])));
  return { span: passage.span, query: selectFrom(table, [{ kind: "value", expr: column(name) }], where) };
}

function resourceIn(schema: Schema, sentence: Sentence): Part<Resource> | undefined {
  const { text, paragraph, passage } = sentence;
  const where = IN_MEMORY.test(text)
    ? "memory"
    : /\bin (?:an? |the )?(?:redis|memcached|valkey)\b/i.test(text)
      ? "cache"
      : undefined;
  if (
    !where ||
    !LIVES.test(text) ||
    HYPOTHETICAL.test(text) ||
    /\b(?:not|never|no)\s+(?:\w+\s+)?(?:kept|stored|held|cached)/i.test(text)
  )
    return undefined;
  const code = [...text.matchAll(/`([A-Za-z_]\w*)`/g)]
    .map(([, name = ""]) => name)
    .find((name) => !schema.find(name) && !schema.ownerOfColumnIn(name) && !/^(?:map|set|dict)$/i.test(name));
  const subject = nounsOf(
    /^(.{3,50}?)\s+(?:is|are)\s+(?:kept|stored|held|cached|tracked|maintained)\b/i.exec(text)?.[1] ?? "",
  );
  const isCache = /\bcach/i.test(text);
  const own =
    subject.length > 0 && subject.length < 5 && !/^(?:it|they|everything)$/.test(subject[0] ?? "")
      ? identifier(subject.join(" "), "")
      : "";
  const name = code ?? (own && (isCache || schema.find(own)) ? `${own}_cache` : own);
  if (!name) return undefined;
  const isTimed = WORDS.bound.test(paragraph) || /\bfor\s/.test(text);
  const cap = CAP.exec(paragraph)?.[1];
  const ttl = isTimed ? durationIn(paragraph) : undefined;
  const isVaguelyBounded =
    !ttl &&
    !cap &&
    /\b(?:bounded|removed|cleared|cleaned|pruned|deleted|dropped)\b/i.test(
      paragraph.replace(/\b(?:never|not) \w+/gi, ""),
    );
  const start = /\bstart(?:s|ing)? (?:at|from) (\d{1,9})\b/i.exec(text)?.[1];
  return compact({
    ...{ name, span: passage.span, confidence: "suspected" as const, prose: text, in: where },
    ttl,
    cap: cap === undefined ? undefined : numberOf(cap),
    initial: start === undefined ? (isQuantityName(text) && !A_MAP.test(text) ? 0 : undefined) : Number(start),
    // A bound that is spoken of and not given must not be reported as missing.
    describedAsMap:
      (A_MAP.test(text) &&
        !isVaguelyBounded &&
        (ttl !== undefined || cap !== undefined || !WORDS.bound.test(paragraph))) ||
      undefined,
    ephemeral:
      isCache ||
      /\b(?:ephemeral|transient|best.effort|fine to lose|(?:can|may) be lost|acceptable)\b/i.test(paragraph) ||
      undefined,
    mirrors: mirrorIn(schema, sentence),
  });
}

/** "`totals` is a map kept in memory", "prices are cached in Redis for 5 minutes". */
export function resourcesIn(sentences: readonly Sentence[], schema: Schema): Part<Resource>[] {
  return sentences.flatMap((sentence) => resourceIn(schema, sentence) ?? []);
}

/** What sentences say of delivery and order holds for the queues that they name, or for all when they name none. */
export function queuesIn(sentences: readonly Sentence[], names: readonly string[]): Part<Queue>[] {
  const stated = new Set<string>();
  return sentences.flatMap(({ text, passage }) => {
    if (stated.has(text)) return [];
    stated.add(text);
    const words = spaced(text);
    const times = /\b(at least|at most|exactly) once\b/.exec(words)?.[1];
    const ordered =
      /\b(?:fifo|partition(?:ed| key)|(?:delivered|processed|consumed) in order)\b/.test(words) || undefined;
    if (
      (!times && !ordered) ||
      HYPOTHETICAL.test(text) ||
      /\b(?:not|no|cannot)\b/.test(words) ||
      !(placeIn(words) === "queue" || /deliver|event|message/.test(words))
    )
      return [];
    const delivery = times === undefined ? undefined : (`${times.replace(" ", "-")}-once` as Queue["delivery"]);
    const named = names.filter((name) => text.includes(name));
    return (named.length > 0 ? named : names).map((name) => compact({ name, span: passage.span, delivery, ordered }));
  });
}

const DELETION =
  /\b(?:deleting|removing)\s+(.{3,40}?)\s+((?:also |will )?(?:deletes?|removes?|cascades?|sets?|is)\b.*)|\bwhen\s+(.{3,40}?)\s+(?:is|are) (?:deleted|removed),?\s+(.*)|^(.{3,40}?)\s+(cannot be deleted\b.*)/i;
const POLICIES: readonly (readonly [DeletePolicy, RegExp])[] = [
  ["restrict", /\bcannot be deleted|\b(?:blocked|refused|rejected|restricted)\b/i],
  ["set null", /\bnull\b/i],
  ["cascade", /^(?!.*\b(?:not|never|soft|kept|remain)\b).*\b(?:delete[sd]?|remove[sd]?|cascades?)\b/i],
];

const refersTo = ({ entity }: Table, other: Table): boolean =>
  entity.references.some(({ parent }) => nameKey(parent) === nameKey(other.name));

/** "Deleting a user deletes their posts" gives a policy to a reference that has none, or relates two sketches. */
export function deletionsIn(sentences: readonly Sentence[], schema: Schema): EntityDraft[] {
  const tablesIn = (text: string): Table[] => namedIn(text, (name) => schema.find(name));
  return sentences.flatMap(({ text, passage: { span } }) => {
    const [subject = "", effect = ""] = DELETION.exec(text)?.slice(1).filter(Boolean) ?? [];
    const parent = tablesIn(subject)[0];
    const onDelete = POLICIES.find(([, words]) => words.test(effect))?.[0];
    if (!parent || !onDelete || HYPOTHETICAL.test(text)) return [];
    return tablesIn(effect).flatMap((child) => {
      const { name, entity } = child;
      const isRelated = refersTo(child, parent) || refersTo(parent, child);
      if (!isRelated && child.open && child !== parent)
        return [
          {
            name,
            span,
            references: [{ span, columns: [], parent: parent.name, parentColumns: [], onDelete, enforced: true }],
          },
        ];
      const open = entity.references.filter(
        (reference) => nameKey(reference.parent) === nameKey(parent.name) && reference.onDelete === "unstated",
      );
      return open.length === 1
        ? [{ name, span, references: open.map((reference) => ({ ...reference, span, onDelete })) }]
        : [];
    });
  });
}
