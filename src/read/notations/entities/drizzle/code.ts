/** Just enough of TypeScript for a schema: lists, objects and chains of calls. The text has no comments left. */
import type { Passage } from "../../../markdown/document.js";
import { withoutComments } from "../schema/code.js";

const TYPE_ARGUMENT = /(?<=\$type)<[\s\S]{0,2000}?>(?=\(\))/g;

export interface BuilderCall {
  readonly name: string;
  readonly args: readonly Passage[];
}

/** The items of the list that the text's first bracket opens, and where that list ends. */
export function listAt(text: Passage): { items: Passage[]; end: number } {
  // The commas of a type argument part nothing.
  const shape = withoutComments(text).shape.replace(TYPE_ARGUMENT, (type) => " ".repeat(type.length));
  const items: Passage[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: mark, index } of shape.matchAll(/[()[\]{},]/g)) {
    depth += Number("([{".includes(mark)) - Number(")]}".includes(mark));
    if (depth === 1 && "([{".includes(mark)) start = index + 1;
    if (depth > 1 || (depth === 1 && mark !== ",")) continue;
    items.push(text.slice(start, index).trim());
    start = index + 1;
    if (depth <= 0) return { items: items.filter((item) => item.text), end: start };
  }
  return { items: [...items, text.slice(start).trim()].filter((item) => item.text), end: text.text.length };
}

/** The members of an object or array, also where an arrow function gives it. Undefined for anything else. */
export function membersOf(text: Passage | undefined): Passage[] | undefined {
  const lead =
    text &&
    /^(?:\(?[\w\s,:{}]*\)?\s*(?::[\w\s[\]]+)?=>\s*(?:\{\s*return\s*)?\(?\s*)?(?=[[{])/.exec(text.text.slice(0, 200));
  return text && lead ? listAt(text.slice(lead[0].length)).items : undefined;
}

/** `a.b(x).c<T>(y)` as its calls; undefined where something else stands among them. */
export function callsOf(text: Passage): BuilderCall[] | undefined {
  const calls: BuilderCall[] = [];
  for (let rest = text.trim(); rest.text; ) {
    const [head, name] = /^\.?\s*(?:\w+\s*\.\s*)?([\w$]+)\s*(?:<[\s\S]{0,2000}?>)?(?=\()/.exec(rest.text) ?? [];
    if (!head || !name) return /^(?:as \w|[;}]|export |import )/.test(rest.text) ? calls : undefined;
    const { items, end } = listAt(rest.slice(head.length));
    calls.push({ name, args: items });
    rest = rest.slice(head.length + end).trim();
  }
  return calls;
}

export function stringIn(text: Passage | undefined): string | undefined {
  return /^(["'`])((?:(?!\1).)*)\1$/s.exec(text?.text ?? "")?.[2];
}

/** The value of one property of an object. */
export function optionOf(object: Passage | undefined, name: string): Passage | undefined {
  const member = membersOf(object)?.find(({ text }) => text.startsWith(name) && /^\s*:/.test(text.slice(name.length)));
  return member?.slice(member.text.indexOf(":") + 1).trim();
}

/** `key: value`. The key may be in quotes. */
export function propertyOf(member: Passage): { key: string; value: Passage } | undefined {
  const [head, , key] = /^(["']?)([\w$]+)\1\s*:/.exec(member.text) ?? [];
  return head && key ? { key, value: member.slice(head.length).trim() } : undefined;
}

const DEFINITION =
  /^[ \t]*(?:export\s+)?(?:const\s+([\w$]+)\s*(?::[^=\n]{1,80})?=|function\s+([\w$]+)\s*(?:<[^()]{0,200}>)?\([^()]{0,500}\)[^{}]{0,200}\{\s*return)\s*/gm;

/** What each `const` at the start of a line is set to, or what a function there returns at once, up to the next one. */
export function constantsIn(code: Passage): { name: string; head: Passage; value: Passage }[] {
  const heads = [...code.text.matchAll(DEFINITION)];
  return heads.map(({ 0: head, 1: constant, 2: helper, index }, at) => ({
    name: constant ?? helper ?? "",
    head: code.slice(index, index + head.length).trim(),
    value: code.slice(index + head.length, heads[at + 1]?.index).trim(),
  }));
}
