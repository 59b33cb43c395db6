import type { LoggedEvent } from "../../model/evidence/events.js";
import { possibleCollisions } from "../collisions.js";
import { driftOf, type EntityComparison } from "../comparison.js";
import type { History } from "../history.js";
import { type Claim, type EvidenceRule, kindOfEntity, placeOf } from "../rule.js";
import { andOthers, eventName, held, shortened } from "../words.js";

function adviceFor(entity: string): Pick<Claim, "fix" | "test" | "monitor"> {
  const kind = kindOfEntity(entity);
  return {
    fix: { title: `Write ${kind} only where the version is still the one read, and retry otherwise`, effort: "hours" },
    test: `Let two writers read one version of ${entity}, then both write: exactly one must succeed.`,
    monitor: `Count successful writes to ${kind} that share a previous version; alert on any.`,
  };
}

function rivalsIn({ writes }: History): (readonly [LoggedEvent, LoggedEvent])[] {
  const firstFrom = new Map<number, LoggedEvent>();
  const rivals: (readonly [LoggedEvent, LoggedEvent])[] = [];
  for (const write of possibleCollisions(writes, ({ previousVersion }) => previousVersion ?? Number.NaN)) {
    const { previousVersion } = write;
    if (previousVersion === undefined) continue;
    if (previousVersion === write.newVersion && write.previousValue === write.newValue) continue;
    const first = firstFrom.get(previousVersion);
    if (!first) firstFrom.set(previousVersion, write);
    else if (first.id !== write.id) rivals.push([first, write]);
  }
  return rivals;
}

function inEvents(history: History): Claim | undefined {
  const rivals = rivalsIn(history);
  if (!rivals[0]) return undefined;
  const [first, second] = rivals[0];
  const { entity } = history;
  const values = [first, second].flatMap(({ newValue }) => (newValue === undefined ? [] : `"${shortened(newValue)}"`));
  return {
    ...placeOf(history, second),
    confidence: "confirmed",
    message: `${eventName(first)} and ${eventName(second)} both succeeded from version ${first.previousVersion}${values.length === 2 ? `, writing ${values.join(" and ")}` : ""}. Neither saw the other's change.${andOthers(rivals.length, "pair")}`,
    hypotheses: [
      `The write to ${kindOfEntity(entity)} does not check the version that it read.`,
      "It checks the version, and reports success when no row matched.",
    ],
    settledBy: `The statements behind ${first.id} and ${second.id}, with their row counts.`,
    repair: `Decide what ${entity} should hold after both ${first.id} and ${second.id}, and write that to its primary as a new version.`,
    ...adviceFor(entity),
  };
}

function suspicionsOf({ entity, readings }: EntityComparison): Claim[] {
  const workers = readings
    .filter(({ status }) => status !== "expected-lag" && status !== "not-fetched")
    .map(({ copy }) => copy)
    .filter(({ source, version }) => source.role === "worker" && version !== undefined);
  const [first, ...others] = new Map(workers.map((worker) => [worker.source, worker])).values();
  const second = first && others.find((other) => driftOf(other, first));
  if (!first || !second) return [];
  return [
    {
      confidence: "suspected",
      subject: entity,
      entities: [entity],
      file: second.span.file,
      line: second.span.line,
      message: `${first.source.name} holds ${held(first)} and ${second.source.name} holds ${held(second)}. If both write, one may overwrite the other; no event shows that they did.`,
      hypotheses: [
        "Each worker writes back what it read earlier.",
        "One of them only holds an old read, and never writes it.",
      ],
      settledBy: `The writes to ${entity} by both workers, with previous_version and result.`,
      ...adviceFor(entity),
    },
  ];
}

export const lostUpdate: EvidenceRule = {
  id: "lost-update",
  inEvents,
  inState: ({ comparisons }) => [...comparisons.values()].flatMap(suspicionsOf),
  question: (subjects) => `When two writers change ${subjects} at once, should the second fail, retry or merge?`,
};
