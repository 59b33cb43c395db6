import type { Operation, Resource } from "../../model/design.js";
import { argumentsAs, keysOf } from "../../model/redis/arguments.js";
import { specOf } from "../../model/redis/commands.js";
import { familiesOf, familyOfKey } from "../../model/redis/families.js";
import { type KeyFamily, resourcesOfFamily, wordsOfShape } from "../../model/redis/keys.js";
import { redisStep } from "../../model/redis/meaning.js";
import { allSteps, replaceSteps, resourceOf, type Step, type Steps } from "../../model/steps.js";
import { compact } from "../../sql/build.js";
import { outputNames } from "../../sql/output-names.js";
import type { Remarks } from "../complete/remarks.js";
import type { Part } from "../draft.js";
import { NameIndex, singular, spellingKey } from "../names.js";
import { answerFault, withAnswerAsUsed } from "./answers.js";
import { transactionFaults } from "./transactions.js";

/** Gives each pattern of keys its resource, once all the commands of a design are known. */

interface Parts {
  readonly operations: readonly Part<Operation>[];
  readonly resources: readonly Part<Resource>[];
}

function typeFault(step: Step, families: readonly KeyFamily[]): [string, string] | undefined {
  const { redis } = step;
  const own = redis ? keysOf(redis).flatMap((key) => familyOfKey(families, key) ?? []) : [];
  const wanted = redis && (redis.name.startsWith("RENAME") ? own[0]?.type : specOf(redis).type);
  const other = wanted && own.find(({ type }) => type !== wanted);
  if (!other) return undefined;
  const message = `${redis.name} needs a ${wanted}, and another command makes \`${other.name}\` a ${other.type}, so Redis answers WRONGTYPE`;
  return [message, "Give each its own key."];
}

/** A hash whose fields are spelled out has no resource for its keys, so a loop over them goes by a field that steps set. */
function overHashes(steps: Steps, families: readonly KeyFamily[], all: Steps, remarks: Remarks): Steps {
  return replaceSteps(steps, (step) => {
    if (step.kind !== "forEntries") return undefined;
    const family = families.find(({ name }) => spellingKey(name) === spellingKey(step.resource));
    const names = family ? resourcesOfFamily(family) : [];
    if (!family || names.length < 2) return undefined;
    const set = all.flatMap(({ redis }) =>
      redis && specOf(redis).does !== "get" && keysOf(redis).some((key) => familyOfKey(families, key) === family)
        ? argumentsAs(redis, "field").flatMap((field) => (field.kind === "literal" ? String(field.value) : []))
        : [],
    );
    const at = Math.max(0, family.fields?.indexOf(set[0] ?? "") ?? 0);
    remarks.assume(step.span, `A loop over ${family.name} visits the keys that have the field ${family.fields?.[at]}.`);
    return [{ ...step, resource: names[at] ?? step.resource, body: overHashes(step.body, families, all, remarks) }];
  });
}

function withFamilies(operation: Part<Operation>, families: KeyFamily[], remarks: Remarks): Steps {
  const { steps = [], confidence, isTranslated } = operation;
  const faults = transactionFaults(steps);
  return replaceSteps(steps, (step) => {
    const { redis, span, prose } = step;
    if (!redis) return undefined;
    const clash = typeFault(step, families);
    const [message, mend = ""] = faults.get(step) ?? clash ?? answerFault(step, steps) ?? [];
    if (message === undefined)
      return [compact({ ...redisStep(withAnswerAsUsed(redis, steps), span, families), prose })];
    // Two types for one key may be the document's own mistake, which its reader must not mend.
    if (confidence !== "suspected" && !(clash && isTranslated)) remarks.report({ span, message, mend });
    return [compact({ kind: "unread", text: prose ?? redis.name, reason: message, span, prose })];
  });
}

