/** Tells the names of states from other words, by their form and by the text around them. */
import { unique } from "../../../../model/collections.js";
import type { Block } from "../../../markdown/document.js";
import { isInReleaseNotes, leadOf } from "../../blocks.js";
import type { Known } from "../../notation.js";
import {
  FORBIDDEN,
  isCommonState,
  LIFECYCLE_HINT,
  LIFECYCLE_NAME,
  OTHER_SENSES,
  soundsLikeState,
} from "./vocabulary.js";

const NAME = /^\p{L}[\p{L}\p{M}\p{N}_-]*(?: [\p{L}\p{M}\p{N}_-]+){0,3}$/u;
const MAX_NAME_LENGTH = 48;
const MAX_LIST_LENGTH = 600;
const ORNAMENTS = /\ufe0f|[\p{Extended_Pictographic}`"'*「」【】[\]{}]/gu;
const ASIDE = /[(（]([^()（）]*)[)）]/g;
const START_MARK =
  /^(?:\[\*\]|[●∅-]|—|–|n\/a|none|null|nil|\((?:[^()]*)\)|\[(?:start|new|none|create|init|initial)\]|无|없음|)$/i;

function bare(text: string): string | undefined {
  const name = text
    .replace(ORNAMENTS, "")
    .trim()
    .replace(/^\d+\s*[-.:=]?\s*(?=\p{L})|^\w*(?:Stat(?:e|us)|Phase)(?:\.|::)|[.。;]$/gu, "");
  return name.length <= MAX_NAME_LENGTH && NAME.test(name) ? name : undefined;
}

/** The state that a cell or node names: `paid`, "**Paid** (final)", `Status.PAID`, "已支付 (PAID)". */
export function stateName(text: string, known: Known): string | undefined {
  if (text.length > MAX_LIST_LENGTH) return undefined;
  const outer = bare(text.replace(ASIDE, " ").trim().split("\n")[0] ?? "");
  if (outer && known.hasState(outer)) return outer;
  const code = /^[^`\x21-\x7e]*`([^`]+)`[^`\x21-\x7e]*$/.exec(text)?.[1];
  const inner = bare(code ?? [...text.matchAll(ASIDE)][0]?.[1] ?? "");
  const isCodeOfLabel = inner && /^[\w-]+$/.test(inner) && (code || (outer && !/[a-z]/i.test(outer)));
  return inner && outer && (known.hasState(inner) || isCodeOfLabel) && !/^(?:final|terminal)$/i.test(inner)
    ? inner
    : outer;
}

/** The states of "`a`, `b` or `c`" and "a / b"; undefined when any part is not a name. */
export function stateNames(text: string, known: Known): string[] | undefined {
  if (text.length > MAX_LIST_LENGTH) return undefined;
  const parts = text
    .replace(/`\s+`/g, "`,`")
    .split(/(?:[,/|、，;\n]|\s(?:or|and|或|또는)\s|或)(?![^(（]*[)）])/)
    .map((part) => part.trim().replace(/^(?:or|and)\s+|^(?:→|->)\s*/, ""))
    .filter(Boolean);
  const names = parts.flatMap((part) => stateName(part, known) ?? []);
  return names.length > 0 && names.length === parts.length ? names : undefined;
}

/** Stands where a state would, for a row that does not exist yet, or no longer: "—", "(none)", `[*]`. */
export function isNoState(text: string): boolean {
  return START_MARK.test(text.replaceAll("`", "").trim());
}

function styleOf(name: string): string {
  if (!/\p{LC}/u.test(name)) return "caseless";
  if (/\p{Lo}/u.test(name)) return "mixed";
  if (name === name.toUpperCase()) return "upper";
  return /^\p{Lu}/u.test(name) ? "title" : "lower";
}

/** Tells states from the events and remarks among them: one author writes all states in one style. */
export function stateTest(candidates: readonly string[], known: Known): (name: string) => boolean {
  const isLikely = (name: string): boolean => known.hasState(name) || soundsLikeState(name);
  const likely = candidates.filter(isLikely);
  const votes = new Map<string, number>();
  for (const name of likely.length > 0 ? likely : candidates) {
    const weight = (known.hasState(name) ? 2 : 1) * (name.includes(" ") ? 0.5 : 1);
    votes.set(styleOf(name), (votes.get(styleOf(name)) ?? 0) + weight);
  }
  const style = [...votes].sort((a, b) => b[1] - a[1])[0]?.[0];
  const usesUnderscores = likely.some((name) => name.includes("_"));
  return (name) => {
    if (known.hasState(name)) return true;
    if (styleOf(name) !== style || (usesUnderscores && /[ -]/.test(name))) return false;
    if (style === "caseless") return name.length <= 8;
    const words = name.split(" ").length;
    return words === 1 || (words === 2 && style !== "lower") || (words <= 3 && soundsLikeState(name));
  };
}

/** Text that may name what a block's states belong to, nearest first. */
export function hintsOf(block: Block, title?: string): string[] {
  const lead = leadOf(block);
  const isLabel = lead.length < 50 && lead.split(" ").length <= 4 && !/[.。]$/.test(lead);
  const headings = block.headings.map((heading) => heading.text);
  return [title ?? "", isLabel ? lead : "", ...headings].filter(Boolean);
}

/** Whether a block lists what must not happen. */
export function listsForbidden(block: Block): boolean {
  const lead = leadOf(block);
  const label = lead.length < 60 && /[:：]$|transitions?$/i.test(lead) ? lead : (block.headings[0]?.text ?? "");
  return FORBIDDEN.test(label) && !/\b(?:valid|allowed|legal)\b(?<!not \w+)|\bother|\belse\b/i.test(label);
}

/** How clearly the text around a block says that states follow. `cue` is text of the block's own. */
export function announcement(block: Block, cue = ""): "lifecycle" | "hint" | "none" {
  const [nearest = "", ...outer] = block.headings.map((heading) => heading.text);
  const near = [cue, leadOf(block), nearest].map((text) =>
    text.replace(/(?<=[a-z])(?=Status\b)/g, " ").replace(OTHER_SENSES, ""),
  );
  if (near.some((text) => LIFECYCLE_NAME.test(text))) return "lifecycle";
  const parent = outer.length > 1 ? (outer[0]?.replace(OTHER_SENSES, "") ?? "") : "";
  const isHinted = [...near, parent].some((text) => LIFECYCLE_HINT.test(text));
  return isHinted || outer.some((text) => LIFECYCLE_NAME.test(text)) ? "hint" : "none";
}

/** Most arrows and from-to tables are about something else, so both the names and their context have to agree. */
export function areStates(written: readonly string[], block: Block, known: Known, cue = ""): boolean {
  const names = unique(written);
  if (names.length < 2 || isInReleaseNotes(block)) return false;
  const share = (test: (name: string) => boolean): number => names.filter(test).length / names.length;
  const knownShare = share((name) => known.hasState(name));
  if (knownShare > 0.5) return true;
  const likely = share((name) => known.hasState(name) || soundsLikeState(name));
  const level = announcement(block, cue);
  if (level === "lifecycle") return likely >= 0.3 || share((name) => /^[\p{Lu}\d_]+$|[^\x20-\x7e]/u.test(name)) === 1;
  if (level === "hint") return likely >= 0.6 && (names.some(isCommonState) || likely === 1);
  return names.length >= 3 && likely === 1 && share((name) => !name.includes(" ") && isCommonState(name)) >= 0.75;
}
