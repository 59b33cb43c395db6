import type { Settings } from "../../draft.js";
import { NUMBER, numberOf } from "../language/amounts.js";
import { placeIn } from "../language/vocabulary.js";
import { HYPOTHETICAL, type Sentence } from "./sentences.js";

const INSTANCES = new RegExp(
  String.raw`\b(?:runs?|running|deployed|scaled)\b[^.]{0,30}?\b(${NUMBER}|a single|multiple|several)\s+(?:\w+\s+)?(?:instances?|replicas?|pods?|nodes?|servers?|process(?:es)?)\b`,
  "i",
);

function countOf(written: string): number {
  if (/single/i.test(written)) return 1;
  return /multiple|several/i.test(written) ? 2 : numberOf(written);
}

export function settingsIn(sentences: readonly Sentence[]): Settings {
  const stated = sentences
    .filter(({ text }) => !HYPOTHETICAL.test(text) && !placeIn(text))
    .map(({ text }) => INSTANCES.exec(text)?.[1])
    .find(Boolean);
  const count = stated && countOf(stated);
  return count ? { instances: count } : {};
}
