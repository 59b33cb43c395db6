import { createServer } from "node:http";
import { onTestFinished } from "vitest";

const event = (data) => `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`;

/** Each API's stream, and its words for how a reply ends. */
const STREAMS = {
  anthropic: (text, end, tokens) => [
    event({
      type: "message_start",
      message: { id: "m", model: "m", role: "assistant", usage: { input_tokens: tokens } },
    }),
    event({ type: "content_block_start", index: 0, content_block: { type: "text", text: "" } }),
    event({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } }),
    event({ type: "content_block_stop", index: 0 }) +
      event({
        type: "message_delta",
        delta: { stop_reason: { done: "end_turn", cut: "max_tokens", refused: "refusal" }[end] },
        usage: { output_tokens: 1 },
      }) +
      event({ type: "message_stop" }),
  ],
  openai: (text, end, tokens) => [
    event({ choices: [{ index: 0, delta: { role: "assistant", content: text } }] }),
    `${event({
      choices: [
        { index: 0, delta: {}, finish_reason: { done: "stop", cut: "length", refused: "content_filter" }[end] },
      ],
      usage: { prompt_tokens: tokens, completion_tokens: 1 },
    })}data: [DONE]\n\n`,
  ],
};

/** A provider on loopback. `answer` gives `{text, end}` for a reply, or `{status, message, headers}` for an error. */
export async function mockProvider(api, answer) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const texts = body.messages.map(({ content }) => (typeof content === "string" ? content : content[0].text));
    calls.push({ url: request.url, headers: request.headers, body, texts, at: performance.now() });
    const { status, message, headers, text, end = "done", tokens = 9000 } = answer(calls.length, texts);
    if (status) {
      response.writeHead(status, { "content-type": "application/json", ...headers });
      response.end(JSON.stringify({ type: "error", error: { type: "error", message } }));
      return;
    }
    const parts = STREAMS[api](text, end, tokens);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end((end === "dropped" ? parts.slice(0, -1) : parts).join(""));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close());
  const address = `http://127.0.0.1:${server.address().port}`;
  const env = {
    anthropic: { ANTHROPIC_BASE_URL: address, ANTHROPIC_API_KEY: "dummy-key" },
    openai: { OPENAI_BASE_URL: `${address}/v1`, OPENAI_API_KEY: "dummy-key" },
  };
  return { calls, address, env: env[api] };
}
