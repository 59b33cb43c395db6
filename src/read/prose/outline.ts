import type { Span } from "../../model/source.js";
import type { Line } from "../notations/lines.js";

export type Role = "client" | "service" | "database" | "cache" | "queue" | "storage" | "external";

export interface Party {
  readonly name: string;
  readonly role: Role;
}

/** Something that is done, in words, code or SQL. */
export interface Say {
  readonly kind: "say";
  readonly text: string;
  readonly span: Span;
  /** Who a diagram's message goes to. */
  readonly to?: Party;
  /** A message from a service to itself, in a diagram that shows the database apart. */
  readonly inward?: boolean;
  /** The table that it may be about when it names none, such as the name of its database. */
  readonly hint?: string;
  /** Why it cannot be read, where its form shows that already. */
  readonly refusal?: string;
}

export interface Arm {
  /** Absent for "otherwise". */
  readonly condition?: string;
  readonly span: Span;
  readonly body: readonly Node[];
  /** It follows its step, as in "only if", and so may be a part of that step's statement. */
  readonly isProviso?: boolean;
}

interface Branch {
  readonly kind: "branch";
  readonly arms: readonly Arm[];
}

export type Node = Say | Branch;

/** What every loose notation is turned into before its words are read. */
export interface Flow {
  readonly name: string;
  readonly span: Span;
  readonly nodes: readonly Node[];
  /** Its titles and the sentences around it, which may say that it is atomic, locked or idempotent. */
  readonly remarks: readonly Line[];
  /** `certain` under an endpoint or in a sequence diagram; `named` under a heading such as "Checkout flow". */
  readonly standing: "certain" | "named" | "possible";
  /** The queue that starts it. */
  readonly queue?: string;
  /** It is a fence of SQL, which leaves nothing unsaid. */
  readonly isLiteral?: boolean;
  /** No request starts it. */
  readonly isBackground?: boolean;
}

export function say(text: string, span: Span): Say {
  return { kind: "say", text, span };
}

export function unreadLoop(text: string, span: Span): Say {
  return { ...say(text, span), refusal: "what is repeated or done side by side is followed only once, in order" };
}

const DENIAL = /\b(?:not|no|never|without|non|outside|separate|own)\b|n['’]t\b/i;

/** The first remark on a subject, and whether it denies it. */
export function remarkOn({ remarks }: Flow, subject: RegExp): (Line & { denies: boolean }) | undefined {
  for (const remark of remarks) {
    const match = subject.exec(remark.text);
    const before =
      match &&
      remark.text
        .slice(0, match.index + match[0].length)
        .split(/[,;:]/)
        .at(-1);
    if (before)
      return { text: remark.text, span: remark.span, denies: DENIAL.test(before.split(" ").slice(-7).join(" ")) };
  }
  return undefined;
}

export const isSaid = (flow: Flow, subject: RegExp): boolean => remarkOn(flow, subject)?.denies === false;

export function transactionOf(nodes: readonly Node[], span: Span): Node[] {
  return [say("begin transaction", span), ...nodes, say("commit", span)];
}

/** Adds an arm to the branch that the nodes end with. After a check, "otherwise" is about that check. */
export function addArm(nodes: Node[], arm: Arm): void {
  const last = nodes.at(-1);
  if (last?.kind === "branch" && last.arms.at(-1)?.condition !== undefined) {
    nodes[nodes.length - 1] = { kind: "branch", arms: [...last.arms, arm] };
  } else nodes.push({ kind: "branch", arms: [{ ...arm, condition: arm.condition ?? "not" }] });
}

export function textsOf(nodes: readonly Node[]): string[] {
  return nodes.flatMap((node) =>
    node.kind === "say" ? [node.text] : node.arms.flatMap((arm) => [arm.condition ?? "", ...textsOf(arm.body)]),
  );
}
