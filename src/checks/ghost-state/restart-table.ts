import type { Observations } from "../../explore/observed/observations.js";
import type { RestartRun } from "../../explore/observed/probes.js";
import type { Design } from "../../model/design.js";
import type { TableExhibit } from "../../model/exhibit.js";
import type { Violation } from "../rule.js";
import { valueText } from "../runs/value-text.js";
import { foundFor, phantomState } from "./phantom-state.js";
import { silentReset } from "./silent-reset.js";

function expectedAfter({ before, after, keptBy }: RestartRun, isExcused: boolean): string {
  if (keptBy === "flush") return `${valueText(after)}, flushed`;
  return isExcused && !keptBy ? `${valueText(after)}, assumed lost` : valueText(before);
}

function cellsOf(run: RestartRun, isExcused: boolean): string[] {
  return [valueText(run.before), valueText(run.after), expectedAfter(run, isExcused)];
}

export function restartTable(behaviour: Observations): TableExhibit {
  return {
    kind: "table",
    title: "After a restart",
    columns: ["State", "Restart", "Before", "After", "Expected"],
    rows: behaviour.restarts().flatMap(({ resource: { name }, clean, crash, afterReset }) => [
      [name, "clean", ...cellsOf(clean, false)],
      [name, "crash", ...cellsOf(crash, clean.keptBy !== undefined)],
      [name, "just after a reset", ...(afterReset ? cellsOf(afterReset, false) : ["-", "-", "never reset"])],
    ]),
  };
}

export function persistenceGaps(design: Design, flaws: readonly Violation[]): TableExhibit {
  return {
    kind: "table",
    title: "Persistence gaps",
    columns: ["State", "Expected", "Found"],
    rows: flaws.flatMap(({ rule, subject, site: { resource } }) => {
      if (rule === phantomState && resource) return [[subject, "a flush or a reload", foundFor(design, resource)]];
      return rule === silentReset ? [[subject, "its value stored before the reset", "no step that stores it"]] : [];
    }),
  };
}

export function flushAssumptions(behaviour: Observations): string[] {
  const buffers = behaviour.restarts().filter(({ clean, crash }) => clean.keptBy && !crash.keptBy);
  return buffers.map(({ resource }) => `A crash loses what ${resource.name} has gathered since it was last saved.`);
}
