import { wordsOf } from "../../read/names.js";

/** What a state's name suggests. These order suggestions and hold questions back; they prove nothing. */
function sounds(pattern: RegExp): (state: string) => boolean {
  return (state) => wordsOf(state).some((word) => pattern.test(word));
}

export const soundsAbandoned = sounds(
  /^(cancel|abort|abandon|reject|declin|denied|discard|expired|fail|void|withdraw|revoked|terminated|deleted|dead|timed)/,
);

const soundsSuccessful = sounds(
  /^(complete|done|finish|succe|closed|delivered|fulfilled|settled|resolved|archived|ended|refunded)/,
);

export const soundsPaused = sounds(/^(pause|hold|held|suspend|frozen|freeze|snooz|blocked|parked|deferred|postponed)/);

export const soundsTimed = sounds(/^(timeout|timed|expir|stale$|stalled|deadline|ttl$)/);

/** Someone is at work on the row, as opposed to a row that waits its turn. */
export const soundsInProgress = sounds(
  /^(?!(a?waiting|pending|outstanding)$)(.{3,}ing|progress|leased|claimed|started)$/,
);

/** Going back is what such a state is for. */
export const soundsLikeAnotherTry = sounds(
  /^(retr[yi]|fail|error|back(off|ing)|rework|revis|changes|rejected|resend|resett|reconnect|requeu)/,
);

export function soundsFinal(state: string): boolean {
  return soundsAbandoned(state) || soundsSuccessful(state);
}
