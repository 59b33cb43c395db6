import { pinsOf } from "../../../analysis/statements.js";
import { isInTransaction } from "../../../analysis/steps.js";
import { named } from "../../../model/design.js";
import { primaryKeyOf } from "../../../model/entity.js";
import type { Steps } from "../../../model/steps.js";
import { insertInto } from "../../../sql/compose.js";
import { freshName, newColumn, newTable } from "../../editing/declarations.js";
import { isSql, loopsAround, replacing, TURNED_AWAY } from "../../editing/flow.js";
import { sqlStep } from "../../editing/steps.js";
import { suspectsOf } from "../../flaw.js";
import { uniqueKey } from "../../races/unique-key.js";
import type { Technique } from "../../technique.js";

/** Only a table's own key is unique. So the value becomes the key of a second item, which is put with the first. */
export const markerItem: Technique = (flaw, design) => {
  const { operation } = flaw.site;
  const [plain] = uniqueKey(flaw, design);
  const [keyed] = (plain && "edit" in plain && plain.edit.entities) || [];
  const entity = keyed && named(design.entities, keyed.name);
  const insert = suspectsOf(flaw.site)
    .filter((step) => isSql(step, "insert"))
    .find(({ statement }) => statement.table === entity?.name);
  const key = keyed?.keys.find((each) => !entity?.keys.includes(each));
  if (!operation || !plain || !entity || !insert) return [];
  if (!key)
    return [
      {
        ...plain,
        title: `Put the item only if its key (${primaryKeyOf(entity).join(", ")}) is free`,
        tradeOff: TURNED_AWAY,
      },
    ];
  const { span } = insert;
  const pins = pinsOf(insert.statement);
  const row = key.columns.flatMap((column) =>
    pins.has(column) ? [{ column, value: pins.get(column) ?? { kind: "default" as const } }] : [],
  );
  const [first, ...rest] = row.map(({ column }) => ({
    ...newColumn(column, named(entity.columns, column)?.kind ?? "text", span),
    notNull: true,
  }));
  if (!first || row.length < key.columns.length) return [];
  const name = freshName(`${entity.name}_by_${key.columns.join("_")}`, design.entities);
  const markers = {
    ...newTable(name, [first, ...rest], entity),
    keys: [{ kind: "primary", span, columns: key.columns } as const],
  };
  const marker = sqlStep(insertInto(name, row), span);
  const loser: Steps =
    loopsAround(operation.steps, insert).length > 0
      ? [{ kind: "pass", span }]
      : [{ kind: "end", ending: "rejected", span }];
  const body: Steps = [{ kind: "begin", span }, marker, insert, { kind: "commit", span }];
  const both: Steps = isInTransaction({ operation, step: insert })
    ? [marker, insert]
    : [{ kind: "try", body, handlers: [{ refusedOnly: true, body: loser }], span }];
  return [
    {
      title: `Put a marker item whose key is (${key.columns.join(", ")}), in one TransactWriteItems with the item`,
      tradeOff: `Items that exist need their markers, and whatever changes or deletes the value must move or delete its marker. ${TURNED_AWAY}`,
      edit: { entities: [markers], operations: [{ ...operation, steps: replacing(operation.steps, insert, ...both) }] },
    },
  ];
};
