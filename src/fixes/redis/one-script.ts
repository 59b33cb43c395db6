import { statementsOfStep } from "../../analysis/access/footprint.js";
import { stepsOf } from "../../analysis/access/of-tables.js";
import { type Design, named, type Operation } from "../../model/design.js";
import { argumentsAs, keysOf } from "../../model/redis/arguments.js";
import { familiesIn } from "../../model/redis/families.js";
import { partsOfCommand, redisStep } from "../../model/redis/meaning.js";
import { allSteps, blocksOf, replaceSteps, resourceOf, type Step, type Steps } from "../../model/steps.js";
import { bare, literal } from "../../sql/build.js";
import { textOf } from "../editing/conditions.js";
import { changed, claimingFirst, contains, inBlockOf, usesVariable } from "../editing/flow.js";
import { interruptedOf, racersOf, type Site } from "../flaw.js";
import { offer, type Proposal, type Technique } from "../technique.js";
import { mendWatch } from "./watching.js";
import { removeWhatWasRead } from "./what-was-read.js";

/** Redis's two ways to make several commands one: a script, and WATCH with MULTI. */

const LOCAL = ["let", "require", "if", "end", "pass", "forItems", "atomic", "show"];
const TRANSACTION = ["WATCH", "UNWATCH", "MULTI", "EXEC", "DISCARD"];
const SCRIPT_COST = "It is one Lua script, sent with EVAL. On a cluster, its keys must be in one slot.";
const TRIES = 3;

function fitsScript(outer: Step): boolean {
  return allSteps([outer]).every((step) => {
    if (step.redis) return !TRANSACTION.includes(step.redis.name) && argumentsAs(step.redis, "timeout").length === 0;
    if ("place" in step) return step.kind !== "lock" && step.kind !== "unlock";
    return LOCAL.includes(step.kind) && statementsOfStep(step).length === 0;
  });
}

/** The commands of an operation that use the keys which a flaw is about. */
function commandsOn(design: Design, operation: Operation, { resource }: Site): Step[] {
  const isOwn = (part: Step): boolean => named(design.resources, resourceOf(part) ?? "")?.redis === resource?.redis;
  return stepsOf(operation).filter(
    (step) => step.redis && step.redis.name !== "WATCH" && partsOfCommand(step).some(isOwn),
  );
}

/** Changes the shortest run of steps, in one block, that holds them all. */
function inRunOf(steps: Steps, members: readonly Step[], change: (run: Steps) => Steps | undefined): Steps {
  const holdsAll = (block: Steps): boolean => members.every((member) => block.some((step) => contains(step, member)));
  const block =
    [steps, ...allSteps(steps).flatMap((step) => (step.redis ? [] : blocksOf(step)))].findLast(holdsAll) ?? [];
  const holding = block.filter((step) => members.some((member) => contains(step, member)));
  const [first, last] = [holding[0], holding.at(-1)];
  if (!first || !last || members.length < 2) return steps;
  return inBlockOf(steps, first, (own, at) => {
    const run = own.slice(at, own.indexOf(last) + 1);
    const fresh = change(run);
    return fresh ? own.toSpliced(at, run.length, ...fresh) : own;
  });
}

function isScript(step: Step): boolean {
  return step.kind === "atomic" && !step.redis;
}

/** Without a WATCH, or a use of its answer, MULTI and EXEC say nothing that a script does not. */
function withoutMulti(steps: Steps): Steps {
  const control = allSteps(steps).filter(({ redis }) => TRANSACTION.includes(redis?.name ?? ""));
  const isPlain = control.every(({ redis }) => /^(?:MULTI|EXEC)$/.test(redis?.name ?? "") && !redis?.result);
  return isPlain && control.length === 2
    ? replaceSteps(steps, (step) => (control.includes(step) ? [] : undefined))
    : steps;
}

