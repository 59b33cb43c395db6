import { seatName } from "../../explore/observed/request-names.js";
import { unique } from "../../model/collections.js";
import type { StoryActor } from "../../model/report.js";
import type { Attempt } from "../../simulate/world.js";
import { pairsText } from "./value-text.js";

const ROLES: Readonly<Record<string, string>> = { queue: "consumer", evict: "handler" };

/** Names the actors of a run: requests by letter, in the order in which they first act, and all else by its kind. */
export class Cast {
  readonly actors: StoryActor[] = [];
  private readonly names = new Map<unknown, string>();
  private readonly countsByRole = new Map<string, number>();
  private readonly tellsInstances: boolean;
  private letters = 0;

  /** `neededBy` gives the parameters that are worth naming. */
  constructor(
    attempts: readonly Attempt[],
    private readonly neededBy: (attempt: Attempt) => ReadonlySet<string>,
  ) {
    const matters = attempts.some(({ program }) => program.usesMemory || program.operation.trigger.kind === "cron");
    this.tellsInstances = matters && unique(attempts.map(({ instance }) => instance)).length > 1;
  }

  nameOf(attempt: Attempt | undefined): string {
    if (!attempt) return "system";
    const { program, seat, params, instance } = attempt;
    const { operation } = program;
    const { kind } = operation.trigger;
    // A retry keeps its seat, and so its name. The later runs of a consumer or a poll share one.
    const identity = seat ?? (kind === "request" ? attempt : operation);
    const known = this.names.get(identity);
    if (known) return known;
    const role = ROLES[kind] ?? kind;
    const earlier = this.countsByRole.get(role) ?? 0;
    this.countsByRole.set(role, earlier + 1);
    const numbered = earlier > 0 ? `${role} ${earlier + 1}` : role;
    const name = kind === "request" ? seatName(this.letters++) : numbered;
    const isOwn = identity !== operation;
    const needed = this.neededBy(attempt);
    const given = Object.keys(params).filter(
      (param) => isOwn && program.parameters.includes(param) && needed.has(param) && param !== "message_id",
    );
    const details = [
      pairsText(params, given),
      this.tellsInstances && isOwn ? `on instance ${instance + 1}` : "",
    ].filter(Boolean);
    this.names.set(identity, name);
    this.actors.push({
      name,
      label: details.length > 0 ? `${operation.name} (${details.join(", ")})` : operation.name,
      isRequest: kind === "request",
    });
    return name;
  }
}
