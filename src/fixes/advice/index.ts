import type { Flaw } from "../../analysis/flaw.js";
import type { Design } from "../../model/design.js";
import type { RuleId } from "../../model/rules.js";
import type { Proposal, Technique } from "../types.js";
import { forFault, forRepeat, forStuck } from "./faults.js";
import { type Adviser, codeOf } from "./outline.js";
import { forCreation, forDeadlock, forGuard, forOrder, forRace, forSkew } from "./races.js";
import { forBound, forCopy, forLoss, forReset, forStaleRead, forTotal } from "./state.js";

const ADVISERS: Partial<Record<RuleId, Adviser>> = {
  "lost-update": forRace,
  "conflicting-transition": forRace,
  "double-spend": forRace,
  "check-then-act": forRace,
  "orphan-records": forRace,
  "duplicate-creation": forCreation,
  deadlock: forDeadlock,
  "inconsistent-read": forSkew,
  "unchecked-write": forGuard,
  "negative-quantity": forGuard,
  "illegal-transition": forGuard,
  "invariant-violation": forGuard,
  "missing-effect": forFault,
  "dual-write": forFault,
  "partial-write": forFault,
  "duplicate-effect": forRepeat,
  "stuck-state": forStuck,
  "event-reordering": forOrder,
  "version-regression": forOrder,
  "stale-read": forStaleRead,
  "stale-cache": forCopy,
  "state-desync": forCopy,
  "phantom-state": forLoss,
  "silent-reset": forReset,
  "wrong-source": forTotal,
  "unbounded-state": forBound,
  "eviction-leak": forBound,
};

/** The usual remedy, in outline: the design's own steps, with comments. It is shown where no edit could be verified. */
export const advice: Technique = {
  rules: Object.keys(ADVISERS) as RuleId[],
  propose(flaw: Flaw, design: Design): Proposal[] {
    const outline = ADVISERS[flaw.rule]?.(flaw, design);
    return outline ? [{ title: outline.title, tradeOff: outline.tradeOff, code: codeOf(outline, design) }] : [];
  },
};