function scripted(steps: Steps, wanted: readonly Step[]): Steps {
  const all = allSteps(steps);
  if (all.some((outer) => isScript(outer) && wanted.every((member) => contains(outer, member)))) return steps;
  const at = (name: string): number => all.findIndex(({ redis }) => redis?.name === name);
  const queued = at("MULTI") < 0 ? [] : all.slice(at("MULTI") + 1, at("EXEC"));
  const meetsMulti = wanted.some((step) => queued.includes(step));
  const loose = meetsMulti ? withoutMulti(steps) : steps;
  if (meetsMulti && loose === steps) return steps;
  const members = [...wanted, ...(meetsMulti ? queued : [])].filter((step) => allSteps(loose).includes(step));
  const flat = (block: Steps): Steps =>
    replaceSteps(block, (step) => (step.kind === "atomic" && !step.redis ? flat(step.body) : undefined));
  const result = inRunOf(loose, members, (run) =>
    run[0] && run.every(fitsScript) ? [{ kind: "atomic", body: flat(run), span: run[0].span }] : undefined,
  );
  return result === loose ? steps : result;
}

/** The longest row of commands around these that nothing but local steps interrupt. */
function withNeighbours(steps: Steps, members: readonly Step[]): Step[] {
  const [first] = members;
  const block = [steps, ...allSteps(steps).flatMap(blocksOf)].find((each) => first && each.includes(first)) ?? [];
  const at = first ? block.indexOf(first) : 0;
  const from = block.findLastIndex((step, index) => index < at && !fitsScript(step)) + 1;
  const to = block.findIndex((step, index) => index > at && !fitsScript(step));
  return allSteps(block.slice(from, to < 0 ? undefined : to)).filter(({ redis }) => redis);
}

/** The reads are watched, and the writes, which must end the run, go between MULTI and EXEC. */
function watched(design: Design, { steps }: Operation, members: readonly Step[]): Steps {
  const isWrite = (step: Step): boolean => !!step.redis && partsOfCommand(step).some(({ kind }) => kind !== "get");
  const done = usesVariable(steps, "done") ? "executed" : "done";
  return inRunOf(steps, members, (run) => {
    const from = run.findLastIndex((step) => !isWrite(step)) + 1;
    const [reads, writes] = [run.slice(0, from), run.slice(from)];
    const onlyLooks = (step: Step): boolean =>
      step.kind === "sql" ? step.statement.kind === "select" : fitsScript(step) && !allSteps([step]).some(isWrite);
    const [first] = reads;
    if (!first?.redis || writes.length === 0 || !reads.every(onlyLooks)) return undefined;
    const { span } = first;
    const command = (name: string, args = [] as ReturnType<typeof keysOf>, result?: string): Step =>
      redisStep({ name, args, ...(result && { result }) }, span, familiesIn(design.resources));
    const keys = new Map(
      members
        .flatMap((step) => (step.redis && reads.includes(step) ? keysOf(step.redis) : []))
        .map((key) => [textOf(key), key]),
    );
    const again: Step = {
      kind: "if",
      condition: { kind: "isNull", operand: bare(done), negated: false },
      body: [{ kind: "again", span }],
      otherwise: [],
      span,
    };
    const body = [
      command("WATCH", [...keys.values()]),
      ...reads,
      command("MULTI"),
      ...writes,
      command("EXEC", [], done),
      again,
    ];
    return [{ kind: "retry", tries: TRIES, body, span }];
  });
}

