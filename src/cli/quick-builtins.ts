/**
 * V8's `flatMap`, `flat` and `Object.fromEntries` leave compiled code for every item that they add, which an audit
 * feels. The command has its process to itself, so it puts plain loops in their place. The library does not.
 */
const { flat } = Array.prototype;
const ownFromEntries = Object.fromEntries;

function isHole(list: readonly unknown[], at: number): boolean {
  return list[at] === undefined && !(at in list);
}

export function flatMap(
  this: readonly unknown[],
  change: (item: unknown, at: number, list: readonly unknown[]) => unknown,
  self?: unknown,
): unknown[] {
  const all: unknown[] = [];
  for (let at = 0, { length } = this; at < length; at++) {
    const item = this[at];
    if (item === undefined && isHole(this, at)) continue;
    const made = self === undefined ? change(item, at, this) : change.call(self, item, at, this);
    if (!Array.isArray(made)) all.push(made);
    else
      for (let inner = 0; inner < made.length; inner++)
        if (made[inner] !== undefined || !isHole(made, inner)) all.push(made[inner]);
  }
  return all;
}

const itself = (item: unknown): unknown => item;

export function flattened(this: unknown[], depth?: number): unknown[] {
  return depth === undefined ? flatMap.call(this, itself) : flat.call(this, depth);
}

export function fromEntries(entries: Iterable<readonly [PropertyKey, unknown]>): object {
  const list = Array.isArray(entries) ? entries : [...entries];
  const all: Record<PropertyKey, unknown> = {};
  for (let at = 0; at < list.length; at++) {
    const key = list[at][0];
    if (key === "__proto__") return ownFromEntries(list);
    all[key] = list[at][1];
  }
  return all;
}

export function replaceSlowBuiltins(): void {
  Object.defineProperties(Array.prototype, { flatMap: { value: flatMap }, flat: { value: flattened } });
  Object.defineProperty(Object, "fromEntries", { value: fromEntries });
}
