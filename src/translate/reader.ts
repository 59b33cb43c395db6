/** Whoever translates: a model behind an API, or a command. It gets text and gives text, and nothing else. */

export interface ChatMessage {
  readonly role: "user" | "assistant";
  readonly content: string;
}

export interface ReaderFailure {
  /** `too-long`: the prompt or the reply did not fit, so a smaller part of the document may. */
  readonly failure: "too-long" | "refused" | "broken";
  readonly detail: string;
  readonly mend?: string;
}

export type ReaderReply = { readonly text: string } | ReaderFailure;

/** `onText` hears how many characters of the reply have come. */
export type Reader = (messages: readonly ChatMessage[], onText: (length: number) => void) => Promise<ReaderReply>;