/** `SETNX` or `SET`, and then `EXPIRE`, as one `SET`. */
function withLifetime(design: Design, { steps }: Operation, members: readonly Step[]): Steps {
  const [set, expire] = members.map(({ redis }) => redis);
  const [key, seconds] = expire?.name === "EXPIRE" || expire?.name === "PEXPIRE" ? expire.args : [];
  if (!set || !key || !seconds || !/^SET(?:NX)?$/.test(set.name) || textOf(key) !== textOf(set.args[0] ?? key))
    return steps;
  const args = [
    ...set.args,
    ...(set.name === "SETNX" ? [literal("NX")] : []),
    literal(expire?.name === "EXPIRE" ? "EX" : "PX"),
    seconds,
  ];
  return replaceSteps(steps, (step) => {
    if (step === members[1]) return [];
    if (step !== members[0]) return undefined;
    const { span } = step;
    const families = familiesIn(design.resources);
    if (set.name === "SET" || set.result === undefined)
      return [redisStep({ ...set, name: "SET", args }, span, families)];
    // SETNX answers 1 or 0, and SET answers OK or nil.
    const reply = bare(`${set.result}_reply`);
    const value = {
      kind: "case",
      branches: [{ when: { kind: "isNull", operand: reply, negated: false }, result: literal(0) }],
      otherwise: literal(1),
    } as const;
    return [
      redisStep({ name: "SET", args, result: `${set.result}_reply` }, span, families),
      { kind: "let", name: set.result, value, span },
    ];
  });
}

/** For a race on keys of Redis. */
export const redisRace: Technique = (flaw, design) => {
  const { site } = flaw;
  if (!site.resource?.redis) return [];
  const racers = racersOf(site);
  const own = (operation: Operation): Step[] => commandsOn(design, operation, site);
  const proposal = (title: string, tradeOff: string, change: (operation: Operation) => Steps): Proposal[] =>
    offer(title, tradeOff, changed(racers, change));
  const upToUse = (operation: Operation): Step[] => {
    const all = own(operation);
    const first = all.findIndex((step) => partsOfCommand(step).some(({ kind }) => kind === "set" || kind === "add"));
    return first < 0 ? all : all.slice(0, first + 1);
  };
  const title = `Check and write ${site.resource.name} in one script`;
  const direct = proposal(title, SCRIPT_COST, (operation) => scripted(operation.steps, own(operation)));
  const early = (operation: Operation): Steps => {
    const members = upToUse(operation);
    const moved = members.slice(-1).reduce((steps, write) => claimingFirst(design, steps, write), operation.steps);
    const script = scripted(moved, members);
    return script === moved ? operation.steps : script;
  };
  const whole = (operation: Operation): Steps => {
    const members = withNeighbours(operation.steps, own(operation));
    return members.length > own(operation).length ? scripted(operation.steps, members) : operation.steps;
  };
  return [
    ...mendWatch(flaw, design),
    ...removeWhatWasRead(flaw, design),
    ...(direct.length > 0
      ? direct
      : proposal(
          `${title}, before the work`,
          `${SCRIPT_COST} If the work then fails, the write must be taken back.`,
          early,
        )),
    ...proposal(
      `WATCH ${site.resource.name}, and write between MULTI and EXEC`,
      "It needs a connection of its own. Where many compete, the tries run out and the request fails.",
      (operation) => watched(design, operation, own(operation)),
    ),
    ...proposal("Send the commands as one script", SCRIPT_COST, whole),
  ];
};

/** For a crash or a failure between two commands. */
export const oneScript: Technique = ({ site }, design) => {
  const operation = interruptedOf(site);
  if (!operation || !stepsOf(operation).some(({ redis }) => redis)) return [];
  const onResource = site.resource?.redis ? commandsOn(design, operation, site) : [];
  const struck = [site.fault?.step, site.step].find((step) => step?.redis && stepsOf(operation).includes(step));
  const row = withNeighbours(operation.steps, struck ? [struck] : onResource);
  const writes = row.slice(
    Math.max(
      0,
      row.findIndex((step) => partsOfCommand(step).some(({ kind }) => kind !== "get")),
    ),
  );
  const pair = (onResource.length > 0 ? onResource : row).filter(({ kind }) => kind === "set" || kind === "expire");
  return [
    ...offer(
      "Give the key its lifetime in the same SET",
      "None.",
      changed([operation], () => withLifetime(design, operation, pair)),
    ),
    ...offer(
      "Send the commands as one script",
      SCRIPT_COST,
      changed([operation], ({ steps }) => scripted(steps, writes)),
    ),
  ];
};
