import { named } from "../../model/design.js";
import type { EvidenceSource, Observation, ObservedValue } from "../../model/evidence/observations.js";
import { child, isBlank, itemsOf, type Node, textOf } from "../yaml/node.js";
import { readVersion } from "./events.js";
import type { EvidenceRemarks } from "./remarks.js";
import { unknownSource } from "./sources.js";
import { Clock } from "./time.js";
import { seenOf } from "./values.js";

function readingOf(node: Node, clock: Clock, remarks: EvidenceRemarks): ObservedValue {
  const number = (key: string, read: (text: string, at: Node) => number): number | undefined => {
    const at = child(node, key);
    const text = textOf(at);
    return at && text !== undefined ? remarks.attempt(at.span, () => read(text, at)) : undefined;
  };
  const time = (key: string): number | undefined => number(key, (text, { span }) => clock.read(key, text, span));
  const value = child(node, "value");
  return {
    value: value && !isBlank(value) ? seenOf(value) : undefined,
    version: number("version", (text) => readVersion("version", text)),
    at: time("at"),
    writtenAt: time("written_at"),
  };
}

function faultOf(node: Node, { value, query }: Observation): readonly [string, string] | undefined {
  const stated = value !== undefined || textOf(child(node, "version")) !== undefined;
  if (query === undefined) {
    return stated ? undefined : ["this observation has no value", "Add `value`, `version` or `query`."];
  }
  return stated
    ? ["this observation has a query, and also what it would fetch", "Keep `query`, or `value` and `version`."]
    : undefined;
}

export function readObservations(
  list: Node | undefined,
  sources: readonly EvidenceSource[],
  remarks: EvidenceRemarks,
): Observation[] {
  const clock = new Clock(remarks);
  const names = sources.map(({ name }) => name);
  return itemsOf(list).flatMap((node) => {
    const entity = textOf(child(node, "entity"));
    const source = named(sources, textOf(child(node, "source")) ?? "");
    if (!source) unknownSource(child(node, "source") ?? node, names, remarks);
    if (!entity) remarks.error(node.span, "this observation has no entity", "Name it, such as `orders:41`.");
    if (!source || !entity) return [];
    const query = textOf(child(node, "query"));
    const unfetched = query && (source.urlEnv ? "not fetched without --live" : "the source has no url_env");
    const observation = { span: node.span, entity, source, query, unfetched, ...readingOf(node, clock, remarks) };
    const fault = faultOf(node, observation);
    if (fault) remarks.error(node.span, ...fault);
    return [observation];
  });
}
