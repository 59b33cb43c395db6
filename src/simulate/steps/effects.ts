import { type External, named } from "../../model/design.js";
import type { Value } from "../../model/sql.js";
import type { StepOf } from "../../model/steps.js";
import type { EventOf } from "../events.js";
import type { Builder } from "../program/builder.js";
import type { Turn } from "../turn.js";
import type { Effect } from "../world.js";
import { keyAsValue } from "../world.js";

/** An undo or a lookup may name only the leading arguments, such as the id without the amount. */
function standsFor(effect: Effect, externals: readonly string[], args: readonly Value[]): boolean {
  const agrees = effect.args.every((value, index) => index >= args.length || args[index] === value);
  return effect.stands && externals.includes(effect.external) && agrees;
}

/** What a refusal is remembered by: the call's key, or else its arguments. */
export function identityOf({ external, key, args }: Pick<Effect, "external" | "key" | "args">): string {
  return JSON.stringify([external, key ?? args]);
}

interface Callee {
  readonly external: External;
  /** The externals that this one undoes. */
  readonly undoes: readonly string[];
  readonly answers: readonly Value[];
}

function answerOf(turn: Turn, { external, answers }: Callee, args: readonly Value[]): Value {
  const { reports } = external;
  if (reports !== undefined) return turn.world.effects.some((effect) => standsFor(effect, [reports], args));
  return answers.length > 0 ? (answers[turn.choose(answers.length)] ?? null) : null;
}

function perform(turn: Turn, callee: Callee, effect: Effect): EventOf<"call">["result"] {
  const { world } = turn;
  if (callee.undoes.length === 0) {
    if (callee.external.effect === "none") return "nothing";
    world.effects = [...world.effects, effect];
    return "effect";
  }
  const undone = world.effects.find((other) => standsFor(other, callee.undoes, effect.args));
  if (!undone) return "nothing";
  const effects = world.effects.map((other) => (other === undone ? { ...other, stands: false } : other));
  world.effects = effect.key === undefined ? effects : [...effects, { ...effect, stands: false }];
  return "undo";
}

export function compileCall(builder: Builder, step: StepOf<"call">): void {
  const { externals } = builder.machine.design;
  const external = named(externals, step.external);
  if (!external) throw new Error(`The design has no external ${step.external}.`);
  const undoes = externals.filter((other) => other.undo === external.name).map((other) => other.name);
  const answers = step.result === undefined ? [] : (external.returns ?? builder.answersTo(step.result));
  const callee = { external, undoes, answers };
  const argsOf = step.args.map((arg) => builder.expression(arg));
  const keyParts = (step.key?.kind === "tuple" ? step.key.items : [step.key ?? []].flat()).map((part) =>
    builder.expression(part),
  );
  const slot = step.result === undefined ? undefined : builder.slot(step.result);
  const isOpaque = slot !== undefined && answers.length === 0 && external.reports === undefined;

  const run = (turn: Turn): void => {
    const { world } = turn;
    if (turn.failsBy("failure")) return;
    const args = argsOf.map((arg) => arg(turn));
    const key = keyAsValue(keyParts.map((part) => part(turn))) ?? undefined;
    const earlier = world.effects.find((e) => key !== undefined && e.external === external.name && e.key === key);
    const call = { external: external.name, key, args };
    if (!earlier && turn.strikes("refusal")) world.refusals = [...world.refusals, identityOf(call)];
    if (world.refusals.length > 0 && world.refusals.includes(identityOf(call))) {
      turn.record({ kind: "error", reason: "declined", detail: `${external.name} refuses` });
      turn.fail(true);
      return;
    }
    const answer = (): Value => (isOpaque ? turn.uuid() : answerOf(turn, callee, args));
    const result = earlier ? earlier.result : answer();
    const effect = { external: external.name, args, key, result, stands: true };
    turn.record({ kind: "call", effect, result: earlier ? "repeat" : perform(turn, callee, effect) });
    if (turn.failsBy("timeout")) return;
    if (slot !== undefined) turn.bind(slot, result);
  };
  builder.emit({ visible: true, binds: slot === undefined ? [] : [slot], run });
}
