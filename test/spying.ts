import { onTestFinished, vi } from "vitest";

/** `vi.spyOn` for a function that a module of `src/` exports, until the test ends. */
export function spyOnExport(module, name) {
  if (vi.isMockFunction(module[name])) return module[name];
  const original = module[name];
  const spy = vi.fn(original);
  module.setters[name](spy);
  onTestFinished(() => module.setters[name](original));
  return spy;
}
