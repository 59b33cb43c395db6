import type { CallNode, CodeNode } from "../code.js";
import type { MethodEffect } from "../languages/language.js";
import { lastName, NONE } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { feed, record, recordMethod, refer } from "./accesses.js";
import { isHandler, timingOf } from "./callbacks.js";
import type { StaticValue, Unit } from "./program.js";
import { type CodeRoutine, type Edge, type Enclosure, inherited, type Store, type Variable } from "./program.js";
import { storageOf } from "./storage.js";
import { isCollection } from "./types.js";
import type { Walker } from "./walker.js";

const ENCODES = /^(Marshal\w*|Encode|stringify|dumps?|asdict|model_dump\w*)$/;
const DECODES = /^(Unmarshal\w*|Decode|Scan)$/;
const PRUNES = new Vocabulary("prune trim evict sweep purge cap shrink truncate expire cleanup");
const TAKES = new Vocabulary("delete remove reset replace");
const ADDING: readonly (MethodEffect | undefined)[] = ["put", "ensure", "push", "merge", "add"];
const NOTHING: StaticValue = { places: NONE };

interface Argument {
  readonly name?: string;
  readonly value: StaticValue;
  readonly inputs: readonly Variable[];
}

function targetsOf({ owner, routines = NONE }: StaticValue): readonly CodeRoutine[] {
  if (!owner) return routines;
  const made = (each: typeof owner): CodeRoutine[] =>
    [...each.methods.values()].filter(({ func }) => func?.isConstructor);
  return inherited(owner, (each) => (made(each).length ? made(each) : undefined)) ?? NONE;
}

/** A wrapper of a map or a set has methods of its own naming. */
function effectOf(name: string, { type }: StaticValue, { language }: Unit): MethodEffect | undefined {
  const effect = language.effects.get(name);
  if (type?.shape !== "map" && type?.shape !== "set") return effect;
  if (effect === "add" && type.shape === "set") return "put";
  return effect ?? (!type.owner && (PRUNES.starts(name) || TAKES.isIn(name)) ? "sweep" : undefined);
}

function walkArgument(
  walker: Walker,
  call: CallNode,
  node: CodeNode,
  how: Edge["how"],
  frame?: Enclosure,
): Omit<Argument, "name"> {
  const [value, mark] = [walker.valueOf(node), walker.read.length];
  if (node.kind === "function") walker.function(node, how === "call" && isHandler(node) ? "event" : how, frame);
  else if (value.routines && !value.places.length && node.kind !== "operation") {
    for (const routine of value.routines)
      walker.link(routine, how === "call" && !frame ? "value" : how, call.line, { isGuess: value.isGuess });
  } else walker.visit(node);
  // `task.add_done_callback(tasks.discard)` hands the removal itself over.
  if (node.kind === "member" && walker.unit.language.effects.get(node.name) === "drop") {
    record(walker.valueOf(node.of).places, "drop", walker.site(node.line));
  }
  return { value, inputs: walker.read.splice(mark) };
}

function pass(
  walker: Walker,
  call: CallNode,
  callee: StaticValue,
  receiver: StaticValue,
  args: readonly Argument[],
): void {
  const targets = targetsOf(callee);
  const via = { call, site: walker.site(call.line) };
  const isVague = callee.isGuess && targets.length > 1;
  for (const target of targets) {
    walker.link(target, "call", call.line, { call, isGuess: callee.isGuess });
    if (isVague) continue;
    if (target.self && isCollection(receiver.type?.shape)) refer(target.self, receiver, via);
    for (const [at, { name, value, inputs }] of args.entries()) {
      const variable = name ? target.parameters.find((each) => each.name === name) : target.parameters[at];
      if (variable) walker.put({ variable, depth: 0, via }, value, inputs);
    }
    if (target.result) walker.read.push(target.result);
  }
  // A class with no constructor takes its fields by name.
  for (const { name, value, inputs } of callee.owner ? args : NONE) {
    const variable = name === undefined ? undefined : callee.owner?.fields.get(name);
    if (variable) walker.put({ variable, depth: 0 }, value, inputs);
  }
}

