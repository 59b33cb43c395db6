import { tableOf } from "../../words.js";
import type { CodeLanguage, MethodEffect, Shape } from "../language.js";
import { statements } from "./statements.js";

const STANDARD =
  /^(archive|bufio|bytes|cmp|compress|container|context|crypto|database|embed|encoding|errors|expvar|flag|fmt|hash|html|image|io|iter|log|maps|math|mime|net|os|path|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall|text|time|unicode)(\/|$)/;

export const go: CodeLanguage = {
  name: "Go",
  grammars: { ".go": "go" },
  blockScoped: true,
  folderScoped: true,
  returnsFailures: true,
  shapes: tableOf<Shape>({
    map: "map sync.Map xsync.Map xsync.MapOf xsync.NewMap xsync.NewMapOf cmap.ConcurrentMap cmap.New",
    list: "list list.List list.New",
    counter: "int int32 int64 uint uint32 uint64 float32 float64 atomic.Int32 atomic.Int64 atomic.Uint32 atomic.Uint64",
    capped: "lru.Cache lru.New simplelru.LRU ristretto.Cache ring.Ring ring.New",
    expiring: "expirable.LRU expirable.NewLRU ttlcache.Cache ttlcache.New bigcache.BigCache zcache.Cache",
    pool: "sync.Pool",
  }),
  effects: tableOf<MethodEffect>({
    put: "Store Set Swap Insert",
    ensure: "LoadOrStore LoadOrCompute Compute GetOrSet",
    push: "PushBack PushFront Push",
    merge: "Copy",
    get: "Load Get",
    drop: "Delete LoadAndDelete CompareAndDelete Remove Del Take",
    pop: "Pop",
    sweep: "DeleteFunc",
    clear: "Clear Init",
    each: "Range",
    size: "Len Size",
    add: "Add",
  }),
  phrases: {
    comment: "//",
    capMap: (map, type) =>
      type === "Map"
        ? `// From a ticker:\nkept := 0\n${map}.Range(func(key, _ any) bool {\n    if kept++; kept > maxEntries {\n        ${map}.Delete(key)\n    }\n    return true\n})`
        : `// Before a new key goes in:\nfor key := range ${map} {\n    if len(${map}) < maxEntries {\n        break\n    }\n    delete(${map}, key)\n}`,
    capList: (list) => `if extra := len(${list}) - maxEntries; extra > 0 {\n    ${list} = ${list}[extra:]\n}`,
    remove(map, key, type) {
      if (type === "list") return `${map} = slices.DeleteFunc(${map}, func(each Item) bool { return each == ${key} })`;
      return type === "Map" ? `${map}.Delete(${key})` : `delete(${map}, ${key})`;
    },
    putBack(buffer, shape) {
      const merge = `for key, value := range batch {\n        ${buffer}[key] += value\n    }`;
      const back = { counter: `${buffer} += batch`, list: `${buffer} = append(batch, ${buffer}...)` }[shape as string];
      return `if err := store(batch); err != nil {\n    ${back ?? merge}\n}`;
    },
    store: (state) => `if err := store.Save(ctx, ${state}); err != nil {\n    return err\n}`,
    load: (state) => `${state}, err = store.Load(ctx)`,
  },
  // `new` takes an expression since Go 1.26.
  rewritten: (source) => source.replace(/\bnew\((?!\[|map\[|chan |struct)/g, "New("),
  read: (root) => statements(root),
  pathOf: (from) => (STANDARD.test(from) ? undefined : from.replace(/\/v\d+$/, "")),
};
