import { onTestFinished, vi } from "vitest";

/** `vi.spyOn` for a function that a module of `src/` exports, until the test ends. List it in `compiled-source.ts`. */
export function spyOnExport(module, name) {
  const original = module[name];
  const spy = vi.fn(original);
  module.setters[name](spy);
  onTestFinished(() => module.setters[name](original));
  return spy;
}
