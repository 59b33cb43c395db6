import type { Chapter } from "./entry.js";

export const RETAINED_STATE: Chapter<"retained-state"> = {
  "unbounded-state": {
    level: "high; med where only a request removes keys",
    what: "A map in memory or in a cache gains keys, and has no bound.",
    why: "It grows with every new key until the process is killed, weeks after the release.",
    mend: "Give it a `cap` or a `ttl`, or tie its keys to something that has one.",
    example: `
 resources:
   last_search:
     in: memory
     ephemeral: true
+    cap: 10000
+    metric: last_search_size
 operations:
   GET /search: set last_search[:visitor] = :text`,
  },
  "eviction-leak": {
    level: "high",
    what: "Under churn a structure keeps entries that its `bounded_by` owner has dropped, or the chain of owners ends in no bound.",
    why: "The main cache has a cap, so memory looks bounded, while the index beside it grows for ever.",
    mend: "Remove the entry wherever its owner's entry goes, eviction included.",
    example: `
 resources:
   tiles: {in: memory, ephemeral: true, cap: 500, metric: tiles_size}
   tile_hits:
     {in: memory, ephemeral: true, bounded_by: tiles, metric: hits_size}
 operations:
   GET /tiles/:id: |
     atomic:
       set tiles[:id] = :image
       add 1 to tile_hits[:id]
+  forget the hits:
+    trigger: {evict: tiles}
+    steps: remove tile_hits[:key]`,
  },
  "unobservable-state": {
    level: "low",
    what: "A long-lived, bounded map in memory has no `metric`.",
    why: "When memory grows, nobody can tell whether this bound is the one that failed.",
    mend: "Export the map's size as a gauge.",
    example: `
 resources:
   typing:
     in: memory
     ephemeral: true
     ttl: 10s
+    metric: typing_size
 operations:
   POST /typing: set typing[:user] = true`,
  },
};
