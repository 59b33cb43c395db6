import type { Technique } from "./types.js";

/** For one flaw, earlier techniques are tried first. */
export const TECHNIQUES: readonly Technique[] = [];
