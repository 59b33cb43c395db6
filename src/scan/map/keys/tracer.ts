/** Follows a key back through variables, fields, collections and calls, to where its values come from. */
import { remembered } from "../../../model/collections.js";
import type { Expression, Variable } from "../../facts/program.js";
import { leadsOfExpression } from "./expressions.js";
import { type KeyLead, lost, MOST_WAYS, type Tracing, toNode } from "./leads.js";
import { type KeyOrigin, widest } from "./ranges.js";
import { START } from "./trail.js";
import { changesOf, leadsOfVariable } from "./variables.js";

const MOST_STEPS = 800;

/** The widest of the ways by which a key gets its values. The shortest go first, so that the limit cuts only far ones. */
export function traceKey({ node, unit }: Expression, tracing: Tracing): KeyOrigin {
  const ends: KeyOrigin[] = [];
  const seen = new Map<Variable, Set<string>>();
  const leadsOf = (lead: Exclude<KeyLead, { kind: "end" }>): KeyLead[] => {
    if (lead.kind === "expression") return leadsOfExpression(lead.node, lead.unit, lead.trail, tracing);
    const { kind, variable, trail } = lead;
    const ways = remembered(seen, variable, () => new Set<string>());
    const way = `${kind} ${trail.path} ${trail.named.range} ${trail.entered?.call.line} ${trail.isKept}`;
    if (ways.has(way) || ways.size >= MOST_WAYS) return [];
    ways.add(way);
    return (kind === "changes" ? changesOf : leadsOfVariable)(variable, trail, tracing);
  };
  const leads = [toNode(node, unit, START)];
  for (const [step, lead] of leads.entries()) {
    if (lead.kind === "end") ends.push(lead.origin);
    else leads.push(...(step < MOST_STEPS ? leadsOf(lead) : [lost(lead.trail)]));
  }
  return widest(ends);
}
