/** The outline of steps and branches that every loose notation is turned into. */
import type { Span } from "../../../model/source.js";
import type { Line } from "../../notations/blocks.js";
import type { Meaning, PartyRole } from "./vocabulary.js";

/** Something that is done, in words, code or SQL. */
export interface Say {
  readonly kind: "say";
  readonly text: string;
  readonly span: Span;
  /** Who a diagram's message goes to. */
  readonly to?: { readonly name: string; readonly role: PartyRole };
  /** What it does, where its place says that and its words need not. */
  readonly does?: Meaning;
  /** What follows its "only if", and is a part of its statement. */
  readonly proviso?: string;
  /** It stands under a title such as "Lua script:". */
  readonly isInScript?: boolean;
  /** Why it cannot be read, where its form shows that already. */
  readonly refusal?: string;
}

export interface Arm {
  /** Absent for "otherwise". */
  readonly condition?: string;
  readonly span: Span;
  readonly body: readonly OutlineNode[];
  /** It follows its step, as in "only if", and so may be a part of that step's statement. */
  readonly isProviso?: boolean;
}

export type OutlineNode = Say | { readonly kind: "branch"; readonly arms: readonly Arm[] };

/** What every loose notation is turned into before its words are read. */
export interface Flow {
  readonly name: string;
  readonly span: Span;
  readonly nodes: readonly OutlineNode[];
  /** Its titles and the sentences around it, which may say that it is atomic, locked or idempotent. */
  readonly remarks: readonly Line[];
  /** `certain` under an endpoint or in a sequence diagram; `named` under a heading such as "Checkout flow". */
  readonly standing: "certain" | "named" | "possible";
  /** The request that starts it, such as `POST /orders`. */
  readonly endpoint?: string;
  /** The queue that starts it. */
  readonly queue?: string;
  /** It is a fence of SQL, which leaves nothing unsaid. */
  readonly isLiteral?: boolean;
  /** No request starts it. */
  readonly isBackground?: boolean;
}

export const REPEATED = "what is repeated or done side by side is followed only once, in order";

export function say(text: string, span: Span, refusal?: string): Say {
  return { kind: "say", text, span, refusal };
}

export const implied = (does: Meaning, text: string, span: Span): Say => ({ kind: "say", text, span, does });

const DENIAL = /\b(?:not|no|never|without|non|outside|separate|own)\b|n['’]t\b/i;

/** The first remark on a subject, and whether it denies it. */
export function remarkOn({ remarks }: Flow, subject: RegExp): (Line & { denies: boolean }) | undefined {
  for (const { text, span } of remarks) {
    const match = subject.exec(text);
    if (!match) continue;
    const clause = text.slice(0, match.index + match[0].length).replace(/^.*[,;:]/s, "");
    return { text, span, denies: DENIAL.test(clause.split(" ").slice(-7).join(" ")) };
  }
  return undefined;
}

export const isSaid = (flow: Flow, subject: RegExp): boolean => remarkOn(flow, subject)?.denies === false;

export function transactionOf(nodes: readonly OutlineNode[], span: Span): OutlineNode[] {
  return [implied("begin", "transaction", span), ...nodes, implied("commit", "transaction", span)];
}

/** Adds an arm to the branch that the nodes end with. After a check, "otherwise" is about that check. */
export function addArm(nodes: OutlineNode[], arm: Arm): void {
  const last = nodes.at(-1);
  if (last?.kind === "branch" && last.arms.at(-1)?.condition !== undefined) {
    nodes[nodes.length - 1] = { kind: "branch", arms: [...last.arms, arm] };
  } else nodes.push({ kind: "branch", arms: [{ ...arm, condition: arm.condition ?? "not" }] });
}

export function textsOf(nodes: readonly OutlineNode[]): string[] {
  return nodes.flatMap((node) =>
    node.kind === "say" ? [node.text] : node.arms.flatMap((arm) => [arm.condition ?? "", ...textsOf(arm.body)]),
  );
}
