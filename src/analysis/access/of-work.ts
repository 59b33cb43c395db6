/** All that a request or a message can ever touch, with the messages that follow from it, down to rows and entries. */
import { memoised, remembered, uniqueBy } from "../../model/collections.js";
import { named } from "../../model/design.js";
import type { Expr, Row, Value } from "../../model/sql.js";
import type { Machine } from "../../simulate/machine.js";
import { paramsSeenBy } from "../../simulate/program/liveness.js";
import type { Program } from "../../simulate/program/types.js";
import type { Actor, Message } from "../../simulate/world.js";
import { newKeyOf, patternsIn } from "./row-patterns.js";

/** A part of one table, resource, queue or external. Two parts are apart when some pin differs between them. */
export interface DataPart {
  readonly name: string;
  readonly writes: boolean;
  /** By position; undefined for a value that is not known. */
  readonly pins: readonly (string | undefined)[];
}

/** A serial key that is yet to be given out, and so differs from every value that another knows. */
const NEW_KEY = "\u0000new";

/** Equal for any values that a column could take for equal. */
function pinOf(value: Value | undefined): string | undefined {
  if (typeof value !== "number" && typeof value !== "string") return undefined;
  const number = Number(value);
  if (Number.isNaN(number)) return String(value).trim().toLowerCase();
  return Number.isInteger(number) ? String(number) : undefined;
}

/** The variables that only ever hold the key of a row that the run itself adds. */
const newKeysIn = memoised(({ design }: Machine) =>
  memoised(({ instructions, slots, parameters }: Program): string[] => {
    const isBoundOnce = (name: string): boolean =>
      !parameters.includes(name) &&
      instructions.filter(({ binds }) => binds.includes(slots.get(name) ?? -1)).length === 1;
    if (instructions.some(({ next }, pc) => next.some((target) => target <= pc))) return [];
    return instructions.flatMap(({ statement }) => {
      const entity = statement?.kind === "insert" ? named(design.entities, statement.table) : undefined;
      const made = statement && entity && !entity.triggers ? newKeyOf(statement, entity) : undefined;
      return made && isBoundOnce(made.name) ? made.name : [];
    });
  }),
);

/** The names to which some step gives a value. */
const reboundIn = memoised(({ instructions, slots }: Program): ReadonlySet<string> => {
  const bound = new Set(instructions.flatMap(({ binds }) => binds));
  return new Set([...slots].flatMap(([name, slot]) => (bound.has(slot) ? name : [])));
});

/** `made` are the new keys that the first has been given so far. */
function gather(machine: Machine, first: Program, params: Row, made: Row): DataPart[] {
  const parts: DataPart[] = [];
  const work = new Map([["", { program: first, known: params }]]);
  for (const [origin, { program, known }] of work) {
    const knownValue = (expr: Expr | undefined): Value | undefined => {
      if (expr?.kind !== "variable") return expr?.kind === "literal" ? expr.value : undefined;
      const { name } = expr;
      if (newKeysIn(machine)(program).includes(name)) return (origin === "" ? made[name] : null) ?? NEW_KEY;
      return Object.hasOwn(known, name) && !reboundIn(program).has(name) ? known[name] : undefined;
    };
    for (const { name, writes, pins } of patternsIn(machine)(program))
      parts.push({ name, writes, pins: pins.map((pin) => pinOf(knownValue(pin))) });
    for (const { step } of program.instructions) {
      if (step?.kind !== "publish") continue;
      const fields = step.fields.flatMap(({ name, value }) => [knownValue(value) ?? []].flat().map((is) => [name, is]));
      for (const consumer of machine.consumersOf(step.queue)) {
        remembered(work, JSON.stringify([consumer.name, fields]), () => ({
          program: machine.programOf(consumer),
          known: Object.fromEntries(fields),
        }));
      }
    }
  }
  return uniqueBy(parts, (part) => JSON.stringify(part));
}

/** The same list for equal values. */
const partsIn = memoised((machine: Machine) =>
  memoised((program: Program) => {
    const known = new Map<string, readonly DataPart[]>();
    const partsOf = (all: Row, made: Row): readonly DataPart[] => {
      const params = paramsSeenBy(program, all);
      return remembered(known, JSON.stringify([params, made]), () => gather(machine, program, params, made));
    };
    return { partsOf, beforeStart: memoised((params: Row) => partsOf(params, {})) };
  }),
);

export function partsOfMessage(machine: Machine, { consumer = "", fields }: Message): readonly DataPart[] {
  return partsIn(machine)(machine.program(consumer)).beforeStart(fields);
}

export function partsOfActor(
  machine: Machine,
  { attempt: { program, params }, variables }: Actor,
): readonly DataPart[] {
  const { partsOf, beforeStart } = partsIn(machine)(program);
  const made = newKeysIn(machine)(program).map((name) => [name, variables[program.slots.get(name) ?? -1] ?? null]);
  return made.length > 0 ? partsOf(params, Object.fromEntries(made)) : beforeStart(params);
}

function agree(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined || (a === b && a !== NEW_KEY);
}

function meet(a: DataPart, b: DataPart): boolean {
  return a.name === b.name && (a.writes || b.writes) && a.pins.every((pin, at) => agree(pin, b.pins[at]));
}

/** Whether one side writes a part that the other touches. */
export const partsMeet = memoised((mine: readonly DataPart[]) =>
  memoised((theirs: readonly DataPart[]): boolean => mine.some((a) => theirs.some((b) => meet(a, b)))),
);
