import type { Entity } from "../../model/entity.js";
import { wordsOf } from "../../read/names.js";

/** What names suggest. A name may raise a severity, prompt a question or pick a fix to try. It never hides a flaw. */

const MONEY =
  /\b(balances?|revenues?|amounts?|earnings|income|funds|cents|owed|salary|payouts?|takings|turnover|gmv|cash|money|wallets?|refunded|debt)\b/;
const STOCK =
  /\b(balance|stock|inventory|remaining|available|left|on hand|credits?|points|funds|quantity|qty|tokens|seats|units|coins|quota|allowance|budget)\b/;
/** What an earlier step set aside is only ever given back. */
const SET_ASIDE = /\b(reserved|held|pending|locked|frozen|allocated|used|sold|taken|booked|delta|change|net|total)\b/;
const VERSION = /\b(version|revision|rev|etag)( (no|num|number))?$/;

const SENT_MARK = /^(is_)?(published|sent|relayed|dispatched)(_at)?$/i;
const MESSAGE_TABLE = /(event|message)s?$/i;

function spelled(name: string): string {
  return wordsOf(name).join(" ");
}

export function soundsLikeMoney(name: string): boolean {
  return MONEY.test(spelled(name)) && !/id$/i.test(name);
}

export function soundsLikeStock(name: string): boolean {
  return STOCK.test(spelled(name)) && !SET_ASIDE.test(spelled(name));
}

export function soundsLikeOutbox({ name }: Entity): boolean {
  return wordsOf(name).some((word) => word.startsWith("outbox"));
}

export function soundsLikeMessagesToSend({ name, columns }: Entity): boolean {
  return MESSAGE_TABLE.test(name) && columns.some((column) => SENT_MARK.test(column.name));
}

export function soundsLikeVersion(name: string): boolean {
  return VERSION.test(spelled(name));
}
