import { groupsOf, unique } from "../../../model/collections.js";
import type { Lab } from "../../prepared-design.js";
import { sharedKey } from "../../search/world-key.js";
import type { Found } from "../find-witnesses.js";
import { stepsDoneIn, withEveryStep } from "../step-cover.js";
import { Joiner } from "./join-requests.js";
import type { Meeting, RankedMeeting } from "./meetings.js";

const MOST_MEETINGS = 10;
const MOST_ONE_SIDED = 3;
const MOST_PROBED = 3;

/** By merit, but with a real contest for each way of aiming the two before any way gets other amounts. */
function ranked(candidates: readonly RankedMeeting[]): RankedMeeting[] {
  const sorted = candidates.toSorted((x, y) => y.merit - x.merit);
  const contests = groupsOf(
    sorted.filter(({ contends }) => contends),
    ({ aim }) => aim,
  );
  const firsts =
    contests.length > 1
      ? contests.flatMap(
          (alike) =>
            [...alike.slice(0, MOST_PROBED), ...alike.slice(MOST_PROBED).slice(-MOST_PROBED)].find(({ contends }) =>
              contends?.(),
            ) ?? [],
        )
      : [];
  return unique([...sorted.slice(0, 1), ...firsts, ...sorted]);
}

/** Of two racers that are equally at fault the second is blamed, so their seats must not follow from their declaration. */
export function inOrderOfNames({ calls: [a, b], loaded, layers }: Meeting): Meeting {
  return { loaded, layers, calls: a.operation > b.operation ? [b, a] : [a, b] };
}

/** Joins the witnesses of two operations on equal and on different keys. The most promising come first. */
export function meetingsOf(lab: Lab, a: Found, b: Found): Meeting[] {
  const candidates = [
    ...new Joiner(lab, a, b.search).candidates(),
    ...(a === b ? [] : new Joiner(lab, b, a.search).candidates()),
  ];
  const seen = new Set<string>();
  const [chosen, crowdedOut]: [RankedMeeting[], RankedMeeting[]] = [[], []];
  for (const candidate of ranked(candidates)) {
    const { calls, loaded, sort, isOneSided } = candidate;
    const identity = calls.map((call) => JSON.stringify(call)).sort() + sharedKey(lab.machine, loaded.world);
    const room = isOneSided ? MOST_ONE_SIDED - chosen.filter((other) => other.isOneSided).length : 1;
    if (room > 0 && !seen.has(sort) && !seen.has(identity))
      (chosen.length < MOST_MEETINGS ? chosen : crowdedOut).push(candidate);
    seen.add(sort).add(identity);
  }
  return withEveryStep(chosen, crowdedOut, ({ trails }) => stepsDoneIn(trails)).map(inOrderOfNames);
}
