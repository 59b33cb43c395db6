import type { Check } from "../types.js";

export const dataIntegrity: Check = {
  name: "data-integrity",
  rules: [],
  survey: () => ({ bounds: [], gaps: ["no rule is built yet"] }),
};
