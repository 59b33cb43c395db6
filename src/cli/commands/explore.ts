import { exploreScenario } from "../../explore/scenario.js";
import type { Design, Scenario } from "../../model/design.js";
import { didYouMean } from "../../read/suggest.js";
import { printableJson } from "../../report/printable.js";
import { explorationLines } from "../../report/text/exploration.js";
import { openDesign } from "../designs/open.js";
import { EXIT, type ExitStatus, UsageError } from "../errors.js";
import type { BudgetFlags } from "../options.js";
import { withProgress } from "../progress.js";
import { print, styleOf } from "../terminal.js";

interface Flags extends BudgetFlags {
  readonly scenario?: string;
  readonly format?: "text" | "json";
}

function scenarioNamed({ file, scenarios }: Design, name: string | undefined): Scenario {
  const [only, second] = scenarios;
  if (!only)
    throw new UsageError(`${file} has no scenario.`, "Add one under `scenarios`, with `given` rows and `requests`.");
  const found = name === undefined && !second ? only : scenarios.find((scenario) => scenario.name === name);
  if (found) return found;
  const names = scenarios.map((scenario) => scenario.name);
  const mend = didYouMean(name ?? "", names) ?? `Give --scenario one of: ${names.join(", ")}.`;
  throw new UsageError(
    name === undefined ? `${file} has several scenarios.` : `${file} has no scenario "${name}".`,
    mend,
  );
}

export async function run([file = ""]: readonly string[], flags: Flags): Promise<ExitStatus> {
  const design = await openDesign(file);
  const scenario = scenarioNamed(design, flags.scenario);
  const { maxStates, timeout } = flags;
  const exploration = withProgress((onProgress) =>
    exploreScenario(design, scenario, { maxStates, timeout, onProgress }),
  );
  print(
    flags.format === "json"
      ? printableJson(exploration)
      : explorationLines(scenario, exploration, styleOf(process.stdout)),
  );
  return exploration.complete ? EXIT.ok : EXIT.unfinished;
}
