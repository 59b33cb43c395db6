import type { Transition } from "../../../../model/entity.js";
import { compact } from "../../../../sql/build.js";
import { parseDuration } from "../../../duration.js";

export type Label = Pick<Transition, "event" | "guard" | "effects" | "after">;

/** A slash inside a word, a guard or an endpoint's path starts no effect. */
const BEFORE_EFFECT =
  /^((?:[^[/]|\[[^\]]*\]|(?<=[^\s\]]|\b(?:GET|POST|PUT|PATCH|DELETE) )\/)*)(?<![^\s\]]|\b(?:GET|POST|PUT|PATCH|DELETE) )\/(.*)$/;

/** The delay of "after 30m" or "timeout (24 hours)". */
export function delayOf(text: string): number | undefined {
  const written = /\b(?:after|timeout|timed out|expires? in)\b\W{0,3}(\d[\d.]{0,8} ?[a-z]+)/i.exec(text)?.[1];
  return written ? parseDuration(written) : undefined;
}

/** `event [guard] / effect`, in which every part is optional. */
export function parseLabel(text: string): Label {
  const parts = BEFORE_EFFECT.exec(text.slice(0, 1000));
  // A slash inside brackets stands between alternatives.
  const [, head = text, action = ""] = parts && !/\([^()]*$/.test(parts[1] ?? "") ? parts : [];
  const guard = [...head.matchAll(/\[([^[\]]*)\]/g)].map(([, inner = ""]) => inner.trim()).join(" and ");
  const event = head
    .replace(/\[[^[\]]*\]/g, " ")
    .replace(/\s+/g, " ")
    .trim();
  const effects = action.split(/[;,](?![^()]*\))/).map((effect) => effect.trim());
  const after = delayOf(head);
  return compact({ event: event || undefined, guard: guard || undefined, effects: effects.filter(Boolean), after });
}