function noteStorage(
  walker: Walker,
  call: CallNode,
  receiver: StaticValue,
  args: readonly Argument[],
  given: readonly Variable[],
): void {
  const { unit } = walker;
  const kind = storageOf(call, receiver.type, unit);
  const name = lastName(call);
  for (const { type } of [...args.map(({ value }) => value), ...(kind ? [receiver] : NONE)]) {
    const owner = type?.owner ?? type?.args.at(-1)?.owner;
    if (owner && (kind?.writes || ENCODES.test(name))) owner.isStored = true;
    if (owner && (kind?.writes === false || DECODES.test(name))) owner.isLoaded = true;
  }
  if (!kind && !DECODES.test(name)) return;
  const site = walker.site(call.line);
  const store: Store = { site, call, ...(kind ?? { place: "storage", writes: false }) };
  const variable: Variable = { kind: "variable", name, role: "storage", unit, line: call.line, store };
  if (kind) site.routine.stores.push(store);
  if (store.writes) feed(variable, given);
  else {
    walker.read.push(variable);
    // What is loaded may come back through an argument.
    const filled = DECODES.test(name) ? args.flatMap(({ value }) => value.places) : NONE;
    for (const place of filled) feed(place.variable, [variable]);
  }
}

function applyEffect(
  walker: Walker,
  call: CallNode,
  effect: MethodEffect,
  receiver: StaticValue,
  args: readonly Argument[],
): void {
  recordMethod(call, effect, receiver, walker.site(call.line));
  const last = args.at(-1);
  if (!last || !ADDING.includes(effect)) return;
  for (const place of receiver.places) walker.put({ ...place, depth: place.depth + 1 }, last.value, last.inputs);
}

function walkArguments(
  walker: Walker,
  call: CallNode,
  effect: MethodEffect | undefined,
  receiver: StaticValue,
  around: readonly Variable[],
): Argument[] {
  const of = call.callee.kind === "member" ? call.callee.of : undefined;
  const over = of && (effect === "each" || effect === "sweep") ? walker.collectionOf(of) : undefined;
  const frame: Enclosure | undefined = over && {
    kind: "loop",
    over,
    endless: false,
    line: call.line,
    outer: walker.frame,
  };
  const callback = over && call.args[0] && walker.unit.symbols.get(call.args[0]);
  if (of && callback?.kind === "routine") {
    const [item, , whole] = callback.parameters;
    for (const each of callback.parameters) walker.iterate(each, over ?? NONE, around);
    if (item) walker.standForEach(item, of);
    if (whole) refer(whole, receiver);
  }
  const stored = ADDING.includes(effect) && receiver.type?.shape !== "emitter" && isCollection(receiver.type?.shape);
  const how = stored ? "value" : timingOf(call, walker.valueOf(call.callee).routines?.[0]?.func);
  return [
    ...call.args.map((node) => walkArgument(walker, call, node, how, frame)),
    ...call.named.map(({ name, value }) => ({ name, ...walkArgument(walker, call, value, how, frame) })),
  ];
}

export function walkCall(walker: Walker, call: CallNode): void {
  const { callee: written } = call;
  if (written.kind === "function") {
    for (const arg of call.args) walker.inputsOf(arg);
    walker.function(written, "call");
    return;
  }
  const callee = walker.valueOf(written);
  const of = written.kind === "member" ? written.of : undefined;
  const receiver = of ? walker.valueOf(of) : NOTHING;
  const around = walker.inputsOf(of ?? (written.kind === "name" ? undefined : written));
  const isOwn =
    !!(callee.owner ?? callee.routines?.some(({ owner }) => !owner?.declared?.isInterface)) && !callee.isGuess;
  const effect = of && !isOwn ? effectOf(lastName(written), receiver, walker.unit) : undefined;

  const args = walkArguments(walker, call, effect, receiver, around);
  callee.owner?.creations.push(walker.site(call.line));
  pass(walker, call, callee, receiver, args);
  if (effect) applyEffect(walker, call, effect, receiver, args);
  if (isOwn && !callee.owner) return;
  // What is outside the scan is taken at its word: `pruneToSize(cache, 100)`.
  if (!effect && !callee.routines && PRUNES.starts(lastName(written)) && isCollection(args[0]?.value.type?.shape))
    record(args[0]?.value.places ?? NONE, "trim", walker.site(call.line));
  const given = [...around, ...args.flatMap(({ inputs }) => inputs)];
  walker.read.push(...(effect === "get" || effect === "drop" ? around : given));
  if (callee.owner) return;
  noteStorage(walker, call, receiver, args, given);
}
