import type { Entity } from "../../model/entity.js";
import { wordSet } from "../../sql/parse/keywords.js";
import { type NameIndex, nameKey, wordsOf } from "../names.js";

/** Words that a heading over a state machine has whatever the machine is about. */
const GENERIC =
  wordSet(`a an the of and for in to state states status statuses machine machines lifecycle lifecycles life cycle diagram
  diagrams transition transitions flow flows workflow model table matrix chart fsm overview design valid allowed rules
  description descriptions meaning meanings semantics explained explanation glossary list reference
  definition definitions management values enum phase phases mermaid plantuml uml ascii visual finite complete full
  entity main core key possible legal invalid forbidden summary details example logic data architecture implementation
  progression current proposed baseline examples rule domain
  도메인 estado estados de del la máquina diagrama ciclo vida transiciones zustände überblick`);
/** The same words in scripts that put no spaces around them. */
const GENERIC_PARTS =
  /[状狀][态態](?:机|機|图|圖)?|状態|ステータス|遷移図?|流转图?|转换|转移|迁移|变更|生命周期|流程图?|完整|设计|定义|说明|规则|的|상태|전이도?|전환|머신|다이어그램|흐름도?|규칙|정의|[一二三四五六七八九十]+、/g;
const LONGEST_NAME = 4;

/** What a heading is about: "3.1 Order status lifecycle" gives "order". Nothing when it only says "States". */
export function subjectWords(hint: string): string[] {
  const words = wordsOf(hint.replace(/[(（][^()（）]*[)）]/g, " ").replace(GENERIC_PARTS, " "));
  return words.filter((word) => !GENERIC.has(word) && !/^\d+$/.test(word));
}

export const subjectOf = (hint: string): string => subjectWords(hint).join("_");

/** The entity whose name is the longest run of words in the text. */
export function entityNamedIn(hint: string, entities: NameIndex<Entity>): Entity | undefined {
  const words = wordsOf(hint.replace(GENERIC_PARTS, " "));
  for (let length = Math.min(LONGEST_NAME, words.length); length > 0; length--) {
    for (let at = 0; at + length <= words.length; at++) {
      const run = words.slice(at, at + length);
      const entity = run.every((word) => GENERIC.has(word)) ? undefined : entities.get(run.join("_"));
      if (entity) return entity;
    }
  }
  return undefined;
}

/** In "Job Instance states" the thing is an instance, and not a job. */
export function onlyQualifies({ name }: Entity, hint: string): boolean {
  const words = subjectWords(hint);
  return words.length === wordsOf(name).length + 1 && nameKey(words.slice(0, -1).join("_")) === nameKey(name);
}
