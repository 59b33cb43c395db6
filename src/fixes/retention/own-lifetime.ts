import { spokenDuration } from "../../analysis/wording.js";
import { givenLifetimeOf } from "../../model/lifetimes.js";
import { allSteps, replaceSteps, resourceOf, type Step, type Steps } from "../../model/steps.js";
import { changed, inBlockOf, replacing } from "../editing/flow.js";
import { offer, type Technique } from "../technique.js";

const SCRIPTABLE: readonly Step["kind"][] = ["get", "set", "add", "expire", "remove", "if", "let", "require", "pass"];

function withoutExpiring(steps: Steps, name: string): Steps {
  const isOwn = (step: Step): boolean => step.kind === "expire" && step.place.resource === name;
  const onlyExpires = (step: Step): boolean =>
    isOwn(step) || (step.kind === "if" && step.otherwise.length === 0 && step.body.every(isOwn));
  return replaceSteps(steps, (step) => (onlyExpires(step) ? [] : undefined));
}

/** From the first to the last step of a block that names the resource, as one script. */
function inOneScript(steps: Steps, write: Step, name: string): Steps {
  const names = (step: Step): boolean => allSteps([step]).some((each) => resourceOf(each) === name);
  const expires = (step: Step): boolean => allSteps([step]).some((each) => each.kind === "expire" && names(each));
  const holder = steps.find((step) => allSteps([step]).includes(write));
  const wrap = (block: Steps, at: number): Steps => {
    const [first, last] = [block.findIndex(names), Math.max(at, block.findLastIndex(expires))];
    const body = block.slice(first, last + 1);
    const isScript = body.length > 1 && allSteps(body).every(({ kind }) => SCRIPTABLE.includes(kind));
    return isScript ? block.toSpliced(first, body.length, { kind: "atomic", body, span: write.span }) : block;
  };
  const whole = holder ? wrap(steps, steps.indexOf(holder)) : steps;
  return whole === steps ? inBlockOf(steps, write, wrap) : whole;
}

/** An entry gets its lifetime in the step that makes it. */
export const ownLifetime: Technique = ({ site: { resource, operation, step, cause } }, design) => {
  const { lifetime } = resource && cause !== "race" ? givenLifetimeOf(design, resource.name) : {};
  if (!resource || !operation || !step || lifetime === undefined) return [];
  const { name } = resource;
  const change = (edit: (steps: Steps) => Steps) => changed([operation], ({ steps }) => edit(steps));
  if (step.kind === "set" && step.lifetime === undefined) {
    return offer(
      `Give the entry its ${spokenDuration(lifetime)} in the step that sets it`,
      "Its time starts again with every such write. In Redis this is SET with EX.",
      change((steps) => withoutExpiring(replacing(steps, step, { ...step, lifetime }), name)),
    );
  }
  const script = "It needs a script in the store: in Redis, EVAL.";
  const renewing: Steps =
    step.kind === "add"
      ? [
          {
            kind: "atomic",
            body: [step, { kind: "expire", place: step.place, lifetime, span: step.span }],
            span: step.span,
          },
        ]
      : [step];
  return [
    ...offer(
      "Write the entry and give it its lifetime in one atomic step",
      script,
      change((steps) => inOneScript(steps, step, name)),
    ),
    ...offer(
      "Renew the lifetime with every write, in one atomic step",
      `${script} A key that is in steady use then never expires.`,
      step.kind === "add" ? change((steps) => replacing(steps, step, ...renewing)) : [],
    ),
  ];
};
