import { unique } from "../../../model/collections.js";
import type { Block } from "../../markdown/document.js";
import type { Known } from "../notation.js";
import { isInReleaseNotes, leadOf } from "../placement.js";
import {
  FORBIDDEN,
  isCommonState,
  LIFECYCLE_HINT,
  LIFECYCLE_NAME,
  OTHER_SENSES,
  soundsLikeState,
} from "./vocabulary.js";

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
