import type { EvidenceSource, Role } from "../../model/evidence/observations.js";
import { parseDuration } from "../duration.js";
import { didYouMean } from "../suggest.js";
import { child, choiceOf, itemsOf, type Node, type Pair, pairsOf, textOf } from "../yaml/node.js";
import type { EvidenceRemarks } from "./remarks.js";

const ROLES: readonly Role[] = ["primary", "replica", "cache", "service", "worker", "checkpoint"];

function durationOf(node: Node | undefined, key: string, remarks: EvidenceRemarks): number | undefined {
  const text = textOf(node);
  if (!node || text === undefined) return undefined;
  const milliseconds = text === "0" ? 0 : parseDuration(text);
  if (milliseconds === undefined) {
    remarks.error(node.span, `\`${text}\` in \`${key}\` is not a duration`, "Give it a unit: 300ms, 2s, 5m.");
  }
  return milliseconds;
}

export function unknownSource(node: Node, names: readonly string[], remarks: EvidenceRemarks): void {
  const name = textOf(node) ?? "";
  const mend = didYouMean(name, names) ?? `Add it under \`sources\`, with its role: ${ROLES.join(", ")}.`;
  remarks.error(node.span, `no source is named \`${name}\``, mend);
}

function variableOf(node: Node | undefined, remarks: EvidenceRemarks): string | undefined {
  const name = textOf(node);
  if (!node || name === undefined || /^[A-Za-z_]\w*$/.test(name)) return name;
  // What stands here may be an address with its password, so it is not repeated.
  const mend = "Put the address in a variable, such as DATABASE_URL, and give only that name here.";
  remarks.error(node.span, "`url_env` must be the name of an environment variable", mend);
  return undefined;
}

function sourceOf({ key, value }: Pair, remarks: EvidenceRemarks): EvidenceSource {
  const duration = (name: string): number | undefined => durationOf(child(value, name), name, remarks);
  const role = choiceOf(child(value, "role"), ROLES);
  if (!role) remarks.error(key.span, `\`${key.text}\` has no role`, `Give it one of ${ROLES.join(", ")}.`);
  return {
    name: key.text,
    span: key.span,
    role: role ?? "primary",
    window: duration("window"),
    ttl: duration("ttl"),
    lagSla: duration("lag_sla"),
    lagSamples: itemsOf(child(value, "lag_samples")).flatMap((item) => durationOf(item, "lag_samples", remarks) ?? []),
    fillsFrom: textOf(child(value, "fills_from")),
    urlEnv: variableOf(child(value, "url_env"), remarks),
  };
}

export function readSources(node: Node | undefined, remarks: EvidenceRemarks): EvidenceSource[] {
  const pairs = pairsOf(node);
  const names = pairs.map(({ key }) => key.text);
  for (const { key, value } of pairs) {
    const upstream = child(value, "fills_from");
    const name = textOf(upstream);
    if (!upstream || name === undefined) continue;
    if (name === key.text)
      remarks.error(upstream.span, `\`${name}\` cannot fill from itself`, "Name the source that it reads.");
    else if (!child(node, name)) unknownSource(upstream, names, remarks);
  }
  return pairs.map((pair) => sourceOf(pair, remarks));
}
