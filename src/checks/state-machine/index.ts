import type { Check } from "../types.js";

export const stateMachine: Check = {
  name: "state-machine",
  rules: [],
  survey: () => ({ bounds: [], gaps: ["no rule is built yet"] }),
};
