/** A table of jobs, whose entries are marked when they finish, and removed only when somebody calls them off. */
import type { CodeNode } from "../code.js";
import type { CodeRoutine, VariableAccess } from "../facts/program.js";
import { contains, everyNode, lastName, NONE, textOf } from "../nodes.js";
import { Vocabulary } from "../words.js";
import { testsOf } from "./conditions.js";
import { calleesOf } from "./reach.js";
import type { Subject } from "./removal.js";

const FINISHED = new Vocabulary("completed complete done finished succeeded success");
const CALLS_OFF = new Vocabulary("cancel canceled cancelled abort kill delete deleted remove");
const MOST_CALLERS = 8;

function isStatus(node: CodeNode): boolean {
  return /^(status|state)$/i.test((node.kind === "index" && textOf(node.key)) || lastName(node));
}

/** `job.status = "completed"`, where `job` is one of these entries. */
function finishes({ func }: CodeRoutine, entries: ReadonlySet<string>): boolean {
  let found = false;
  everyNode(func?.body ?? NONE, (node) => {
    if (node.kind !== "assign" || !("of" in node.target) || !isStatus(node.target)) return !found;
    found ||= entries.has(lastName(node.target.of)) && FINISHED.ends(textOf(node.value) ?? lastName(node.value));
    return !found;
  });
  return found;
}

/** Its function, or the event that its branch is for, is named so, and it does not ask how far the entry has come. */
function isCalledOff({ site }: VariableAccess): boolean {
  const tests = testsOf(site);
  const isEvent = (node: CodeNode): boolean => CALLS_OFF.isIn(textOf(node) ?? "");
  return (
    (CALLS_OFF.starts(site.routine.name) || tests.some((test) => contains(test, isEvent))) &&
    !tests.some((test) => contains(test, (node) => FINISHED.ends(textOf(node) ?? lastName(node))))
  );
}

export function staysWhenFinished(drops: readonly VariableAccess[], subject: Subject): boolean {
  const { variable, holders, accesses, growths } = subject;
  const isByItself = ({ site }: VariableAccess): boolean =>
    site.routine.callers
      .slice(0, MOST_CALLERS)
      .some(
        ({ how, site: from }) =>
          how === "timer" ||
          (how === "call" &&
            from.routine.owner === variable.owner &&
            !!variable.owner &&
            !CALLS_OFF.starts(from.routine.name)),
      );
  if (!drops.every(isCalledOff) || drops.some(isByItself)) return false;
  const entries = new Set([
    variable.name,
    ...holders.filter(({ depth }) => depth === 1).map((holder) => holder.variable.name),
    ...growths.map(({ value }) => lastName(value)),
  ]);
  const users = new Set([...accesses.map(({ site }) => site.routine), ...(variable.owner?.methods.values() ?? NONE)]);
  const finishers = [...users].filter((routine) => finishes(routine, entries));
  const removes = (routine: CodeRoutine): boolean => drops.some(({ site }) => calleesOf(routine, 3).has(site.routine));
  return finishers.length > 0 && !finishers.every(removes);
}
