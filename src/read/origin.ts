import { createHash } from "node:crypto";
import type { Design } from "../model/design.js";
import type { Settings } from "./draft.js";
import type { Source } from "./source.js";

const origins = new WeakMap<Design, string>();

export function withOrigin(
  design: Design,
  sources: Iterable<Source>,
  { database, isolation, instances }: Omit<Settings, "title">,
): Design {
  const hash = createHash("sha256").update(JSON.stringify([database, isolation, instances]));
  for (const { file, verbatim } of sources) hash.update(`${file}\0${verbatim}\0`);
  origins.set(design, hash.digest("base64"));
  return design;
}

/** Equal for designs that were read from the same texts under the same settings. Undefined for an edited one. */
export function originOf(design: Design): string | undefined {
  return origins.get(design);
}