/** What is declared for a whole hash holds for each field, but a query speaks only for the fields that it selects. */
function inherited(outer: Part<Resource> | undefined, field: string | undefined): Partial<Resource> {
  const query = outer?.mirrors?.query;
  if (!outer?.mirrors || !query || field === undefined) return compact({ ...outer });
  const at = outputNames(query, () => undefined).findIndex((name) => spellingKey(name) === spellingKey(field));
  const mirrors = at < 0 ? undefined : { ...outer.mirrors, query: { ...query, items: query.items.slice(at, at + 1) } };
  return compact({ ...outer, mirrors });
}

/**
 * Words name `lock:order:{id}` as `lock_order`, and `product:{id}` as `product_cache`. A family takes such a name where
 * it is declared, so that commands and words, and the steps that are written from both, meet in one resource.
 */
function aliasAmong(declared: NameIndex<Part<Resource>>, steps: Steps): (family: KeyFamily) => string | undefined {
  const given = new Set<string>();
  const isOtherwiseUsed = ({ name }: Part<Resource>): boolean =>
    steps.some((step) => !step.redis && step.prose === undefined && resourceOf(step) === name);
  return ({ name, shape }) => {
    const words = wordsOfShape(shape).filter((word) => !/\d/.test(word));
    const aliases = declared.get(name) ? [] : [words.join("_"), ...words.map((word) => `${singular(word)}_cache`)];
    const alias = aliases
      .map((each) => declared.get(each))
      .find((one) => one && !given.has(one.name) && !isOtherwiseUsed(one));
    if (alias) given.add(alias.name);
    return alias?.name;
  };
}

export function withRedisResources(parts: Parts, remarks: Remarks): Parts {
  const all = parts.operations.flatMap(({ steps = [] }) => allSteps(steps));
  const commands = all.flatMap(({ redis }) => redis ?? []);
  if (commands.length === 0) return parts;
  const declared = NameIndex.of(parts.resources, spellingKey);
  const families = familiesOf(commands, aliasAmong(declared, all));
  const operations = parts.operations.map((operation) =>
    operation.steps
      ? { ...operation, steps: overHashes(withFamilies(operation, families, remarks), families, all, remarks) }
      : operation,
  );
  const steps = operations.flatMap((operation) => allSteps(operation.steps ?? []));
  const taken = new Set<Part<Resource> | undefined>();
  const made = families.flatMap((redis) =>
    resourcesOfFamily(redis).flatMap((name, at, names): Part<Resource>[] => {
      const first = steps.find((step) => resourceOf(step) === name);
      const [prefix, whole, own] = [wordsOfShape(redis.shape)[0] ?? "", redis.name, name].map((each) =>
        declared.get(each),
      );
      if (!first) return [];
      const field = names.length > 1 ? redis.fields?.[at] : undefined;
      const isGuess = steps.every((step) => resourceOf(step) !== name || step.prose !== undefined);
      const facts = { ...inherited(whole ?? prefix, field), ...compact({ ...own }) };
      const resource = {
        span: first.span,
        in: "cache" as const,
        ...(isGuess && { confidence: "suspected" as const }),
        ...(!(prefix ?? whole ?? own) && { undeclared: true }),
        ...facts,
        name,
        redis,
      };
      if (resource.in === "memory" || resource.lifetime === "request" || resource.lifetime === "scratch")
        remarks
          .siteAt(resource.span)
          .fail(
            `\`${name}\` is in Redis, which all instances share`,
            "Write `in: cache`, or `in: storage`, and no `lifetime`.",
          );
      taken.add(prefix).add(whole).add(own);
      return [resource.in === "memory" ? { ...resource, in: "cache" } : resource];
    }),
  );
  const used = NameIndex.of(
    steps.flatMap((step) => resourceOf(step) ?? []).map((name) => ({ name })),
    spellingKey,
  );
  const madeNames = NameIndex.of(made, spellingKey);
  const isLeft = (one: Part<Resource>): boolean =>
    !madeNames.get(one.name) && (!taken.has(one) || !!used.get(one.name));
  return { operations, resources: [...parts.resources.filter(isLeft), ...made] };
}
