import { named } from "../../model/design.js";
import { tablesRead } from "../../sql/scope.js";
import type { RunRule } from "../runs/diagnosis.js";
import { consequence, lineOf, valueText } from "../runs/phrases.js";

export const staleRead: RunRule = {
  id: "stale-read",
  diagnose(anomaly, { design }) {
    if (anomaly.kind !== "misled") return undefined;
    const { read, differences } = anomaly;
    const operation = read.by?.program.operation;
    const source =
      read.kind === "get" ? read.cell.resource : read.kind === "sql" ? tablesRead(read.statement)[0] : undefined;
    if (!operation || source === undefined) return undefined;
    const cause =
      read.kind === "get"
        ? `${source} can still hold the old ${valueText(read.cell.value)} when ${lineOf(read.step)} reads it`
        : `The replica that ${lineOf(read.step)} reads may not yet have the last write to ${source}`;
    const result =
      differences.length > 0
        ? `, and the old value is acted on: ${consequence(differences)}`
        : ", so the caller does not see what was just saved";
    return {
      operation,
      detail: [source],
      severity: "high",
      differences,
      message: `${cause}${result}.`,
      test: `Hold ${read.kind === "get" ? "the old entry in the cache" : "the replica back"}, run ${operation.name} after the write, and assert that it uses the new value.`,
      site: {
        operation,
        step: read.step,
        check: read.step,
        entity: read.kind === "sql" ? named(design.entities, source) : undefined,
        resource: read.kind === "get" ? named(design.resources, source) : undefined,
      },
    };
  },
};
