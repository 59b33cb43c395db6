import { named } from "../../model/design.js";
import { type Entity, type Lifecycle, primaryKeyOf } from "../../model/entity.js";
import type { LoggedEvent } from "../../model/evidence/events.js";
import type { RecordSet } from "../../model/evidence/observations.js";
import { isFields, textOf, unpacked } from "../../model/evidence/values.js";
import { counted } from "../../model/wording.js";
import { tableNamed } from "../../read/evidence/names.js";
import { sameName } from "../../sql/walk.js";
import { minus } from "../comparison.js";
import type { History } from "../history.js";
import { type Claim, type EvidenceFacts, type EvidenceRule, kindOfEntity, placeOf } from "../rule.js";
import { andOthers, eventName, listed, shortened } from "../words.js";

interface Move {
  readonly write: LoggedEvent;
  readonly lifecycle: Lifecycle;
  readonly from: string;
  readonly to: string;
  /** False when `from` is the value of an earlier write, and others may lie between. */
  readonly adjacent: boolean;
}

const hasState = ({ states }: Lifecycle, state: string): boolean => states.some(({ name }) => sameName(name, state));

function targetsOf({ transitions }: Lifecycle, state: string): string[] {
  return transitions.filter(({ from }) => sameName(from, state)).map(({ to }) => to);
}

/** A value is the state itself, or a row that has the lifecycle's field. */
function stateIn(value: string | undefined, { field }: Lifecycle): string | undefined {
  const content = unpacked(value ?? null);
  const state = isFields(content) ? Object.entries(content).find(([key]) => sameName(key, field))?.[1] : content;
  return state === undefined || state === null ? undefined : textOf(state);
}

/** `orders:41:status` names its field. For `orders:41` the values have to show which lifecycle is meant. */
function lifecyclesOf(entity: string, table: Entity): readonly Lifecycle[] {
  const drawn = table.lifecycles.filter(({ transitions }) => transitions.length);
  const last = entity.split(":").slice(2).at(-1) ?? "";
  const own = drawn.filter(({ field }) => sameName(field, last));
  if (own.length) return own;
  return table.columns.some(({ name }) => sameName(name, last)) ? [] : drawn;
}

function movesOf(write: LoggedEvent, before: LoggedEvent | undefined, lifecycles: readonly Lifecycle[]): Move[] {
  const adjacent = write.previousValue !== undefined || minus(write.newVersion, before?.newVersion) === 1;
  return lifecycles.flatMap((lifecycle) => {
    const [from, to] = [
      stateIn(write.previousValue ?? before?.newValue, lifecycle),
      stateIn(write.newValue, lifecycle),
    ];
    if (from === undefined || to === undefined || sameName(from, to)) return [];
    const known = [from, to].filter((state) => hasState(lifecycle, state)).length;
    // Two writes in a row may be about different fields, so an inferred move needs both of its ends to be states.
    return known >= (write.previousValue === undefined ? 2 : 1) ? [{ write, lifecycle, from, to, adjacent }] : [];
  });
}

function isLegal({ lifecycle, from, to }: Move): boolean {
  return targetsOf(lifecycle, from).some((target) => sameName(target, to));
}

function illegalMovesIn({ writes, repeats }: History, lifecycles: readonly Lifecycle[]): Move[] {
  const valued = writes.filter((write) => write.newValue !== undefined && (!repeats.has(write) || write.previousValue));
  return valued.flatMap((write, index) => {
    const moves = movesOf(write, valued[index - 1], lifecycles);
    const illegal = moves.filter((move) => !isLegal(move));
    // A bare value belongs to one field, so one lifecycle that allows it is enough.
    const excused = illegal.length < moves.length && !isFields(unpacked(write.newValue ?? null));
    return excused ? [] : illegal.slice(0, 1);
  });
}

function adviceFor(table: string, { field }: Lifecycle): Pick<Claim, "fix" | "monitor"> {
  return {
    fix: {
      title: `Change ${table}.${field} only where it is in a state that may lead to the new one`,
      effort: "hours",
    },
    monitor: `Alert on any change of ${table}.${field} that its lifecycle lacks.`,
  };
}

function inEvents(history: History, { evidence: { design } }: EvidenceFacts): Claim | undefined {
  const { entity } = history;
  const table = design && tableNamed(design, kindOfEntity(entity));
  if (!table?.lifecycles.length) return undefined;
  const moves = illegalMovesIn(history, lifecyclesOf(entity, table));
  const move = moves.find(({ adjacent }) => adjacent) ?? moves[0];
  if (!move) return undefined;
  const { write, lifecycle, adjacent } = move;
  const [from, to] = [shortened(move.from), shortened(move.to)];
  const targets = targetsOf(lifecycle, move.from);
  const allowed = targets.length ? `leads from ${from} only to ${listed(targets)}` : `has no way out of ${from}`;
  return {
    ...placeOf(history, write),
    confidence: adjacent ? lifecycle.confidence : "suspected",
    message: `${eventName(write)} changed ${lifecycle.field} from ${from}${adjacent ? "" : ", its last logged value,"} to ${to}. The lifecycle of ${table.name} ${allowed}.${andOthers(moves.length, "change")}`,
    hypotheses: [
      `The write sets ${to} without checking the current state.`,
      `${from} -> ${to} is intended, and the design lacks it.`,
    ],
    settledBy: adjacent ? `The code or the person behind ${write.id}.` : `The previous_value of ${write.id}.`,
    repair: `Find out what ${entity} skipped between ${from} and ${to}; do that work, or put it back to ${from}.`,
    test: `With ${entity} in ${from}, ask for ${to}: it must be refused.`,
    ...adviceFor(table.name, lifecycle),
  };
}

function unknownStates({ rows, span }: RecordSet, table: Entity, lifecycle: Lifecycle): Claim[] {
  const { field } = lifecycle;
  const strays = rows.filter((row) => (row[field] ?? null) !== null && !hasState(lifecycle, String(row[field])));
  if (!strays.length) return [];
  const states = listed(strays.map((row) => shortened(String(row[field]))));
  const key = primaryKeyOf(table)[0] ?? "id";
  const entities = strays.flatMap((row) => (row[key] === undefined ? [] : `${table.name}:${row[key]}`));
  return [
    {
      confidence: lifecycle.confidence,
      subject: `${table.name}.${field}`,
      entities,
      file: span.file,
      line: span.line,
      message: `${field} is ${states} in ${counted(strays.length, "record")} of ${table.name}${entities.length ? ` (${listed(entities)})` : ""}. No transition of its lifecycle leads there.`,
      hypotheses: [`Code or a manual change writes ${states}.`, `${states} is intended, and the design lacks it.`],
      settledBy: `The events that set ${field} to ${states}.`,
      repair: `Move the records of ${table.name} in ${states} to a state of the lifecycle, or add it to the design.`,
      test: `Set ${table.name}.${field} to ${states}: it must be refused.`,
      ...adviceFor(table.name, lifecycle),
    },
  ];
}

export const illegalTransition: EvidenceRule = {
  id: "illegal-transition",
  inEvents,
  inState: ({ evidence: { design, records } }) =>
    records.flatMap((set) => {
      const table = design && named(design.entities, set.name);
      return table?.lifecycles.flatMap((lifecycle) => unknownStates(set, table, lifecycle)) ?? [];
    }),
  question: (subjects) => `Should the lifecycle allow what happened to ${subjects}?`,
};
