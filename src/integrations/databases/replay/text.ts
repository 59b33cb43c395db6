import { groupBy } from "../../../model/collections.js";
import { counted } from "../../../model/wording.js";
import { printable } from "../../../report/printable.js";
import { ruleLine } from "../../../report/text/heading.js";
import { indent, paragraphs, WIDTH, wrap } from "../../../report/text/layout.js";
import type { Style } from "../../../report/text/style.js";
import { labelled, tableLines } from "../../../report/text/table.js";
import type { RecordedStep } from "./race-record.js";
import { isTrial, type Replay, type ReplayedRace } from "./replay.js";

const INNER = WIDTH - 2;

/** The server's steps in its own order, each beside the model's answer to the same step; then those it never took. */
function stepRows({ predicted, observed }: ReplayedRace): string[][] {
  const keyOf = ({ actor, step, result }: RecordedStep): string => JSON.stringify([actor, step, result === "waits"]);
  const expected = groupBy(predicted.entries, keyOf);
  const rows = observed.entries.map((entry) => {
    const prediction = expected.get(keyOf(entry))?.shift();
    return [entry.actor, entry.step, prediction?.result ?? "-", entry.result];
  });
  // The wait that closes a deadlock is over before a server shows it.
  const deadlocked = observed.entries.some(({ result }) => result === "fails: deadlock");
  const untaken = [...expected.values()].flat().filter(({ result }) => !deadlocked || result !== "waits");
  return [...rows, ...untaken.map(({ actor, step, result }) => [actor, step, result, "-"])];
}

function trialLines(trial: ReplayedRace, style: Style): string[] {
  const facts = (label: string, all: readonly string[]): [string, string][] =>
    (all.length > 0 ? all : ["nothing"]).map((fact, at) => [at === 0 ? label : "", fact]);
  const { predicted, observed } = trial;
  const ending =
    predicted.facts.join("\n") === observed.facts.join("\n")
      ? facts("both end with", observed.facts)
      : [...facts("predicted", predicted.facts), ...facts("server", observed.facts)];
  return indent(
    paragraphs([
      tableLines(["who", "step", "predicted", "server"], stepRows(trial), style, INNER),
      labelled(ending, INNER),
    ]),
  );
}

function fixBlocks({ fix }: Replay, style: Style): string[][] {
  if (!fix) return [wrap("It has no verified fix to run.")];
  const { title, trial } = fix;
  const heading = wrap(`With the fix: ${title}`).map(style.bold);
  if ("reason" in trial) return [[...heading, ...wrap(`Not run: ${trial.reason}.`).map(style.yellow)]];
  const verdict = trial.passed
    ? style.green("The fix holds.")
    : style.red("The fix does not hold: the server did what the model does not foresee.");
  return [heading, trialLines(trial, style), [verdict]];
}

function replayBlocks(replay: Replay, race: ReplayedRace, style: Style): string[][] {
  const { id, message, start = [], actors = [] } = replay.finding;
  const cast = [
    ...start.map((text, at): [string, string] => [at === 0 ? "start" : "", text]),
    ...actors.map(({ name, label }): [string, string] => [name, label]),
  ];
  const verdict = race.passed
    ? style.red("Reproduced on the server.")
    : style.yellow("Not reproduced: the server did not do what was predicted.");
  return [
    [ruleLine(printable(id), style), ...wrap(message)],
    indent(labelled(cast, INNER)),
    trialLines(race, style),
    [verdict],
    ...fixBlocks(replay, style),
  ];
}

export function replayLines(replays: readonly Replay[], style: Style): string[] {
  const races = replays.map(({ race }) => race).filter(isTrial);
  const fixes = replays.map(({ fix }) => fix?.trial).filter(isTrial);
  const skipped = replays.flatMap(({ finding, race }) =>
    isTrial(race) ? [] : wrap(`${finding.id}: ${race.reason}`, "  - "),
  );
  const passed = (trials: readonly ReplayedRace[]): number => trials.filter((trial) => trial.passed).length;
  const total = `${passed(races)} of ${counted(races.length, "race")} reproduced; ${passed(fixes)} of ${counted(fixes.length, "fix", "fixes")} held.`;
  return paragraphs([
    ...replays.flatMap((replay) => (isTrial(replay.race) ? replayBlocks(replay, replay.race, style) : [])),
    skipped.length > 0 ? [style.bold("Skipped"), ...skipped] : [],
    [races.length > 0 ? total : "There is no race to replay."],
  ]);
}
