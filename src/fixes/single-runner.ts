import type { Technique } from "./types.js";

export const singleRunner: Technique = {
  rules: ["duplicate-creation", "lost-update", "check-then-act", "double-spend", "conflicting-transition", "deadlock"],
  propose({ site: { operation, rival } }) {
    const kind = operation?.trigger.kind;
    if (!operation || rival !== operation || operation.singleton || (kind !== "cron" && kind !== "poll")) return [];
    return [
      {
        title: `Run ${operation.name} on one instance only`,
        tradeOff: "It needs a leader or an outside scheduler, and two may still overlap for a moment in a failover.",
        edit: { operations: [{ ...operation, singleton: true }] },
      },
    ];
  },
};
