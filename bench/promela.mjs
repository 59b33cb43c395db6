// The same work as `checkouts` and `ring` in designs.mjs, for SPIN. A SQL statement is one d_step, and variables are
// zeroed once they are dead, so that SPIN stores no more states than it must.

function checkouts(count) {
  return `
byte units = 3, revision, sold;
active [${count}] proctype buy() {
  byte seenUnits, seenRevision;
  bool alive;
  d_step { alive = units > 0; if :: alive -> seenUnits = units; seenRevision = revision :: else fi }
  d_step {
    alive = alive && revision == seenRevision;
    if :: alive -> units = seenUnits - 1; revision++ :: else fi;
    seenUnits = 0; seenRevision = 0
  }
  d_step { if :: alive -> sold++ :: else fi; alive = false; assert(units + sold <= 3) }
}`;
}

function ring(count) {
  return `
byte coins[${count}] = 1, revision[${count}];
active [${count}] proctype pay() {
  byte seenCoins, seenRevision, payee = (_pid + 1) % ${count};
  bool alive;
  d_step { seenCoins = coins[_pid]; seenRevision = revision[_pid]; alive = seenCoins >= 1 }
  d_step {
    alive = alive && revision[_pid] == seenRevision;
    if :: alive -> coins[_pid] = seenCoins - 1; revision[_pid]++ :: else fi;
    seenCoins = 0; seenRevision = 0
  }
  d_step { if :: alive -> coins[payee]++; revision[payee]++ :: else fi; alive = false; assert(coins[payee] <= 2) }
}`;
}

export const MODELS = { checkouts, ring };
