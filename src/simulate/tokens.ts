import { createHash } from "node:crypto";
import { memoised, remembered } from "../model/collections.js";
import { freshToken } from "./generated.js";
import { paramsSeenBy } from "./program/liveness.js";
import type { Program } from "./program/types.js";
import type { Attempt, Mutable, World } from "./world.js";

const makersOf = memoised((_: Program) => new Map<string, string>());

/** Identical requests share a name, so that they stay interchangeable. */
function makerOf({ program, params }: Attempt): string {
  const request = JSON.stringify(paramsSeenBy(program, params));
  return remembered(makersOf(program), request, () =>
    createHash("sha256").update(`${program.operation.name}\n${request}`).digest("hex").slice(0, 12),
  );
}

/** A new uuid or message id: the next number or, where the world keeps their makers, the next of this one. */
export function issueToken(world: Mutable<World>, attempt: Attempt): string {
  world.tokens++;
  if (!world.tokenMakers) return freshToken(String(world.tokens));
  const maker = makerOf(attempt);
  world.tokenMakers = [...world.tokenMakers, maker];
  return freshToken(`${maker}-${world.tokenMakers.filter((other) => other === maker).length}`);
}
