/**
 * Every state that a pool can reach over a small domain, and every overlap of two requests from each. It shares no
 * code with the explorer. A request reads the pool, reads the entries, and then writes and commits at once.
 */

const HOLDS = { "<": (x, y) => x < y, "<=": (x, y) => x <= y, ">": (x, y) => x > y, ">=": (x, y) => x >= y };

const totalsOf = (entries) => ({ n: entries.length, total: entries.reduce((sum, amount) => sum + amount, 0) });

function passes({ left, addsAmount, op, right }, values) {
  const valueIn = ({ name, times, plus }) => (name ? times * values[name] : 0) + plus;
  return HOLDS[op](valueIn(left) + (addsAmount ? values.amount : 0), valueIn(right));
}

function breaks(never, state) {
  return never !== null && HOLDS[never.op]({ ...state, ...totalsOf(state.entries) }[never.name], never.limit);
}

const takesLock = ({ operation }) => operation.locks || operation.entry === "release";

/** The state and the request after its next step. A request has ended once it has an `ok`. */
function step(state, request) {
  const { operation, amount, seen, at = 0 } = request;
  const end = (ok, after = state) => [after, { ...request, ok }];
  const entries = [...state.entries];
  if (operation.entry === "release") {
    if (!entries.includes(amount)) return end(false);
    entries.splice(entries.indexOf(amount), 1);
  }
  if (at === 0) return [state, { ...request, at: 1, seen: { a: state.a, b: state.b, amount } }];
  if (at === 1) {
    const isLetIn = !operation.check || passes(operation.check, { ...seen, ...totalsOf(entries) });
    return isLetIn ? [state, { ...request, at: 2 }] : end(false);
  }
  if (operation.changes.length > 0 && operation.condition && !passes(operation.condition, { ...state, amount }))
    return end(false);
  const after = { ...state, entries: operation.entry === "add" ? [...entries, amount].sort((x, y) => x - y) : entries };
  for (const { column, sign, by, fromRead } of operation.changes)
    after[column] = (fromRead ? seen : state)[column] + sign * (by === "amount" ? amount : by);
  return end(true, after);
}

function alone(state, request) {
  let now = [state, request];
  while (now[1].ok === undefined) now = step(...now);
  return { state: now[0], ok: now[1].ok };
}

const keyOf = ({ a, b, entries }) => `${a} ${b} ${entries}`;

function isBlocked(request, other) {
  const needsRow =
    (request.at ?? 0) === 0 ? takesLock(request) : request.at === 2 && request.operation.changes.length > 0;
  return needsRow && takesLock(other) && other.at > 0 && other.ok === undefined;
}

function hasBadOverlap(never, start, pair) {
  const orders = [[], [0], [1], [0, 1], [1, 0]].map((seats) =>
    seats.reduce(
      ({ state, successes }, seat) => {
        const after = alone(state, pair[seat]);
        return { seats, state: after.state, successes: successes + Number(after.ok) };
      },
      { seats, state: start, successes: 0 },
    ),
  );
  const isBad = (state, requests) => {
    if (breaks(never, state)) return true;
    if (requests.some(({ ok }) => ok === undefined))
      return requests.some((request, seat) => {
        if (request.ok !== undefined || isBlocked(request, requests[1 - seat])) return false;
        const [after, moved] = step(state, request);
        return isBad(after, requests.with(seat, moved));
      });
    const winners = [0, 1].filter((seat) => requests[seat].ok);
    return !orders.some(
      ({ seats, state: other, successes }) =>
        keyOf(other) === keyOf(state) && successes >= winners.length && winners.every((seat) => seats.includes(seat)),
    );
  };
  return isBad(start, pair);
}

const MOST_REPEATS = 14;

const upTo = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

/** The states that requests lead to, one at a time, and the operations that end ok on the way. */
function reachedFrom(starts, requests, mostStates) {
  // Without a release, entries differ only in their count and their total.
  const releases = requests.some(({ operation }) => operation.entry === "release");
  const kindOf = (state) =>
    releases ? keyOf(state) : `${state.a} ${state.b} ${Object.values(totalsOf(state.entries))}`;
  const states = new Map(starts.map((state) => [kindOf(state), state]));
  const most = states.size + mostStates;
  const working = new Set();
  for (const state of states.values()) {
    for (const request of requests) {
      const { state: after, ok } = alone(state, request);
      if (ok) working.add(request.operation);
      if (states.size < most && !states.has(kindOf(after))) states.set(kindOf(after), after);
    }
  }
  return { states: [...states.values()], working };
}

/**
 * `isFlawed`: some reachable state breaks the invariant, or lets two requests end as no order of them does.
 * `isAllReached`: each operation ends ok somewhere. `hasFirstRows` is the manual's assumption for a table that no run
 * can add the first row to.
 */
export function search({ made, never, operations }, { largest, mostStates }, hasFirstRows) {
  const given = upTo(0, 2 * largest).flatMap((a) => upTo(0, 2 * largest).map((b) => ({ a, b })));
  const firstRows = hasFirstRows ? upTo(0, Math.min(largest, 5)).flatMap((amount) => [[amount], [amount, amount]]) : [];
  const starts = (made ? [made] : given)
    .flatMap((pool) => [[], ...firstRows].map((entries) => ({ ...pool, entries })))
    .filter((state) => !breaks(never, state));
  const requests = operations.flatMap((operation) =>
    upTo(
      operation.entry === "release" ? 0 : 1,
      operation.entry === "release" ? largest : (operation.most ?? largest),
    ).map((amount) => ({ operation, amount })),
  );
  const racers = (a, b) => !(takesLock(a) && takesLock(b));
  const pairs = requests.flatMap((a, index) => requests.slice(index).flatMap((b) => (racers(a, b) ? [[a, b]] : [])));
  const { states, working } = reachedFrom(starts, requests, mostStates);
  // A search by breadth runs out of states before it gets to a limit on the count.
  const breaksByRepeats = (start) =>
    never !== null &&
    requests.some((request) =>
      breaks(
        never,
        upTo(1, MOST_REPEATS).reduce((state) => alone(state, request).state, start),
      ),
    );
  const hasBadPair = (state) => {
    const able = new Set(pairs.length > 0 ? requests.filter((request) => alone(state, request).ok) : []);
    // Where neither can go first, nothing is ever written.
    return pairs.some((pair) => pair.some((one) => able.has(one)) && hasBadOverlap(never, state, pair));
  };
  return {
    isFlawed: states.some((state) => breaks(never, state)) || starts.some(breaksByRepeats) || states.some(hasBadPair),
    isAllReached: working.size === operations.length,
  };
}
