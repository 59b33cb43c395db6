import { tableOf } from "../../words.js";
import type { CodeLanguage, MethodEffect, Shape } from "../language.js";
import { statements } from "./statements.js";

export const python: CodeLanguage = {
  name: "Python",
  grammars: { ".py": "python" },
  blockScoped: false,
  folderScoped: false,
  shapes: tableOf<Shape>({
    map: "map memo dict Dict defaultdict DefaultDict OrderedDict Counter MutableMapping",
    set: "set Set MutableSet",
    list: "list List deque Deque",
    counter: "int float Decimal",
    weak: "WeakValueDictionary WeakKeyDictionary WeakSet",
    capped: "capped LRUCache LFUCache FIFOCache RRCache",
    expiring: "TTLCache TLRUCache ExpiringDict",
  }),
  effects: tableOf<MethodEffect>({
    put: "add",
    ensure: "setdefault",
    push: "append appendleft insert heappush insort",
    merge: "update extend",
    get: "get",
    drop: "pop remove discard",
    pop: "popitem popleft heappop",
    sweep: "difference_update intersection_update",
    clear: "clear",
    values: "values items keys copy",
  }),
  phrases: {
    comment: "#",
    capMap: (map, type) =>
      type === "memo"
        ? "@functools.lru_cache(maxsize=MAX_ENTRIES)"
        : `# After a new key goes in:\nwhile len(${map}) > MAX_ENTRIES:\n    ${map}.pop(${/set$/i.test(type) ? "" : `next(iter(${map}))`})`,
    capList: (list) => `${list} = collections.deque(maxlen=MAX_ENTRIES)`,
    remove(map, key, type) {
      if (/^(list|deque)$/i.test(type)) return `${map}.remove(${key})`;
      return /set$/i.test(type) ? `${map}.discard(${key})` : `${map}.pop(${key}, None)`;
    },
    putBack(buffer, shape) {
      const merge = `for key, value in batch.items():\n        ${buffer}[key] = ${buffer}.get(key, 0) + value`;
      const back = { counter: `${buffer} += batch`, list: `${buffer}[:0] = batch`, set: `${buffer} |= batch` };
      return `try:\n    store(batch)\nexcept Exception:\n    ${back[shape as "set"] ?? merge}\n    raise`;
    },
    store: (state) => `store.save(${state})`,
    load: (state) => `${state} = store.load()`,
  },
  read: (root) => statements(root),
  pathOf(from) {
    const dots = /^\.*/.exec(from)?.[0].length ?? 0;
    return (dots ? `./${"../".repeat(dots - 1)}` : "") + from.slice(dots).replaceAll(".", "/");
  },
};
