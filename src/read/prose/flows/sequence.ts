import { clauseOf } from "../language/clause.js";
import { addSentences, SQL_START } from "../language/sentence.js";
import { spoken } from "../language/spoken.js";
import { WORDS } from "../language/vocabulary.js";
import { type Arm, type Flow, type Node, type Role, type Say, say } from "../outline.js";
import { endpointIn } from "./context.js";
import { Queues } from "./queues.js";
import { rolesOf } from "./roles.js";
import type { Frame, Item, Message, Participant, Sequence } from "./sequence-syntax.js";

interface Started extends Flow {
  readonly nodes: Node[];
}

const STORES: readonly Role[] = ["database", "cache", "storage"];
const HARMLESS = ["local", "answer", "refuse", "check", "send"];

/** Cuts a diagram into flows: each request from outside, and each delivery from a queue, starts one. */
class Cutter {
  readonly flows: Started[] = [];
  private readonly roleOf: (participant: Participant) => Role;
  private readonly hasDatabase: boolean;
  private readonly queues = new Queues();
  /** The services that the current flow has reached. */
  private cast = new Set<Participant>();
  /** The current flow was started by a delivery. */
  private isHandling = false;
  private lastRequest: Message | undefined;

  constructor(
    sequence: Sequence,
    private readonly place: Pick<Flow, "name" | "context">,
  ) {
    this.roleOf = rolesOf(sequence.messages);
    this.hasDatabase = sequence.messages.some(({ to }) => this.roleOf(to) === "database");
  }

  /** Reads items into `into`, until one starts a new flow, which takes the rest. Returns where the next would go. */
  read(items: readonly Item[], into: Node[] | undefined): Node[] | undefined {
    let nodes = into;
    for (const item of items) {
      if (item.kind === "frame") nodes = this.frame(item, nodes);
      else {
        nodes = this.started(item, nodes) ?? nodes ?? this.start(this.place.name, item);
        this.cast.add(item.to);
        this.message(item, nodes);
      }
    }
    return nodes;
  }

  private start(name: string, { span }: Pick<Message, "span">, queue?: string): Node[] {
    const flow: Started = {
      name,
      span,
      nodes: [],
      context: this.place.context,
      standing: "certain",
      queue,
      delayed: this.queues.isDelayed(queue),
    };
    this.cast = new Set();
    this.isHandling = false;
    this.flows.push(flow);
    return flow.nodes;
  }

  private started(message: Message, nodes: Node[] | undefined): Node[] | undefined {
    const { from, to, text, dashed } = message;
    const role = this.roleOf(from);
    // A handler does not make another service publish: that one acts by itself.
    const isAside = role === "service" && this.isHandling && !this.cast.has(from);
    if (isAside && this.roleOf(to) === "queue") return this.start(`${this.place.name}: ${from.label}`, message);
    if (this.roleOf(to) !== "service") return undefined;
    // A cache that hands out work serves as a queue.
    const isBroker = role === "queue" || (role === "cache" && /^(?:consume|dequeue|deliver|b?[lr]?pop)/i.test(text));
    if (isBroker && !/^(?:ack|ok|success|published|queued|enqueued|confirm)/i.test(text)) {
      const queue = this.queues.delivering(from, text);
      const handler = this.start(`${to.label} on ${queue ?? from.label}`, message, queue);
      this.isHandling = true;
      return handler;
    }
    const isCallback =
      role === "external" && (/webhook|callback|POST /i.test(text) || (!dashed && /\bevent\b/i.test(text)));
    if (!isCallback && (role !== "client" || dashed)) return undefined;
    const isFirst = nodes === undefined || this.flows.every((flow) => flow.nodes.length === 0);
    return this.start(
      endpointIn(text) ?? (isFirst ? this.place.name : `${this.place.name}: ${text.slice(0, 40)}`),
      message,
    );
  }

