import { isBuiltin } from "node:module";
import { tableOf } from "../../words.js";
import type { CodeLanguage, MethodEffect, Shape } from "../language.js";
import { program } from "./statements.js";

/** Valid code that the grammars refuse, and something that they accept and that means the same to a scan. */
const REWRITES: readonly (readonly [RegExp, (found: string) => string])[] = [
  // Type arguments of a tagged template.
  [/(?<=[\w)])<[^`<>]{0,2000}(?:<[^`<>]{0,200}>[^`<>]{0,2000}){0,9}>(?=`)/g, (found) => found.replace(/[^\n]/g, "")],
  // A parameter or an attribute that is named like a keyword.
  [
    /(?<=[(,]\s{0,40})(?:unknown|string|number|object|symbol|boolean|any|never)(?=\??:)|(?<=\s)in(?==[{"])/g,
    (found) => `_${found}`,
  ],
  // An array of a type that is imported in place.
  [/\bimport\(["'][^"'\n]{0,300}["']\)\.(?=[A-Z])/g, () => ""],
  [/\bexport type \*/g, () => "export *"],
  // An ampersand in JSX.
  [/&/g, () => "|"],
];

/** TypeScript and JavaScript, which import each other. */
export const script: CodeLanguage = {
  name: "TypeScript",
  grammars: {
    ".ts": "typescript",
    ".mts": "typescript",
    ".cts": "typescript",
    ".tsx": "tsx",
    ".js": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".jsx": "javascript",
  },
  blockScoped: true,
  folderScoped: false,
  shapes: tableOf<Shape>({
    map: "map Map Record",
    set: "Set",
    list: "list Array",
    record: "record",
    emitter: "EventEmitter",
    counter: "number bigint",
    weak: "WeakMap WeakSet",
    capped: "LRUCache LRU QuickLRU LRUMap",
    expiring: "NodeCache TTLCache ExpiryMap",
  }),
  effects: tableOf<MethodEffect>({
    put: "set add on addListener",
    push: "push unshift",
    merge: "assign",
    get: "get at find",
    has: "has includes indexOf hasOwnProperty",
    drop: "delete off removeListener removeAllListeners",
    pop: "pop shift splice",
    clear: "clear",
    each: "forEach map filter some every flatMap",
    values: "values entries keys slice",
  }),
  phrases: {
    comment: "//",
    capMap: (map, type) =>
      /^(Map|Set)$/.test(type)
        ? `// After a new key goes in:\nif (${map}.size > MAX_ENTRIES) ${map}.delete(${map}.keys().next().value);`
        : `// After a new key goes in:\nconst keys = Object.keys(${map});\nif (keys.length > MAX_ENTRIES) delete ${map}[keys[0]];`,
    capList: (list) => `if (${list}.length > MAX_ENTRIES) ${list}.shift();`,
    remove(map, key, type) {
      if (/^(list|Array)$/.test(type)) return `${map} = ${map}.filter((each) => each !== ${key});`;
      return /^(Map|Set)$/.test(type) ? `${map}.delete(${key});` : `delete ${map}[${key}];`;
    },
    putBack(buffer, shape) {
      const merge = `for (const [key, value] of batch) ${buffer}.set(key, (${buffer}.get(key) ?? 0) + value);`;
      const back = {
        counter: `${buffer} += batch;`,
        list: `${buffer}.unshift(...batch);`,
        set: `for (const item of batch) ${buffer}.add(item);`,
      };
      return `try {\n  await store(batch);\n} catch (error) {\n  ${back[shape as "set"] ?? merge}\n  throw error;\n}`;
    },
    store: (state) => `await store.save(${state});`,
    load: (state) => `${state} = await store.load();`,
  },
  rewritten: (source) => REWRITES.reduce((text, [pattern, made]) => text.replace(pattern, made), source),
  read: program,
  pathOf: (from) => (isBuiltin(from) ? undefined : from.replace(/\.[cm]?[jt]sx?$/, "").replace(/^[@~#$]\w*\//, "")),
};
