import type { Design } from "../../model/design.js";
import type { Report } from "../../model/report.js";

interface Target {
  /** What a design needs for there to be anything to export. Without it, `render` gives no text. */
  readonly needs: string;
  load(): Promise<{ render(design: Design, audit: () => Report): string }>;
}

/** Each loads only when it is used. */
export const TARGETS = {
  yaml: { needs: "design", load: () => import("./yaml.js") },
  mermaid: { needs: "lifecycle or table", load: () => import("./mermaid.js") },
  xstate: { needs: "lifecycle", load: () => import("./xstate.js") },
  tests: {
    needs: "lifecycle, finding, invariant, write or long-lived structure",
    load: () => import("./test-plan.js"),
  },
} satisfies Record<string, Target>;
