import { seatName } from "../../explore/observed/request-names.js";
import type { Exploration, ScenarioOutcome } from "../../explore/scenario.js";
import type { Scenario } from "../../model/design.js";
import type { Row } from "../../model/sql.js";
import { counted } from "../../model/wording.js";
import { indent, paragraphs, wrap } from "./layout.js";
import type { Style } from "./style.js";
import { labelled } from "./table.js";

function rowText(row: Row): string {
  return Object.entries(row)
    .map(([name, value]) => `${name} = ${value ?? "NULL"}`)
    .join(", ");
}

function outcomeLines(outcome: ScenarioOutcome, index: number, style: Style): string[] {
  const { requests, tables, resources, shown, deadlock, sound } = outcome;
  const judgement = sound ? style.green("sound") : style.red("no one-at-a-time order gives this");
  const endings = requests.map((ending, seat): [string, string] => {
    const values = rowText(shown[seat] ?? {});
    return [seatName(seat), values ? `${ending}, shows ${values}` : ending];
  });
  const rows = Object.entries(tables).flatMap(([table, all]) =>
    all.map((row, i): [string, string] => [i ? "" : table, rowText(row)]),
  );
  const entries = Object.entries(resources).flatMap(([resource, all]) =>
    all.map(({ key, value }): [string, string] => [
      key.length ? `${resource}[${key.join(", ")}]` : resource,
      `${value ?? "NULL"}`,
    ]),
  );
  const heading = `${style.bold(`Outcome ${index + 1}`)}  ${judgement}${deadlock ? ", after a deadlock" : ""}`;
  return [heading, ...indent(labelled([...endings, ...rows, ...entries], 78))];
}

export function explorationLines(
  scenario: Scenario,
  { complete, states, outcomes }: Exploration,
  style: Style,
): string[] {
  const requests = scenario.requests.map(({ operation, params }, seat): [string, string] => {
    const values = rowText(params);
    return [seatName(seat), values ? `${operation} (${values})` : operation];
  });
  const unsound = outcomes.filter(({ sound }) => !sound).length;
  const total = `${counted(outcomes.length, "outcome")} in ${counted(states, "state")}, ${unsound} not sound.`;
  const cut = complete
    ? ""
    : " Incomplete: a budget cut the search short. Raise --max-states or --timeout, or use fewer requests.";
  return paragraphs([
    [...wrap(scenario.name).map(style.bold), ...indent(labelled(requests, 78))],
    ...outcomes.map((outcome, index) => outcomeLines(outcome, index, style)),
    wrap(total + cut),
  ]);
}
