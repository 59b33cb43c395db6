import { spawn } from "node:child_process";
import { LIMITS } from "../../read/limits.js";
import type { ChatMessage, Reader, ReaderReply } from "../../translate/reader.js";

/** A command has no memory, so each call gets the whole conversation. */
function transcriptOf(messages: readonly ChatMessage[]): string {
  const turns = messages.map(({ role, content }, index) => {
    if (index === 0) return content;
    return `# ${role === "assistant" ? "Your last reply" : "What is wrong with it"}\n\n${content}`;
  });
  return `${turns.join("\n\n")}\n`;
}

/** A shell command that takes the prompt on standard input and prints the reply. No text goes into the command itself. */
export function commandReader(command: string): Reader {
  return (messages, onText) =>
    new Promise<ReaderReply>((resolve) => {
      const fail = (detail: string): void =>
        resolve({ failure: "broken", detail, mend: "Run it by itself to see why." });
      const child = spawn(command, { shell: true, stdio: ["pipe", "pipe", "inherit"] });
      let text = "";
      child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
        text += chunk;
        onText(text.length);
        if (text.length <= LIMITS.fileBytes) return;
        fail("the command printed more than any reading holds");
        child.stdout.destroy();
        child.kill();
      });
      // A command need not read its input.
      child.stdin.on("error", () => {}).end(transcriptOf(messages));
      child.on("error", ({ message }) => fail(`the command could not start: ${message}`));
      child.on("close", (status, signal) =>
        status === 0 ? resolve({ text }) : fail(`the command ended with ${signal ?? `status ${status}`}`),
      );
    });
}
