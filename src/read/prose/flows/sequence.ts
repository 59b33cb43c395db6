/** A sequence diagram to the outlines of its flows. */
import type { Line } from "../../notations/blocks.js";
import type {
  Participant,
  SequenceDiagram,
  SequenceFrame,
  SequenceItem,
  SequenceMessage,
  SequenceNote,
} from "../../notations/sequence-diagram.js";
import { clauseOfStep } from "../language/clause.js";
import { type Arm, type Flow, implied, type OutlineNode, REPEATED, say } from "../language/outline.js";
import { identifier, queueNamed, spaced } from "../language/phrases.js";
import { addSentences, SQL_START } from "../language/sentence.js";
import { type PartyRole, placeIn, WORDS } from "../language/vocabulary.js";
import { endpointIn, type Placement } from "./context.js";

const SHAPES: Readonly<Record<string, PartyRole>> = { actor: "client", database: "database", queue: "queue" };

/** Nothing for a service, which may be ours or another's. */
function roleSaidBy(name: string, shape: string): PartyRole | undefined {
  const words = `${spaced(name)} ${name}`;
  if (WORDS.background.test(words) || /\b(?:processor|listener|handler|publisher)\b/i.test(words)) return undefined;
  const stated = placeIn(words) ?? SHAPES[shape];
  if (stated || WORDS.server.test(words)) return stated;
  if (WORDS.payment.test(words) || WORDS.notification.test(words) || WORDS.external.test(words)) return "external";
  return WORDS.client.test(words) ? "client" : undefined;
}

/** An abbreviation may mean anything: `PG as Payment Gateway` is no database. */
function roleByName({ id, label, shape }: Participant): PartyRole | undefined {
  return roleSaidBy(label, shape) ?? roleSaidBy(id, shape);
}

/** What each participant is: by its shape or name, else by what it is sent. A service that only answers is outside. */
function rolesOf(messages: readonly SequenceMessage[]): (participant: Participant) => PartyRole {
  const roles = new Map<Participant, PartyRole>();
  const [called, active] = [new Set<Participant>(), new Set<Participant>()];
  const callers = new Set<string>();
  for (const { from, to, text, dashed } of messages) {
    if (from === to || (!dashed && !callers.has(`${to.id}>${from.id}`))) active.add(from);
    if (from === to || dashed) continue;
    callers.add(`${from.id}>${to.id}`);
    called.add(to);
    if (SQL_START.test(text) && !roleByName(to)) roles.set(to, "database");
    if (endpointIn(text) && !called.has(from) && !roleByName(from)) roles.set(from, "client");
    if ((roles.get(from) ?? roleByName(from)) === "client") active.add(to);
    // An "App" or a repository that talks to a store is a part of the server.
    const store = roles.get(to) ?? roleByName(to);
    const isAsked =
      store === "queue" || ((store === "database" || store === "cache") && !callers.has(`${to.id}>${from.id}`));
    if (isAsked && roleByName(from) !== "queue") roles.set(from, "service");
  }
  return (each) => roles.get(each) ?? roleByName(each) ?? (active.has(each) ? "service" : "external");
}

interface Started extends Flow {
  readonly nodes: OutlineNode[];
  readonly remarks: Line[];
}

/** Cuts a diagram into flows: each request from outside, and each delivery from a queue, starts one. */
class Cutter {
  readonly flows: Started[] = [];
  private readonly roleOf: (participant: Participant) => PartyRole;
  /** The first broker that each name of a queue was seen on. */
  private readonly brokers = new Map<string, Participant>();
  private lastQueue: string | undefined;
  /** The services that the current flow has reached. */
  private cast = new Set<Participant>();
  /** The client of the current flow has had its reply. */
  private isAnswered = false;
  /** The notes since the last message. */
  private notes: SequenceNote[] = [];

  constructor(
    sequence: SequenceDiagram,
    private readonly place: Omit<Placement, "standing">,
  ) {
    this.roleOf = rolesOf(sequence.messages);
  }

  /** Reads items into `into`, until one starts a new flow, which takes the rest. Returns where the next would go. */
  read(items: readonly SequenceItem[], into: OutlineNode[] | undefined): OutlineNode[] | undefined {
    let nodes = into;
    for (const item of items) {
      if (item.kind === "frame") nodes = this.frame(item, nodes);
      else if (item.kind === "note") this.notes.push(item);
      else {
        nodes = this.started(item, nodes) ?? nodes ?? this.start(item);
        this.attachNotes();
        this.cast.add(item.from).add(item.to);
        if (this.roleOf(item.from) === "service") this.fromService(item, nodes);
        else this.fromOthers(item, nodes);
      }
    }
    return nodes;
  }

  /** A note belongs to the flow of the message after it, or at the end to the last one. */
  attachNotes(): void {
    this.flows.at(-1)?.remarks.push(...this.notes);
    this.notes = [];
  }

  /** With no name of its own, it is the flow that the diagram stands for. */
  private start({ span }: Pick<SequenceMessage, "span">, own?: Partial<Started>): OutlineNode[] {
    const { name, endpoint, remarks } = this.place;
    const how = own ?? { endpoint };
    const flow: Started = { name, span, nodes: [], remarks: [...remarks], standing: "certain", ...how };
    this.cast = new Set();
    this.isAnswered = false;
    this.flows.push(flow);
    return flow.nodes;
  }

