import { evictionLeak } from "./eviction-leak.js";
import { phantomState } from "./phantom-state.js";
import type { CodeRule } from "./rule.js";
import { silentReset } from "./silent-reset.js";
import { unboundedState } from "./unbounded-state.js";
import { unwrittenTable } from "./unwritten-table.js";

export const CODE_RULES: readonly CodeRule[] = [
  unboundedState,
  evictionLeak,
  phantomState,
  unwrittenTable,
  silentReset,
];
