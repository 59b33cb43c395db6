import type { Line } from "../../notations/lines.js";
import type { Frame, Item, Message, Note, Participant, Sequence } from "../../notations/sequence-diagram.js";
import { clauseOf } from "../language/clause.js";
import { addSentences, SQL_START } from "../language/sentence.js";
import { spoken } from "../language/spoken.js";
import { WORDS } from "../language/vocabulary.js";
import { type Arm, type Flow, type Node, type Role, type Say, say, unreadLoop } from "../outline.js";
import { endpointIn } from "./context.js";
import { Queues } from "./queues.js";
import { rolesOf } from "./roles.js";

interface Started extends Flow {
  readonly nodes: Node[];
  readonly remarks: Line[];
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
  /** The client of the current flow has had its reply. */
  private isAnswered = false;
  /** The notes since the last message. */
  private notes: Note[] = [];
  private lastRequest: Message | undefined;

  constructor(
    sequence: Sequence,
    private readonly place: Pick<Flow, "name" | "remarks">,
  ) {
    this.roleOf = rolesOf(sequence.messages);
    this.hasDatabase = sequence.messages.some(({ to }) => this.roleOf(to) === "database");
  }

  /** Reads items into `into`, until one starts a new flow, which takes the rest. Returns where the next would go. */
  read(items: readonly Item[], into: Node[] | undefined): Node[] | undefined {
    let nodes = into;
    for (const item of items) {
      if (item.kind === "frame") nodes = this.frame(item, nodes);
      else if (item.kind === "note") this.notes.push(item);
      else {
        nodes = this.started(item, nodes) ?? nodes ?? this.start(this.place.name, item);
        this.attachNotes();
        this.cast.add(item.from).add(item.to);
        this.message(item, nodes);
      }
    }
    return nodes;
  }

  /** A note belongs to the flow of the message after it, or at the end to the last one. */
  attachNotes(): void {
    this.flows.at(-1)?.remarks.push(...this.notes);
    this.notes = [];
  }

  private start(name: string, { span }: Pick<Message, "span">, how: Pick<Flow, "queue" | "isBackground"> = {}): Node[] {
    const flow: Started = { name, span, nodes: [], remarks: [...this.place.remarks], standing: "certain", ...how };
    this.cast = new Set();
    this.isAnswered = false;
    this.flows.push(flow);
    return flow.nodes;
  }

  /** What comes from a service that the flow never reached is other work, and so is what follows the reply and a note. */
  private startedApart({ from, span }: Message): Node[] | undefined {
    const note = this.isAnswered ? this.notes[0] : undefined;
    const isApart = note !== undefined || (this.cast.size > 0 && !this.cast.has(from));
    const name = `${this.place.name}: ${(note?.text ?? from.label).slice(0, 40)}`;
    return isApart ? this.start(name, { span }, { isBackground: true }) : undefined;
  }

  private started(message: Message, nodes: Node[] | undefined): Node[] | undefined {
    const { from, to, text, dashed } = message;
    const role = this.roleOf(from);
    if (role === "service" && this.roleOf(to) !== "client") return this.startedApart(message);
    if (this.roleOf(to) !== "service") return undefined;
    // A cache that hands out work serves as a queue.
    const isBroker = role === "queue" || (role === "cache" && /^(?:consume|dequeue|deliver|b?[lr]?pop)/i.test(text));
    if (isBroker && !/^(?:ack|ok|success|published|queued|enqueued|confirm)/i.test(text)) {
      const queue = this.queues.delivering(from, text);
      return this.start(`${to.label} on ${queue ?? from.label}`, message, { queue, isBackground: true });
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
        const { isAnswered } = this;
        this.read(items, body);
        this.isAnswered &&= isAnswered;
        return { condition: label || undefined, span, body: word === "break" ? [...body, say("stop", span)] : body };
      });
      if (arms.some(({ body }) => body.length > 0)) nodes.push({ kind: "branch", arms });
      return nodes;
    }
    // A loop that stands after the reply, or around the whole diagram, is a job that runs again and again.
    if (word === "loop" && (this.isAnswered || !into)) {
      const job = this.start(`${this.place.name}: ${first.label.slice(0, 40)}`, first, { isBackground: true });
      return this.read(first.items, job);
    }
    if (word === "loop" || word === "par") into?.push(unreadLoop(`${word} ${first.label}`, first.span));
    else if (first.label) this.notes.push({ kind: "note", text: first.label, span: first.span });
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
    else if (source === "client" && STORES.includes(target)) this.request(message, nodes, target);
  }

  private fromService(message: Message, nodes: Node[], target: Role): void {
    const { from, to, text, span, dashed } = message;
    const meaning = clauseOf(spoken(text))?.meaning;
    if (target === "client") {
      const isNotice = WORDS.notification.test(text) && (meaning === "send" || meaning === "notify");
      nodes.push(say(isNotice ? text : `return ${text}`, span));
      this.isAnswered ||= !isNotice;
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
      hint: to.label.replace(/repository|repo\b|db\b/gi, " $& "),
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

export function sequenceFlows(sequence: Sequence, place: Pick<Flow, "name" | "remarks">): Flow[] {
  const cutter = new Cutter(sequence, place);
  cutter.read(sequence.items, undefined);
  cutter.attachNotes();
  return cutter.flows.filter(({ nodes }) => nodes.length > 0);
}
