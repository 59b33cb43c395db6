// Talks to `COMMAND mcp` as an agent does, in a folder that holds flawed.yaml, a.go and prose.md. Fails unless its tools work.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const client = new Client({ name: "install-check", version: "1" });
await client.connect(new StdioClientTransport({ command: process.argv[2], args: ["mcp"] }));

async function expectFrom(name, input, pattern) {
  const { content, isError } = await client.callTool({ name, arguments: input });
  assert.ok(!isError, content[0].text);
  assert.match(content[0].text, pattern);
}

try {
  await expectFrom("audit", { files: ["flawed.yaml"] }, /set-null-conflict/);
  await expectFrom("scan", { files: ["a.go"] }, /inGo/);
  await expectFrom("reading_brief", { files: ["prose.md"] }, /A member rents a locker/);
} finally {
  await client.close();
}
