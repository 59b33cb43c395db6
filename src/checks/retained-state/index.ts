import type { Design } from "../../model/design.js";
import type { Check, Survey } from "../types.js";
import { counted } from "../wording.js";
import { structuresOf, structureTable } from "./structures.js";
import { unobservableState } from "./unobservable-state.js";

function survey(design: Design): Survey {
  const structures = structuresOf(design);
  if (structures.length === 0) return { notApplicable: "no long-lived map in memory or in a cache", bounds: [] };
  return {
    bounds: [counted(structures.length, "long-lived structure")],
    exhibits: [structureTable(design)],
    safeguards: structures.flatMap(({ name, cap }) =>
      cap === undefined ? [] : [{ subject: name, technique: `cap of ${cap} entries` }],
    ),
  };
}

export const retainedState: Check = {
  name: "retained-state",
  rules: [unobservableState],
  survey: ({ design }) => survey(design),
};
