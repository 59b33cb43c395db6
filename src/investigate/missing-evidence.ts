import { groupBy } from "../model/collections.js";
import type { EventField } from "../model/evidence/events.js";
import type { Evidence, EvidenceSource } from "../model/evidence/observations.js";
import { counted } from "../model/wording.js";
import type { EvidenceFacts, RuleFinding } from "./rule.js";
import { duration, listed } from "./words.js";

const USES_OF_FIELDS: readonly (readonly [readonly EventField[], string])[] = [
  [["previous_version", "new_version"], "lost updates, gaps and falling versions"],
  [["published_at", "consumed_at"], "reordered and unconsumed events"],
  [["previous_value", "new_value"], "illegal transitions"],
  [["operation"], "stale cache fills"],
  [["worker_id"], "who applied an event"],
  [["result"], "which events were refused; all were taken as applied"],
];

/** What the evidence asked to have judged, and could not be. */
export function notExaminedOf(
  { evidence, comparisons, invariants, lag }: EvidenceFacts,
  unknownResults: ReadonlySet<string>,
): string[] {
  const { observations, events, design, records } = evidence;
  const unfetched = observations.filter((observation) => observation.unfetched);
  const incomparable = [...comparisons.values()]
    .flatMap(({ readings }) => readings)
    .filter(({ status, primary }) => status === "not-compared" && primary);
  const judgedRecords = records.some(({ name }) =>
    design?.entities.some((one) => one.name === name && one.lifecycles.length),
  );
  const isEmpty = !observations.length && !events.size && !lag.size && !invariants.length && !judgedRecords;
  return [
    ...[...groupBy(unfetched, ({ source, unfetched }) => `${source.name}: ${unfetched}`)].map(
      ([reason, group]) =>
        `${listed(
          group.map(({ entity }) => entity),
          3,
        )} in ${reason}.`,
    ),
    ...incomparable.map(({ copy, note }) => `${copy.entity} in ${copy.source.name} and in its primary: ${note}.`),
    ...(design?.unread ?? [])
      .filter(({ about, isExact }) => about === "lifecycle" || ((isExact || about === "other") && records.length))
      .map(({ span, reason }) => `${span.file}:${span.line}: ${reason}`),
    ...evidence.unjudged.map(({ span, text }) => `${span.file}:${span.line}: ${text}`),
    ...(unknownResults.size
      ? [
          `Whether an event was applied when its result is ${listed([...unknownResults].map((word) => `"${word}"`))}. Say so in the evidence, under results: {applied: [...], refused: [...]}.`,
        ]
      : []),
    ...(isEmpty
      ? ["Nothing could be judged. Add observations, events or lag samples, or records and a design with invariants."]
      : []),
  ];
}

function ofSource({ name, role, lagSamples, lagSla, fillsFrom, ttl }: EvidenceSource, diverges: boolean): string[] {
  if (role === "checkpoint") {
    return [
      `Whether ${name} is compatible with today's schema and code: restore it somewhere apart.`,
      `Whether ${name} is durable and backed up: where it is stored, and when a restore last worked.`,
    ];
  }
  if (lagSla !== undefined && !lagSamples.length)
    return [`lag_samples of ${name}, to hold against its ${duration(lagSla)} SLA.`];
  if (!diverges) return [];
  if (role === "replica" && !lagSamples.length) return [`lag_samples of ${name}, to tell lag from a fault.`];
  const unstated = [...(fillsFrom === undefined ? ["fills_from"] : []), ...(ttl === undefined ? ["ttl"] : [])];
  return role === "cache" && unstated.length
    ? [`${listed(unstated)} of ${name}, to tell how a wrong entry comes and goes.`]
    : [];
}

function ofObservations({ comparisons }: EvidenceFacts): string[] {
  const all = [...comparisons.values()];
  const divergences = all.flatMap((comparison) => comparison.divergences);
  const early = all
    .flatMap(({ readings }) => readings)
    .filter(({ status, age }) => status === "not-compared" && age !== undefined);
  const gaps: readonly (readonly [string, readonly string[], string])[] = [
    [
      "Versions",
      divergences.filter(({ drift }) => drift === "unordered").map(({ copy }) => copy.entity),
      "to tell which value is newer",
    ],
    [
      "at and written_at",
      divergences.filter(({ age }) => age === undefined).map(({ copy }) => copy.entity),
      "to tell how long the copies have differed",
    ],
    [
      "A later reading",
      early.map(({ copy }) => `${copy.entity} in ${copy.source.name}`),
      "taken after the primary's write",
    ],
    [
      "A copy",
      all.filter(({ readings }) => readings.every(({ status }) => status === "primary")).map(({ entity }) => entity),
      "which only the primary was asked for",
    ],
  ];
  return gaps.flatMap(([what, entities, why]) => (entities.length ? `${what} of ${listed(entities, 3)}, ${why}.` : []));
}

function ofEvents({ events, design }: Evidence, damaged: readonly string[]): string[] {
  if (!events.size) {
    const fields = "event_id, operation, worker_id, both versions, result, published_at and consumed_at";
    return damaged.length ? [`An event log of ${listed(damaged, 3)}. Start logging ${fields}.`] : [];
  }
  const lacking = USES_OF_FIELDS.flatMap(([fields, use]) => {
    const absent = fields.filter((field) => !events.fields.has(field));
    return absent.length ? `Start logging ${listed(absent)}, to show ${use}.` : [];
  });
  const hasLifecycles = design?.entities.some(({ lifecycles }) => lifecycles.length);
  const unjudged = events.fields.has("new_value") && !hasLifecycles;
  return unjudged ? [...lacking, "A design with lifecycles, to judge the changes of value in the events."] : lacking;
}

export function missingEvidenceOf(found: readonly RuleFinding[], facts: EvidenceFacts): string[] {
  const { evidence, invariants, comparisons } = facts;
  const diverging = new Set(
    [...comparisons.values()].flatMap(({ divergences }) => divergences.map(({ copy }) => copy.source)),
  );
  const damaged = found.filter(({ confidence }) => confidence === "confirmed").flatMap(({ entities }) => entities);
  const owners = listed(damaged.flatMap((entity) => comparisons.get(entity)?.owners ?? [])) || "the primary";
  const rows = evidence.records.reduce((sum, set) => sum + set.rows.length, 0);
  return [
    ...invariants.flatMap(({ lacking, invariant }) =>
      lacking.length ? `Records of ${listed(lacking)}, to check "${invariant.name}".` : [],
    ),
    ...(rows && !invariants.length ? [`A design with invariants, to judge the ${counted(rows, "record")}.`] : []),
    ...ofObservations(facts),
    ...evidence.sources.flatMap((source) => ofSource(source, diverging.has(source))),
    ...(damaged.length
      ? [`Whether ${owners} commits durably, and has a backup from before ${listed(damaged, 3)} went wrong.`]
      : []),
    ...ofEvents(evidence, damaged),
  ];
}
