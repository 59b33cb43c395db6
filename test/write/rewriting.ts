import { named } from "../../src/model/design.js";
import { parseSteps } from "../../src/read/steps/index.js";
import { readDesignFiles } from "../../src/write/rewrite/design-files.js";
import { rewrite } from "../../src/write/rewrite/index.js";

export function designFilesOf(file, content, others = {}) {
  return readDesignFiles(file, Buffer.from(content), async (path) => others[path] && Buffer.from(others[path]));
}

/** The text of a file after an edit, which `editOf` makes from its design. */
export async function rewritten(file, content, editOf) {
  const start = await designFilesOf(file, content);
  const result = await rewrite(start, { kind: "edit", edit: editOf(start.design) });
  return Buffer.from(result.files.get(file)).toString();
}

/** An edit that gives an operation these steps. */
export function newSteps(name, text, options = {}) {
  return (design) => {
    const operation = named(design.operations, name);
    const { steps } = parseSteps(text, () => operation.span);
    return { operations: [{ ...operation, steps, ...options }] };
  };
}

/** An edit that replaces some facts of an entity. */
export function inEntity(name, change) {
  return (design) => {
    const entity = named(design.entities, name);
    return { entities: [{ ...entity, ...change(entity) }] };
  };
}

export function inLifecycle(change) {
  return (design) => {
    const entity = design.entities.find(({ lifecycles }) => lifecycles.length);
    const [lifecycle, ...others] = entity.lifecycles;
    return { entities: [{ ...entity, lifecycles: [{ ...lifecycle, ...change(lifecycle) }, ...others] }] };
  };
}

export function lines(...parts) {
  return `${parts.join("\n")}\n`;
}