  /** What comes from a service that the flow never reached is other work, and so is what follows the reply and a note. */
  private startedApart({ from, span }: SequenceMessage): OutlineNode[] | undefined {
    const note = this.isAnswered ? this.notes[0] : undefined;
    const isApart = note !== undefined || (this.cast.size > 0 && !this.cast.has(from));
    const name = `${this.place.name}: ${(note?.text ?? from.label).slice(0, 40)}`;
    return isApart ? this.start({ span }, { name, isBackground: true }) : undefined;
  }

  private started(message: SequenceMessage, nodes: OutlineNode[] | undefined): OutlineNode[] | undefined {
    const { from, to, text, dashed } = message;
    const role = this.roleOf(from);
    if (role === "service" && this.roleOf(to) !== "client") return this.startedApart(message);
    if (this.roleOf(to) !== "service") return undefined;
    if (role === "queue" && !/^(?:ack|ok|success|published|queued|enqueued|confirm)/i.test(text)) {
      const queue = this.queueIn(text, from) ?? this.lastQueue;
      return this.start(message, { name: `${to.label} on ${queue ?? from.label}`, queue, isBackground: true });
    }
    const isCallback = role === "external" && /webhook|callback|POST /i.test(text);
    if (!isCallback && (role !== "client" || dashed)) return undefined;
    const isFirst = nodes === undefined || this.flows.every((flow) => flow.nodes.length === 0);
    const endpoint = endpointIn(text);
    const name = endpoint ?? `${this.place.name}: ${text.slice(0, 40)}`;
    return this.start(message, isFirst && !endpoint ? undefined : { name, endpoint });
  }

  private frame({ word, sections }: SequenceFrame, into: OutlineNode[] | undefined): OutlineNode[] | undefined {
    const [first] = sections;
    if (!first) return into;
    if (word === "alt" || word === "opt" || word === "break") {
      const nodes = into ?? this.start(first);
      const arms = sections.map(({ label, span, items }): Arm => {
        const body: OutlineNode[] = [];
        const { isAnswered } = this;
        this.read(items, body);
        this.isAnswered &&= isAnswered;
        if (word === "break") body.push(implied("stop", "break", span));
        return { condition: label || undefined, span, body };
      });
      if (arms.some(({ body }) => body.length > 0)) nodes.push({ kind: "branch", arms });
      return nodes;
    }
    // A loop that stands after the reply, or around the whole diagram, is a job that runs again and again.
    if (word === "loop" && (this.isAnswered || !into)) {
      const job = this.start(first, { name: `${this.place.name}: ${first.label.slice(0, 40)}`, isBackground: true });
      return this.read(first.items, job);
    }
    if (word === "loop" || word === "par") into?.push(say(`${word} ${first.label}`, first.span, REPEATED));
    else if (first.label) this.notes.push({ kind: "note", text: first.label, span: first.span });
    const isTransaction = word !== "loop" && /transaction|atomic|\btx\b/i.test(first.label);
    if (isTransaction) into?.push(implied("begin", "transaction", first.span));
    const nodes = sections.reduce((at, { items }) => this.read(items, at), into);
    if (isTransaction) into?.push(implied("commit", "transaction", first.span));
    return nodes;
  }

  /** One name on two brokers is two queues. */
  private queueIn(text: string, broker: Participant): string | undefined {
    const name = text.includes(" or ") ? undefined : queueNamed(text.replace(/\(.*/, ""));
    if (name && !this.brokers.has(name)) this.brokers.set(name, broker);
    return name && this.brokers.get(name) !== broker ? `${identifier(broker.id, "other")}.${name}` : name;
  }

  /** What the others send is a request or an answer, unless it is itself a change. */
  private fromOthers({ from, to, text, span }: SequenceMessage, nodes: OutlineNode[]): void {
    const [source, role] = [this.roleOf(from), this.roleOf(to)];
    const isChange =
      SQL_START.test(text) || /^(?:commit|rollback)\b/i.test(text) || (source === "queue" && /=/.test(text));
    if (isChange && role !== "client") nodes.push(say(text, span));
    else if (source === "client" && role === "service") nodes.push(implied("local", text, span));
    else if (source === "client" && role === "storage") nodes.push(say(text, span, "the client does this by itself"));
  }

  private fromService({ from, to, text, span, dashed }: SequenceMessage, nodes: OutlineNode[]): void {
    const role = this.roleOf(to);
    const meaning = clauseOfStep(text)?.meaning;
    const origin = { ...say(text, span), to: { name: to.label, role } };
    if (role === "client") {
      const isNotice = WORDS.notification.test(text) && (meaning === "send" || meaning === "notify");
      nodes.push(isNotice ? say(text, span) : implied("answer", text, span));
      this.isAnswered ||= !isNotice;
    } else if (role === "queue") {
      this.lastQueue = this.queueIn(text, to);
      nodes.push(this.lastQueue ? { ...origin, text: text.replace(queueNamed(text) ?? "", this.lastQueue) } : origin);
    } else if (role !== "service" || from === to) {
      if (text && !(dashed && role === "external" && !meaning)) addSentences(nodes, origin);
    } else if (!dashed) nodes.push(SQL_START.test(text) ? say(text, span) : implied("local", text, span));
    else if (meaning === "refuse" || /exception\b/i.test(text)) nodes.push(implied("refuse", text, span));
  }
}

export function sequenceFlows(sequence: SequenceDiagram, place: Omit<Placement, "standing">): Flow[] {
  const cutter = new Cutter(sequence, place);
  cutter.read(sequence.items, undefined);
  cutter.attachNotes();
  return cutter.flows.filter(({ nodes }) => nodes.length > 0);
}
