import type { Message, Participant } from "../../notations/sequence-diagram.js";
import { spaced } from "../language/phrases.js";
import { SQL_START } from "../language/sentence.js";
import { placeIn, WORDS } from "../language/vocabulary.js";
import type { Role } from "../outline.js";
import { ENDPOINT } from "./context.js";

const SHAPES = new Map<string, Role>([
  ["actor", "client"],
  ["database", "database"],
  ["queue", "queue"],
]);

function roleSaidBy(name: string, shape: string): Role | undefined {
  const words = `${spaced(name)} ${name}`;
  const isWorker = /\b(?:worker|consumer|processor|listener|handler|relay|poller|publisher)\b/i.test(words);
  const stated = (isWorker ? undefined : placeIn(words)) ?? SHAPES.get(shape);
  if (stated) return stated;
  if (WORDS.server.test(words) || isWorker) return "service";
  if (WORDS.payment.test(words) || WORDS.notification.test(words) || WORDS.external.test(words)) return "external";
  return WORDS.client.test(words) ? "client" : undefined;
}

/** Nothing for a service, which may be ours or another's. */
function roleByName({ id, label, shape }: Participant): Role | undefined {
  // An abbreviation may mean anything: `PG as Payment Gateway` is no database.
  const role =
    id.length < 3 && roleSaidBy(label, shape) === "external" ? "external" : roleSaidBy(`${label} ${id}`, shape);
  return role === "service" ? undefined : role;
}

/** What each participant is: by its shape or name, else by what it is sent. A service that only answers is outside. */
export function rolesOf(messages: readonly Message[]): (participant: Participant) => Role {
  const roles = new Map<Participant, Role>();
  const callers = new Set<string>();
  const active = new Set<Participant>();
  for (const { from, to, text, dashed } of messages) {
    if (!dashed && !callers.has(`${to.id}>${from.id}`)) active.add(from);
    if (from !== to) callers.add(`${from.id}>${to.id}`);
    else active.add(from);
    const named = roleByName(to);
    if (named) roles.set(to, named);
    else if (from !== to && SQL_START.test(text)) roles.set(to, "database");
    if (
      ENDPOINT.test(text) &&
      !roleByName(from) &&
      !messages.slice(0, 50).some((other) => other.to === from && !other.dashed)
    )
      roles.set(from, "client");
  }
  // An "App" that talks to the database is the server.
  const servers = new Set(
    messages
      .filter(({ to, dashed }) => !dashed && ["database", "cache", "queue"].includes(roleByName(to) ?? ""))
      .map(({ from }) => from),
  );
  const entered = new Set(
    messages
      .filter(({ from, dashed }) => !dashed && (roles.get(from) ?? roleByName(from)) === "client")
      .map(({ to }) => to),
  );
  return (participant) => {
    const role = roles.get(participant) ?? roleByName(participant);
    if ((role === "client" || role === "external" || role === undefined) && servers.has(participant)) return "service";
    return role ?? (active.has(participant) || entered.has(participant) ? "service" : "external");
  };
}
