import { uniqueBy } from "../../model/collections.js";
import { titleOf } from "../facts/program.js";
import type { StateMap } from "../map/index.js";
import { isLasting } from "../map/life.js";
import { type MemoryPiece, nameOf } from "../map/memory.js";
import { SERVICE } from "../map/phases.js";
import { durableTwinOf } from "../map/stand-ins.js";
import { Vocabulary } from "../words.js";
import { about, doubtsAbout, referenceTo } from "./memory-wording.js";
import { ofBaseline } from "./phantoms/baselines.js";
import { ofDialogue, ofReturnAddress } from "./phantoms/conversations.js";
import { leftOutFieldsOf } from "./phantoms/left-out-fields.js";
import type { Phantom } from "./phantoms/phantom.js";
import { ofRecords } from "./phantoms/records.js";
import { ofPosition } from "./phantoms/replays.js";
import { ofTotal } from "./phantoms/totals.js";
import { type CodeFlaw, type CodeRule, shownAt } from "./rule.js";

const PASSING = new Vocabulary(
  "cache cached pending inflight active current window rate memory mem cpu buffer lock seen temp tmp retry mock fake",
);

function phantomOf(piece: MemoryPiece, map: StateMap): Phantom | undefined {
  const served = piece.accesses.filter(({ site, guess }) => map.phases.at(site) & SERVICE && guess !== "among");
  const count = served.find(({ does }) => does === "count" || does === "discount");
  const total = ofPosition(piece) ?? (count && ofTotal(piece, count, map));
  if (total) return total;
  const [growth] = piece.growths;
  if (!growth) return undefined;
  const ofMap =
    piece.shape === "map"
      ? (ofBaseline(piece, growth) ?? ofReturnAddress(piece, growth) ?? ofDialogue(piece, growth))
      : undefined;
  return ofMap ?? ofRecords(piece, growth, map.phases);
}

function flawOf(piece: MemoryPiece, { severity, write, message, doubt, more, isUnloaded }: Phantom): CodeFlaw {
  const { comment, store, load } = piece.variable.unit.language.phrases;
  const reference = referenceTo(piece, write.site);
  const loading = `${comment} At start-up:\n${load(reference)}`;
  return {
    ...about(piece, shownAt(write.site, "is written"), ...more),
    severity,
    doubts: [doubt, ...doubtsAbout(piece, write)],
    message,
    fix: {
      title: isUnloaded
        ? `Load ${piece.name} at start-up`
        : `Store ${piece.name} with each change, and load it at start-up`,
      code: isUnloaded ? loading : `${comment} In ${titleOf(write.site.routine)}:\n${store(reference)}\n${loading}`,
      tradeOff: isUnloaded ? "The start waits for one more read." : "One more write for each change.",
    },
    test: `Run ${titleOf(write.site.routine)}, restart the process, and assert that ${piece.name} has the value that it had.`,
  };
}

/** A counter in each entry of a map goes by that map, which is what must be stored. */
function nameIn({ name, variable, shape }: MemoryPiece): string {
  const isEntry = shape === "counter" && variable.owner?.methods.size === 0;
  const keeper = variable.owner?.keepers.find(
    ({ depth, variable: { role } }) => depth > 0 && (role === "field" || role === "module"),
  );
  return isEntry && keeper ? `${nameOf(keeper.variable)}[].${variable.name}` : name;
}

export const phantomState: CodeRule = {
  id: "phantom-state",
  check: "ghost-state",
  find(map) {
    const flaws = map.memory.flatMap((piece) => {
      if (!isLasting(piece.life) || PASSING.isIn(piece.name)) return [];
      const named = { ...piece, name: nameIn(piece) };
      const phantom = phantomOf(named, map);
      // Whoever chose the class that keeps things in memory, over the one that stores them, knows.
      return phantom && !durableTwinOf(piece.accesses) ? [flawOf(named, phantom)] : [];
    });
    return uniqueBy([...flaws, ...leftOutFieldsOf(map)], ({ subject, at }) => `${subject} ${at.file} ${at.line}`);
  },
};
