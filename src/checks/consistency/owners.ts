import { operationNames } from "../../analysis/resources.js";
import { type Holding, holdingsOf } from "../../analysis/state/owners.js";
import { listed } from "../../analysis/wording.js";
import { groupBy } from "../../model/collections.js";
import type { Design } from "../../model/design.js";
import type { TableExhibit } from "../../model/exhibit.js";

function writersOf({ writes, entity }: Holding): string {
  const inside = [...groupBy(writes, ({ operation }) => operation.service)].map(
    ([service, own]) => `${service === undefined ? "" : `${service}: `}${listed(operationNames(own))}`,
  );
  return [...inside, ...(entity?.fedBy ? [entity.fedBy] : [])].join("; ");
}

export function ownersTable(design: Design): TableExhibit {
  const rows = holdingsOf(design)
    .filter((holding) => holding.owner !== undefined || writersOf(holding) !== "")
    .map((holding) => [holding.name, holding.owner ?? "not stated", writersOf(holding) || "nothing"]);
  return { kind: "table", title: "Owners and writers", columns: ["State", "Owner", "Written by"], rows };
}
