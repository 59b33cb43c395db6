/** Asks a model through its provider's API. The client is large, so this file is bundled apart and imports no code of ours. */
import { setTimeout as pause } from "node:timers/promises";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, type FinishReason, type LanguageModel, RetryError, streamText } from "ai";
import type { ChatMessage, Reader, ReaderFailure, ReaderReply } from "../../translate/reader.js";
import type { Endpoint } from "./endpoint.js";

/** The client retries a refused call itself, and waits as long as `retry-after` says. */
const MOST_RETRIES = 4;
/** A stream that breaks after it has begun is not retried by the client. */
const MOST_STREAMS = 3;
const PAUSE_MS = 1000;
/** Anthropic's API needs a limit, and the client's own is too low for a model that it does not know. */
const ANTHROPIC_OUTPUT_TOKENS = 32_000;
/** No text packs more characters than this into a token, and no model's window is smaller than that. */
const MOST_CHARACTERS_TO_A_TOKEN = 8;
const SMALLEST_WINDOW = 1000;
const TOO_LONG = /context[_ ](?:length|window|size|limit)|too (?:long|large)|maximum context|too many tokens/i;

/** A redirect would take the key to another host. OpenAI sends a spent quota as 429, though no wait mends it. */
const guardedFetch: typeof fetch = async (input, init) => {
  const response = await fetch(input, { ...init, redirect: "manual" });
  if (response.status !== 429) return response;
  const body = await response.text();
  return new Response(body, { status: body.includes("insufficient_quota") ? 402 : 429, headers: response.headers });
};

function modelAt({ api, model, address, key }: Endpoint): LanguageModel {
  const settings = { baseURL: address, fetch: guardedFetch };
  if (api === "anthropic") return createAnthropic({ ...settings, apiKey: key ?? "" })(model);
  return createOpenAICompatible({ ...settings, name: "openai", apiKey: key, includeUsage: true })(model);
}

function mendFor(status: number | undefined): string {
  if (status === undefined) return "Check the address, and that the server runs.";
  if (status === 401 || status === 403) return "Check the key.";
  if (status === 402) return "Check the account's credit.";
  if (status === 429 || status >= 500) return "Try again later.";
  return "Check the model's name and the address.";
}

function messageOf(error: unknown): string {
  return String((error as { message?: unknown } | undefined)?.message ?? error);
}

/** Undefined for a stream that broke on its way, which is worth another try. */
function failureOf(thrown: unknown): ReaderFailure | undefined {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const detail = messageOf(error);
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;
  if (status === 413 || (status !== 429 && TOO_LONG.test(detail))) return { failure: "too-long", detail };
  if (!APICallError.isInstance(error) || status === 200) return undefined;
  return {
    failure: "broken",
    detail: status ? `the API answered ${status}: ${detail}` : detail,
    mend: mendFor(status),
  };
}

function replyOf(text: string, reason: FinishReason, sent: number, tokensRead = 0): ReaderReply | undefined {
  if (reason === "length") return { failure: "too-long", detail: "the reply was cut off at the model's limit" };
  if (reason === "content-filter") return { failure: "refused", detail: "the model refused to reply" };
  // Ollama drops what does not fit its window, and says nothing.
  if (tokensRead >= SMALLEST_WINDOW && tokensRead * MOST_CHARACTERS_TO_A_TOKEN < sent) {
    const mend = "Give the model a larger context; for Ollama, set OLLAMA_CONTEXT_LENGTH=32768 on the server.";
    return { failure: "too-long", detail: `the model read only ${tokensRead} tokens of the prompt`, mend };
  }
  return reason === "stop" ? { text } : undefined;
}

async function stream(
  endpoint: Endpoint,
  messages: readonly ChatMessage[],
  onText: (length: number) => void,
): Promise<ReaderReply | string> {
  const { fullStream } = streamText({
    model: modelAt(endpoint),
    messages: [...messages],
    maxRetries: MOST_RETRIES,
    maxOutputTokens: endpoint.api === "anthropic" ? ANTHROPIC_OUTPUT_TOKENS : undefined,
    onError: () => {},
  });
  const sent = messages.reduce((sum, { content }) => sum + content.replace(/(.)\1+/gs, "$1").length, 0);
  const unfinished = "the reply ended before it was complete";
  let text = "";
  try {
    for await (const part of fullStream) {
      if (part.type === "error") throw part.error;
      if (part.type === "finish")
        return replyOf(text, part.finishReason, sent, part.totalUsage.inputTokens) ?? unfinished;
      if (part.type === "text-delta") text += part.text;
      onText(text.length);
    }
    return unfinished;
  } catch (error) {
    return failureOf(error) ?? messageOf(error);
  }
}

export function modelReader(endpoint: Endpoint): Reader {
  Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });
  const withoutKey = (text: string): string => (endpoint.key ? text.replaceAll(endpoint.key, "***") : text);
  return async (messages, onText) => {
    for (let tries = 1; ; tries++) {
      const reply = await stream(endpoint, messages, onText);
      if (typeof reply !== "string") return "failure" in reply ? { ...reply, detail: withoutKey(reply.detail) } : reply;
      if (tries === MOST_STREAMS) return { failure: "broken", detail: withoutKey(reply), mend: "Try again later." };
      await pause(PAUSE_MS * tries);
    }
  };
}
