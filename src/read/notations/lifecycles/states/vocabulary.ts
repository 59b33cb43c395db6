import { wordSet } from "../../../../sql/parse/keywords.js";
import { wordsOf } from "../../../names.js";

/** Structure is read in any language, so the words that announce it are listed in the common ones. */
const STATE_WORDS =
  "\\bstat(?:es?|us(?:es)?|uts?|[oi])\\b|_stat(?:e|us)\\b|\\bestados?\\b|(?<!\\p{L})états?\\b|zust[aä]nd|состояни|статус|trạng thái|状态|狀態|状態|ステータス|상태";

export const STATE_WORD = new RegExp(STATE_WORDS, "iu");

/** Says that a lifecycle may follow. */
export const LIFECYCLE_HINT = new RegExp(
  `${STATE_WORDS}|life[- ]?cycle|\\bphases?\\b|\\btransi[tcç]|workflow|ciclo de vida|cycle de vie|lebenszyklus|生命周期|流转|ライフサイクル|생명 ?주기|라이프 ?사이클|vòng đời`,
  "iu",
);

/** Says that one does. */
export const LIFECYCLE_NAME =
  /stat(?:e|us)[- ]?(?:machine|transition|diagram|flow|chart|life-? ?cycle|progression|graph|change)|\bfsm\b|(?:valid|allowed|legal|possible) transitions|^\W*transitions\W*$|(?:m[aá]quina|diagrama|transi[cç]\p{L}+|flu[jx]o) de estados?|machine [aà] états|zustands(?:maschine|automat|diagramm|überg)|[状狀][态態](?:机|機|流|转|轉|迁|变|图|遷)|ステータス遷移|상태 ?(?:전이|전환|머신|흐름|다이어그램|변화)/iu;

/** Uses of "state" and "status" that have nothing to do with a lifecycle. */
export const OTHER_SENSES =
  /state management|(?:http|exit|implementation|project|build|document|review) status|status codes?|(?:current|future|target|desired) state\b(?! *\|)|state of the|状态管理|状态码|实现状态|상태 ?(?:관리|코드)/gi;

export const FORBIDDEN =
  /\b(?:invalid|illegal|forbidden|disallowed|prohibited|impossible|not (?:allowed|permitted|valid|possible)|(?:can|must|may|should) ?not|can't|never)\b|❌|✗|🚫|⛔|禁止|非法|不允许|不可|불가|금지/iu;

const TICK =
  /^(?:[✓✔✅☑●○◯⭕√+]|(?:y|yes|ok|true|allowed|legal|valid|o|1|sí|si|sim|ja|oui)(?![\p{L}\p{N}])|是|允许|可|가능)/iu;
const CROSS =
  /^(?:$|[-–—✗✘❌×✖⛔🚫·./]|(?:n|no|n\/a|false|0|none|nein|non|forbidden|illegal|invalid|not)(?![\p{L}\p{N}])|否|禁止|不|불가)/iu;

export const isTick = (text: string): boolean => TICK.test(text.replaceAll("`", ""));
export const isCross = (text: string): boolean => CROSS.test(text.replaceAll("`", ""));

const TERMINAL =
  /(?<!non-?|not (?:a )?|to (?:a )?)\bterminal\b(?! (?:id|device|window))|(?<!non-?|not (?:a )?)\b(?:final|end|absorbing) stat(?:e|us)|(?:^|[(;,.—-] ?)(?:final|end|sink)(?:$|[).,;:])|no further (?:transitions|changes)|estado final|endzustand|(?<![非不])(?:终态|終態|最终状态|终止状态|终结状态)|終端|최종 ?상태|종료 ?상태|종결/i;
const INITIAL =
  /\b(?:initial|start(?:ing)?|default|entry) stat(?:e|us)|(?:^|[(;,.—-] ?)(?:initial|start|default)(?:$|[).,;:])|estado inicial|anfangszustand|初始|初态|初期状態|초기 ?상태/i;

export const saysTerminal = (text: string): boolean => TERMINAL.test(text);
export const saysInitial = (text: string): boolean => INITIAL.test(text);
/** "Terminal until it is sent again" names an end that may be left. */
export const saysReopenable = (text: string): boolean =>
  /\b(?:until|unless|except|but|can be re|may be re|semi-|quasi-)|可重|除非/i.test(text);

const COMMON_STATES =
  wordSet(`new draft pending active inactive open closed idle ready done complete completed success successful succeeded failed
  failure error paid unpaid sent running queued cancelled canceled expired approved rejected archived published
  shipped delivered processing review progress hold held live available unavailable sold lost won trial due overdue
  timeout void dead stale online offline busy init initial unknown todo backlog wait retry valid invalid partial lobby
  healthy unhealthy frozen hidden withdrawn free full empty standby final finished paused suspended deleted created
  submitted confirmed refunded scheduled started stopped waiting resolved blocked nuevo activo inactivo pendiente
  borrador pagado cancelado enviado entregado completado aprobado rechazado novo ativo pendente pago neu offen aktiv`);
/** "Open Settings" starts with a state's name, and is an instruction. */
const COMMAND = /^(?:open|review|complete|retry|wait|hold|draft|free) (?!\w+ed$|for )/i;
const PARTICIPLE =
  /^\p{L}{2,}(?:ed|ing|[ai]d[oa]|iente|ée?|iert)$|^ge\p{L}+(?:t|en)$|^[待已未]|(?:中|完成|成功|失败|取消|关闭|草稿|过期|済み?|待ち|完了|중|완료|대기|취소|실패|성공|만료|됨)$/u;

export const isCommonState = (name: string): boolean =>
  !COMMAND.test(name) && wordsOf(name).some((word) => COMMON_STATES.has(word));

/** Whether a name has the form that states have: a participle, or one of the usual adjectives. */
export function soundsLikeState(name: string): boolean {
  return isCommonState(name) || wordsOf(name).some((word) => PARTICIPLE.test(word));
}
