import { printableJson } from "../../../report/printable.js";
import { isTrial, type Replay } from "./replay.js";

export function replayJson(replays: readonly Replay[]): string {
  return printableJson({
    replays: replays.flatMap(({ finding, race, fix }) => {
      if (!isTrial(race)) return [];
      const trial = fix?.trial ?? { reason: "it has no verified fix" };
      const result = isTrial(trial) ? { fixHolds: trial.passed } : { fixHolds: null, fixSkipped: trial.reason };
      return [{ finding: finding.id, reproduced: race.passed, ...result }];
    }),
    skipped: replays.flatMap(({ finding, race }) =>
      isTrial(race) ? [] : { finding: finding.id, reason: race.reason },
    ),
  });
}
