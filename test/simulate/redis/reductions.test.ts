import fc from "fast-check";
import { expect } from "vitest";
import { wholeView } from "../../../src/explore/outcome/view.js";
import { Budget } from "../../../src/explore/search/budget.js";
import { search, trailFrom } from "../../../src/explore/search/search.js";
import { systemOf } from "../../../src/explore/search/system.js";
import { seated, worldOf } from "../../../src/explore/start/data/world.js";
import { Machine } from "../../../src/simulate/machine.js";
import { designOf } from "../../checks/auditing.js";
import { testRuns } from "../../tiers.js";

const RUNS = Number(process.env.LOGIC_AUDIT_REDIS_RUNS ?? 60);

const key = fc.constantFrom("a", "b", "c");
const command = fc
  .tuple(
    fc.constantFrom(
      ...["GET $", "INCR $", "SET $ 1 NX", "DEL $ @", "MSET $ 1 @ 2", "EXISTS $"],
      ...["RPUSH l$ 1", "LPOP l$", "RPOPLPUSH l$ l@", "LLEN l$", "HSET h$ f 1 g 2", "HGET h$ g", "DEL h$"],
    ),
    key,
    key,
  )
  .map(([form, first, second]) => form.replace("$", first).replace("@", second));

/** Every answer is shown, so that it is a part of the outcome. */
const steps = fc
  .tuple(fc.array(command, { maxLength: 2 }), fc.option(key), fc.array(command, { maxLength: 2 }))
  .map(([plain, watched, queued]) => {
    const lines = [...plain, ...(watched ? [`WATCH ${watched}`] : []), "MULTI", ...queued, "EXEC"];
    return [
      ...lines.map((line, at) => `redis r${at} = ${line}`),
      ...lines.map((_, at) => `show "${at}" = r${at}`),
    ].join("\n");
  });

function outcomesOf(machine, policy) {
  const { design } = machine;
  const calls = design.operations.map(({ name }) => ({ operation: name, params: {} }));
  const start = seated(machine, worldOf(machine, { tables: {}, resources: {} }), calls);
  const outcomes = new Set();
  const onWorld = ({ world }, isFinal) =>
    isFinal && outcomes.add(wholeView(design, world).key + JSON.stringify(world.actors.map(({ shown }) => shown)));
  search(
    systemOf(machine, design.operations.map(machine.programOf), policy),
    trailFrom(start),
    { onWorld },
    new Budget(),
  );
  return [...outcomes].sort();
}

testRuns(
  "the reduced search of commands, watches and transactions loses no outcome",
  { quick: 15, all: RUNS },
  async (runs) => {
    const agrees = async (all) => {
      const machine = new Machine(
        await designOf({ operations: Object.fromEntries(all.map((one, at) => [`c${at}`, one])) }),
      );
      const overlap = Number.POSITIVE_INFINITY;
      expect(outcomesOf(machine, { overlap })).toEqual(outcomesOf(machine, { overlap, unreduced: true }));
    };
    await fc.assert(fc.asyncProperty(fc.tuple(steps, steps, steps), agrees), { seed: 1, ...runs });
  },
);
