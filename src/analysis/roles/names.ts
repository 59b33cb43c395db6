import { wordsOf } from "../../read/names.js";

/** What names suggest. A name may raise a severity, prompt a question or pick a fix to try. It never hides a flaw. */

const MONEY =
  /\b(balances?|revenues?|amounts?|earnings|income|funds|cents|owed|salary|payouts?|takings|turnover|gmv|cash|money|wallets?|refunded|debt)\b/;
const STOCK =
  /\b(balance|stock|inventory|remaining|available|left|on hand|credits?|points|funds|quantity|qty|tokens|seats|units|coins|quota|allowance|budget)\b/;
/** What an earlier step set aside is only ever given back. */
const SET_ASIDE = /\b(reserved|held|pending|locked|frozen|allocated|used|sold|taken|booked|delta|change|net|total)\b/;

export function spelled(name: string): string {
  return wordsOf(name).join(" ");
}

export function soundsLikeMoney(name: string): boolean {
  return MONEY.test(spelled(name)) && !/id$/i.test(name);
}

export function soundsLikeStock(name: string): boolean {
  return STOCK.test(spelled(name)) && !SET_ASIDE.test(spelled(name));
}