  private frame({ word, sections }: Frame, into: Node[] | undefined): Node[] | undefined {
    const [first] = sections;
    if (!first) return into;
    if (word === "alt" || word === "opt" || word === "break") {
      const nodes = into ?? this.start(this.place.name, first);
      const arms = sections.map(({ label, span, items }): Arm => {
        const body: Node[] = [];
        this.read(items, body);
        return { condition: label || undefined, span, body: word === "break" ? [...body, say("stop", span)] : body };
      });
      if (arms.some(({ body }) => body.length > 0)) nodes.push({ kind: "branch", arms });
      return nodes;
    }
    const isTransaction =
      word !== "loop" && (/transaction|atomic|\btx\b/i.test(first.label) || WORDS.transaction.test(first.label));
    if (isTransaction) into?.push(say("begin transaction", first.span));
    const nodes = sections.reduce((at, { items }) => this.read(items, at), into);
    if (isTransaction) into?.push(say("commit", first.span));
    return nodes;
  }

  private message(message: Message, nodes: Node[]): void {
    const { from, to, text, span } = message;
    const [source, target] = [this.roleOf(from), this.roleOf(to)];
    if (source === "service") this.fromService(message, nodes, target);
    else if (source === "database" && target !== "client") {
      if (target === "database" && from !== to) this.refine(message, nodes);
      else if (/^(?:commit|rollback)\b/i.test(text)) nodes.push(say(text, span));
    } else if (source === "queue" && target === "service") {
      if (/=/.test(text) && clauseOf(spoken(text))?.meaning !== "local") nodes.push(say(text, span));
    } else if (source === "client" && target === "service") nodes.push(say("receive the request", span));
    else if (source === "client" && target === "storage") this.request(message, nodes, target);
  }

  private fromService(message: Message, nodes: Node[], target: Role): void {
    const { from, to, text, span, dashed } = message;
    const meaning = clauseOf(spoken(text))?.meaning;
    if (target === "client") {
      const isNotice = WORDS.notification.test(text) && (meaning === "send" || meaning === "notify");
      nodes.push(say(isNotice ? text : `return ${text}`, span));
    } else if (target !== "service") this.request(message, nodes, target);
    else if (from === to) addSentences(nodes, { ...say(text, span), inward: this.hasDatabase });
    else if (!dashed) nodes.push(say(SQL_START.test(text) ? text : "receive the call", span));
    else if (meaning === "refuse" || /exception\b/i.test(text)) nodes.push(say(`throw ${text}`, span));
  }

  private request(message: Message, nodes: Node[], role: Role): void {
    const { to, text, span } = message;
    const meaning = clauseOf(spoken(text))?.meaning;
    if (!text || (role === "external" && message.dashed && HARMLESS.includes(meaning ?? "answer"))) return;
    const origin: Say = {
      kind: "say",
      text: role === "queue" && meaning !== "delete" ? this.queues.sent(to, text) : text,
      span,
      to: { name: to.label, role },
      hint: `${to.label} / ${message.from.label}`
        .replace(/service|repository|repo\b|db\b/gi, " $& ")
        .replace(/ service /gi, " "),
    };
    if (role === "database") this.lastRequest = message;
    if (STORES.includes(role)) addSentences(nodes, origin);
    else nodes.push(origin);
  }

  /** A repository passes a call on to its database, often in more exact words. */
  private refine({ text, span, from, to }: Message, nodes: Node[]): void {
    const last = nodes.at(-1);
    const isPassedOn = last?.kind === "say" && this.lastRequest?.to === from && last.span === this.lastRequest.span;
    const verb = /^(?:INSERT|UPDATE|DELETE)\b/.exec(text)?.[0];
    if (!isPassedOn && this.lastRequest?.to !== from) return;
    if (isPassedOn && verb && !SQL_START.test(text))
      nodes[nodes.length - 1] = { ...last, text: spoken(last.text).replace(/^\w+/, verb) };
    else if (SQL_START.test(text))
      nodes.splice(isPassedOn ? -1 : nodes.length, 1, { ...say(text, span), to: { name: to.label, role: "database" } });
  }
}

export function sequenceFlows(sequence: Sequence, place: Pick<Flow, "name" | "context">): Flow[] {
  const cutter = new Cutter(sequence, place);
  cutter.read(sequence.items, undefined);
  return cutter.flows.filter(({ nodes }) => nodes.length > 0);
}
