/** An object is saved and loaded field by field, and one field is on neither way. */
import { groupBy, memoised } from "../../../model/collections.js";
import { isEmpty } from "../../facts/accesses.js";
import {
  type CodeRoutine,
  type CodeSite,
  type Owner,
  type Store,
  titleOf,
  type Variable,
} from "../../facts/program.js";
import type { StateMap } from "../../map/index.js";
import { isPageFile } from "../../map/pages.js";
import { calleesOf } from "../../map/reach.js";
import { columnKey } from "../../map/tables/table.js";
import { everyNode, NONE } from "../../nodes.js";
import { Vocabulary } from "../../words.js";
import { type CodeFlaw, shownAt } from "../rule.js";
import { isDurable } from "./storage.js";

const SAVES = new Vocabulary("save persist store serialize");
const LOADS = new Vocabulary("load restore deserialize hydrate");
const TO_DATA = /^to_?(dict|json|row|record)$/i;
const FROM_DATA = /^from_?(dict|json|row|record)$/i;
const PLAIN = /^(string|str|bool|boolean|u?int\d*|float\d*|number|Decimal|Time|datetime|Date)$/;
const PASSING = new Vocabulary("dirty cache cached loaded running active busy pending current error err path dir");
const LEAST_SAVED = 4;
/** Where more are missing, the two functions are about a part of the object. */
const MOST_LEFT_OUT = 2;

/** The fields, keys and columns that a function names. */
const namesIn = memoised(({ func }: CodeRoutine): ReadonlySet<string> => {
  const names = new Set<string>();
  everyNode(func?.body ?? NONE, (node) => {
    if (node.kind === "member") names.add(columnKey(node.name));
    if (node.kind === "literal" && node.type === "text")
      for (const word of node.value.split(/\W+/)) names.add(columnKey(word));
    const entries = node.kind === "make" ? node.entries : node.kind === "call" && node.named;
    for (const { name } of entries || NONE) if (name) names.add(columnKey(name));
    return true;
  });
  return names;
});

/** It is named as saving or loading, and uses storage; or it converts the object for a caller that does. */
function touchesStorage(routine: CodeRoutine, writes: boolean): boolean {
  const { name, callers } = routine;
  const isUsed = (store: Store): boolean => store.writes === writes && isDurable(store);
  if (!(writes ? TO_DATA : FROM_DATA).test(name))
    return (writes ? SAVES : LOADS).isIn(name) && [...calleesOf(routine, 1)].some(({ stores }) => stores.some(isUsed));
  return !writes || callers.some(({ site }) => site.routine.stores.some(isUsed));
}

/** One function may load several kinds of object, so a name counts only where the fields themselves do not show. */
function loads(loader: CodeRoutine, field: Variable, saved: ReadonlySet<Variable>): boolean {
  const isTouched = ({ accesses = [] }: Variable): boolean => accesses.some(({ site }) => site.routine === loader);
  return [...saved].every(isTouched) ? isTouched(field) : namesIn(loader).has(columnKey(field.name));
}

/** Where the field is given a value of its own, apart from loading. */
function writeOf(field: Variable, owner: Owner, loader: CodeRoutine): CodeSite | undefined {
  const assigned = field.accesses?.find(
    ({ does, site, guess }) =>
      (does === "replace" || does === "count") &&
      !guess &&
      site.routine !== loader &&
      !site.routine.func?.isConstructor,
  );
  const given = field.values?.find(({ node }) => node.kind !== "literal" && !isEmpty(node));
  const made =
    given &&
    owner.creations.find(
      ({ routine }) => routine !== loader && routine.unit === given.unit && namesIn(routine).has(columnKey(field.name)),
    );
  return assigned?.site ?? made;
}

function flawOf(owner: Owner, field: Variable, write: CodeSite, saver: CodeRoutine, loader: CodeRoutine): CodeFlaw {
  const [subject, at] = [`${owner.name}.${field.name}`, { file: field.unit.file, line: field.line }];
  const { comment, store, load } = field.unit.language.phrases;
  const reference = `${owner.name.charAt(0).toLowerCase()}${owner.name.slice(1)}.${field.name}`;
  const head = (routine: CodeRoutine): CodeSite => ({ routine, line: routine.func?.line ?? 1 });
  return {
    subject,
    at,
    severity: "med",
    isInPage: isPageFile(field.unit),
    doubts: [`${subject} is taken to be meant to last, as the fields beside it do`],
    message: `${titleOf(saver)} and ${titleOf(loader)} carry the other fields of ${owner.name}, and leave out ${field.name}. A restart loses it.`,
    evidence: [
      { ...at, text: "is declared" },
      shownAt(write, "is written"),
      shownAt(head(saver), "saves the others"),
      shownAt(head(loader), "loads the others"),
    ],
    fix: {
      title: `Save ${field.name} in ${titleOf(saver)}, and load it in ${titleOf(loader)}`,
      code: `${comment} In ${titleOf(saver)}:\n${store(reference)}\n${comment} In ${titleOf(loader)}:\n${load(reference)}`,
      tradeOff: "What is stored needs a migration.",
    },
    test: `Set ${subject}, run ${titleOf(saver)} and ${titleOf(loader)}, and assert that the whole ${owner.name} comes back.`,
  };
}

function flawsOf(owner: Owner): CodeFlaw[] {
  const fields = [...owner.fields.values()];
  const reads = fields.flatMap((field) =>
    (field.accesses ?? NONE)
      .filter(({ does, guess }) => does === "read" && !guess)
      .map(({ site }) => ({ field, site })),
  );
  for (const [saver, own] of groupBy(reads, ({ site }) => site.routine)) {
    if (!touchesStorage(saver, true)) continue;
    const saved = new Set(own.map(({ field }) => field));
    const missing = fields.filter((field) => !saved.has(field));
    if (saved.size < LEAST_SAVED || missing.length > Math.max(MOST_LEFT_OUT, saved.size / 3)) continue;
    const setters = fields.flatMap(({ accesses = [] }) => accesses).map(({ site }) => site.routine);
    const loader = [
      ...owner.creations.map(({ routine }) => routine),
      ...owner.methods.values(),
      ...new Set(setters),
    ].find(
      (each) =>
        touchesStorage(each, false) &&
        [...saved].filter(({ name }) => namesIn(each).has(columnKey(name))).length >= saved.size - 1,
    );
    if (!loader) continue;
    return missing.flatMap((field) => {
      const isPlain = PLAIN.test(field.declaredType?.name ?? "") && !PASSING.isIn(field.name);
      const write = isPlain && !loads(loader, field, saved) && writeOf(field, owner, loader);
      return write ? [flawOf(owner, field, write, saver, loader)] : [];
    });
  }
  return [];
}

export function leftOutFieldsOf({ owners }: StateMap): CodeFlaw[] {
  return owners.filter(({ declared, fields }) => declared && fields.size > LEAST_SAVED).flatMap(flawsOf);
}
