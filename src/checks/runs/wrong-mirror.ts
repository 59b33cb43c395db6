import { tablesIn } from "../../analysis/access/footprint.js";
import { mirrorName } from "../../analysis/state/declared-mirrors.js";
import type { AnomalyOf } from "../../explore/observed/anomaly.js";
import { isSameHome } from "../../explore/observed/differences.js";
import { historyOf, type Write } from "../../explore/observed/writes.js";
import type { Site } from "../../fixes/flaw.js";
import type { Design, Operation } from "../../model/design.js";
import { entryText, valueText } from "./value-text.js";
import { type Watched, watchCell, watchEntry } from "./watched-values.js";

/** What both rules about a wrong mirror need to know. */
export interface Mirrored {
  readonly name: string;
  readonly subject: string;
  /** The tables that it copies. */
  readonly sources: readonly string[];
  readonly ttl?: number;
  readonly site: Site;
  readonly watched: Watched[];
  /** "name_cache[1] holds 'a' while users says 'x'". */
  readonly state: string;
  /** The last writes of its source and of the copy itself. */
  readonly sourceWrite?: Write;
  readonly copyWrite?: Write;
  readonly operation?: Operation;
}

export function mirroredOf({ wrong, trail, trial }: AnomalyOf<"mirror">, design: Design): Mirrored {
  const { mirror, key, actual, expected, cell } = wrong;
  const name = mirrorName(mirror);
  const isResource = "resource" in mirror;
  const subject = isResource ? name : mirror.entity.name;
  const { writes } = historyOf(trail);
  const sources = tablesIn(mirror.query, design);
  const sourceWrite = writes.findLast((write) => write.kind === "row" && sources.includes(write.subject));
  const copyWrite = writes.findLast(
    (write) => isSameHome(write, { kind: isResource ? "entry" : "row", subject }) && write !== sourceWrite,
  );
  const note = { shouldBe: expected === null ? "gone" : valueText(expected) };
  const where = cell && cell.instance > 0 ? " on the other instance" : "";
  return {
    name,
    subject,
    sources,
    ttl: isResource ? (cell?.expiry?.after ?? mirror.resource.ttl) : undefined,
    site: isResource ? { resource: mirror.resource } : { entity: mirror.entity, column: mirror.column },
    watched: [
      isResource
        ? watchEntry(design, name, key, note, cell?.instance)
        : watchCell(design, subject, key, mirror.column, note),
    ],
    state: `${isResource ? entryText(name, key) : name}${where} holds ${valueText(actual)} while ${sources.length === 1 ? sources[0] : "its source"} ${expected === null ? "has nothing" : `says ${valueText(expected)}`}`,
    sourceWrite,
    copyWrite,
    operation: (sourceWrite ?? copyWrite)?.by.program.operation ?? trial.operations[0],
  };
}
