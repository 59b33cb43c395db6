import { titleOf, type VariableAccess } from "../facts/program.js";
import { isFromOutside, isWider, widest } from "../map/keys/ranges.js";
import { spelled } from "../nodes.js";
import { about, doubtsAbout, entranceOf, referenceTo } from "./memory-wording.js";
import { type CodeFlaw, type CodeRule, shownAt } from "./rule.js";
import { leaksOf, type SiblingLeak } from "./sibling-leaks.js";

function ofOverwrite({ forgotten, evicted, eviction }: SiblingLeak, { site }: VariableAccess): CodeFlaw {
  const writer = titleOf(site.routine);
  return {
    ...about(
      forgotten,
      ...forgotten.growths.slice(0, 1).map((growth) => shownAt(growth.site, "is keyed by the object itself")),
      shownAt(site, `puts a new object in the place of one in ${evicted.name}`),
      shownAt(eviction.access.site, "removes only the newest"),
    ),
    severity: "med",
    doubts: [`the keys of ${forgotten.name} are taken to be the objects in ${evicted.name}`, ...doubtsAbout(forgotten)],
    message: `${forgotten.name} is keyed by the objects in ${evicted.name}, but ${writer} replaces one without removing it from ${forgotten.name}. Each replacement leaves an entry behind.`,
    fix: {
      title: `Key ${forgotten.name} as ${evicted.name} is keyed, or remove the old object in ${writer}`,
      code: forgotten.variable.unit.language.phrases.remove(
        referenceTo(forgotten, site),
        "previous",
        forgotten.type.name,
      ),
      tradeOff: "With the same keys, an entry must be renewed when its object is replaced.",
    },
    test: `Replace one entry through ${writer}, many times over, and assert that ${forgotten.name} is as small as ${evicted.name}.`,
  };
}

function flawOf({ forgotten, evicted, eviction, filled, emptied, mayGoLater }: SiblingLeak): CodeFlaw {
  const { site, key } = eviction.access;
  const [remover, growth] = [titleOf(site.routine), filled?.[0].access ?? forgotten.growths[0]];
  const isUnseen = eviction.access.does === "grow";
  const otherwise = emptied ? "is elsewhere emptied together with" : "has the same keys as";
  const together = filled ? "is filled together with" : otherwise;
  const evidence = [
    ...(growth ? [shownAt(growth.site, filled ? `is filled together with ${evicted.name}` : "gains an entry")] : []),
    ...entranceOf(forgotten.growths[0]),
    ...(emptied ? [shownAt(emptied[0].access.site, `here it is removed together with ${evicted.name}`)] : []),
    shownAt(site, `${isUnseen ? "can evict" : "removes"} from ${evicted.name}, and not from ${forgotten.name}`),
  ];
  const doubts = [
    ...doubtsAbout(forgotten, growth),
    ...(emptied || !filled ? [`what else removes from ${forgotten.name} is taken not to come after ${remover}`] : []),
  ];
  const own = widest(forgotten.growths.map((each) => each.origin));
  // What is filled beside a sibling grows as that does, unless its own keys are known to be few.
  const origin = filled && own.range === "unknown" ? widest([own, ...evicted.growths.map((each) => each.origin)]) : own;
  const isOpen = origin.range === "endless" || (isFromOutside(origin) && isWider(origin.range, "installed"));
  const ofOpenKey = origin.source === "request" && !origin.isUnsure && filled && !emptied ? "high" : "med";
  return {
    ...about(forgotten, ...evidence),
    severity: isOpen && !mayGoLater ? ofOpenKey : "low",
    doubts,
    message: `${forgotten.name} ${together} ${evicted.name}, but ${isUnseen ? `${evicted.name} also evicts by itself` : `${remover} removes only from ${evicted.name}`}. Each such removal leaves an entry behind.`,
    fix: {
      title: isUnseen
        ? `Remove from ${forgotten.name} in the eviction callback of ${evicted.name}, or keep both in one entry`
        : `Remove from both in ${remover}, best through one function that every path calls`,
      code: forgotten.variable.unit.language.phrases.remove(
        referenceTo(forgotten, site),
        spelled(key?.node) || "key",
        forgotten.type.name,
      ),
      tradeOff: "Whatever still reads the entry after that finds none.",
    },
    test: `Add entries${isUnseen ? "" : " and remove them"} through ${remover}, many times over, and assert that ${forgotten.name} is as small as ${evicted.name}.`,
  };
}

export const evictionLeak: CodeRule = {
  id: "eviction-leak",
  check: "retained-state",
  find: (map) => leaksOf(map).map((leak) => (leak.overwrite ? ofOverwrite(leak, leak.overwrite) : flawOf(leak))),
};
