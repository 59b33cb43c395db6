import { memoised } from "../../model/collections.js";
import type { Entity } from "../../model/entity.js";
import { singular, wordsOf } from "../../read/names.js";

/** What a table's name suggests. A finding that rests on one of these is only suspected. */
function nounsOf(name: string): string[] {
  return wordsOf(name).map(singular);
}

function endsIn(pattern: RegExp): (entity: Entity) => boolean {
  return memoised(({ name }: Entity) => pattern.test(nounsOf(name).join(" ")));
}

export const soundsLikeAccounting = endsIn(
  /(?<!sort|display)(^| )(order|payment|invoice|ledger|refund|payout|receipt|transaction|(ledger|journal) (entry|line)|payment record|audit (log|trail))$/,
);

const MONEY = /\b(amount|balance|cent|pence|paid|charged|refunded|owed|payout|salary|debit|fund|(grand|sub) ?total)\b/;
/** What a thing costs, or may cost, is no record that money has moved. */
const TERMS =
  /\b(price|cost|rate|limit|min|max|minimum|maximum|threshold|budget|target|discount|default|id|at|count|is)\b/;

const soundsLikePriceList = endsIn(/(^| )(price|rate|tariff|tier|plan|discount|coupon|limit|budget|variant|option)$/);

/** The first column that holds a sum of money. An amount beside a unit is one of something else. */
export const moneyColumnOf = memoised((entity: Entity): string | undefined => {
  if (soundsLikePriceList(entity)) return undefined;
  const { columns } = entity;
  const has = (pattern: RegExp): boolean => columns.some(({ name }) => pattern.test(nounsOf(name).join(" ")));
  return columns.find(({ name, type, kind }) => {
    const words = nounsOf(name).join(" ");
    if (!["integer", "decimal", "unknown"].includes(kind) || TERMS.test(words)) return false;
    if (words === "amount") return !has(/^(unit|uom|measure)( id)?$/);
    return /^money/i.test(type) || MONEY.test(words) || (/\b(total|fee|value|sum)\b/.test(words) && has(/^currency/));
  })?.name;
});

export const soundsDisposable = endsIn(
  /(^| )(session|token|key|code|notification|cart|preference|setting|draft|lock|device|profile)$/,
);

/** Each row records that something happened, so the same pair may well come twice. */
export const soundsLikeOccurrence = endsIn(
  /(^| )(order|purchase|payment|sale|transfer|redemption|booking|reservation|appointment|loan|rental|ride|trip|visit|view|click|play|download|attempt|call|message|comment|reply|notification|event|log|history|audit|outbox|job|run|task|ticket|session|entry|item|line|use|usage|delivery|shipment|match|game)$/,
);

export const soundsLikeLink = endsIn(
  /(^| )(member|membership|enrol?lment|registration|follow|follower|friendship|like|favou?rite|bookmark|vote|participant|attendee|collaborator|link|mapping|map|rel|relation|xref)$/,
);

/** `order_items` for `orders`, but not for `products`. */
export function soundsLikePartOf(name: string, whole: string): boolean {
  return ["item", "line"].some((part) => nounsOf(name).join(" ") === [...nounsOf(whole), part].join(" "));
}

/** `book_tags` for `books` and `tags`, in either order. */
export function isNamedAfter(name: string, first: string, second: string): boolean {
  const own = nounsOf(name).filter((word) => !["to", "has", "on", "x"].includes(word));
  const [a, b] = [nounsOf(first), nounsOf(second)];
  return [[...a, ...b].join(" "), [...b, ...a].join(" ")].includes(own.join(" "));
}

/** The columns that say where a file is kept outside the database. */
export function fileColumnsOf({ columns }: Entity): string[] {
  const pointsAtFile = /(^| )(s3|gcs|blob|object|storage|file|image|thumbnail) (key|path)$/;
  return columns.map(({ name }) => name).filter((name) => pointsAtFile.test(wordsOf(name).join(" ")));
}
