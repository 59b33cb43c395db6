/** Two requests may be in each other's way only for certain choices, such as an acid and a base, or the same hours. */
import { flowOf } from "../../../analysis/dataflow/flow.js";
import { partsOf } from "../../../analysis/dataflow/slots.js";
import { firstOf } from "../../../model/collections.js";
import type { Value } from "../../../model/sql.js";
import type { Lab } from "../../prepared-design.js";
import { rowsOf } from "../data/data.js";
import { withRealRanges } from "../data/ranges.js";
import { parameterDimensions } from "../paths/parameter-choices.js";
import { probe } from "../paths/single-run.js";
import { hasPublisher } from "../witness.js";
import type { Joint } from "./joint-numbers.js";

const MOST_CHOICES = 16;

type Request = Joint["requests"][0];

/** The request as it is, and then with each other mix of its choices. */
function* variantsOf(lab: Lab, { loaded }: Joint, request: Request): Generator<Request> {
  const { operation, params } = request;
  const choices = hasPublisher(request)
    ? []
    : parameterDimensions(lab, operation).filter(({ role }) => role === "choice");
  const { parameters, assignments } = flowOf(operation, lab.design);
  // What the first rows hold where it would be stored.
  const storedOf = (name: string): Value[] =>
    assignments
      .filter(({ term }) => term.slots.includes(parameters.get(name) ?? ""))
      .map(({ slot }) => partsOf(slot))
      .flatMap(({ owner, name: column }) => rowsOf(loaded.start, owner)[0]?.[column] ?? []);
  function* mixes(at: number, mix: Readonly<Record<string, Value>>): Generator<Request> {
    const choice = choices[at];
    if (!choice) yield { operation, params: withRealRanges(lab, operation, mix) };
    else
      for (const value of new Set([
        params[choice.name] ?? null,
        ...storedOf(choice.name),
        ...choice.values(loaded.start),
      ]))
        yield* mixes(at + 1, { ...mix, [choice.name]: value });
  }
  yield* mixes(0, params);
}

/** The same two with choices under which each does its work alone, and one turns the other away. None if they do already. */
export function contestOfChoices(lab: Lab, joint: Joint): Joint[] {
  const { world } = joint.loaded;
  const variants = joint.requests.map((request) => firstOf(variantsOf(lab, joint, request), MOST_CHOICES));
  if (variants.every(({ length }) => length === 1)) return [];
  const works = ({ operation, params }: Request, from = world): boolean => {
    const { acts, endsOk } = probe(lab, from, operation, params, false);
    return acts && endsOk;
  };
  const stops = (one: Request, other: Request): boolean =>
    probe(lab, world, one.operation, one.params, false)
      .trails.slice(0, 1)
      .some((trail) => !works(other, trail.world));
  const contend = (a: Request, b: Request): boolean => stops(a, b) || stops(b, a);
  if (joint.requests.every((request) => works(request)) && contend(...joint.requests)) return [];
  const [firsts = [], seconds = []] = variants.map((all) => all.filter((request) => works(request)));
  for (const first of firsts) {
    const second = seconds.find((each) => contend(first, each));
    if (second) return [{ ...joint, requests: [first, second] }];
  }
  return [];
}
