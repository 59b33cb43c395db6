/** The MCP server. The SDK is large, so this file is bundled apart and imports no code of ours. */
import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

/** One call of the command line. */
export interface Job {
  readonly command?: string;
  readonly flags: readonly string[];
  /** Paths from the client, which the runner must keep inside the repository. */
  readonly files?: readonly string[];
  /** Operands that are no paths. */
  readonly words?: readonly string[];
  readonly input?: string;
  /** Its standard output is a report, which nothing may be added to. */
  readonly isReport?: boolean;
}

export type Runner = (job: Job, signal: AbortSignal) => Promise<{ readonly text: string; readonly isError: boolean }>;

const TRACE =
  "Trace each suspected finding in the code before you report it: who keeps the owner, where the key comes from, and whether anything removes or stores the entry.";

const INSTRUCTIONS = `logic-audit finds races, half-done work and dead ends in a backend design, and proves each with a timeline.
For a document in prose: call reading_brief, translate as it says, call submit_reading until it is pinned, and only then call audit.
Never change a reading to make a finding come or go. Bring the report's questions to the user, and record their answers with resolve.
For source code, call scan. ${TRACE} For its races and crashes, read its files as you would a document.`;

const FILE = z.string().min(1).describe("a path in the repository");
const FILES = z.array(FILE).min(1).describe("the document, and any other files that the same reading covers");
const READ_ONLY = { readOnlyHint: true, openWorldHint: false };
const WRITES = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

function isConfirmation(id: string): boolean {
  return /^\s*reading\s*(?:[:=]|$)/i.test(id);
}

function serverWith(version: string, run: Runner): McpServer {
  const server = new McpServer({ name: "logic-audit", version }, { instructions: INSTRUCTIONS });
  const call = async (job: Job, { mcpReq }: { mcpReq: { signal: AbortSignal } }): Promise<CallToolResult> => {
    const { text, isError } = await run(job, mcpReq.signal);
    return { content: [{ type: "text", text }], isError };
  };
  const report = async (job: Job, format: string, context: Parameters<typeof call>[1]): Promise<CallToolResult> => {
    const result = await call({ ...job, flags: [...job.flags, `--format=${format}`], isReport: true }, context);
    const [{ text = "" } = {}] = result.content as { text?: string }[];
    return format === "json" && !result.isError ? { ...result, structuredContent: JSON.parse(text) } : result;
  };
  server.registerTool(
    "reading_brief",
    {
      description:
        "The brief for translating a document into a reading, with the numbered lines that are still to be read.",
      inputSchema: z.object({ files: FILES }),
      annotations: READ_ONLY,
    },
    ({ files }, context) => call({ command: "read", flags: ["--prompt"], files }, context),
  );
  server.registerTool(
    "submit_reading",
    {
      description:
        "Checks the YAML that the brief asks for. If it is clean, writes and pins the reading; else lists what to mend.",
      inputSchema: z.object({ files: FILES, reading: z.string().describe("the YAML") }),
      annotations: WRITES,
    },
    ({ files, reading }, context) => call({ command: "read", flags: ["--reply=-"], files, input: reading }, context),
  );
  server.registerTool(
    "check_reading",
    {
      description:
        "Lists the stored reading's errors, stale parts, uncited sections and steps that no run reaches. Shows no findings.",
      inputSchema: z.object({ files: FILES }),
      annotations: READ_ONLY,
    },
    ({ files }, context) => call({ command: "read", flags: ["--check"], files }, context),
  );
  server.registerTool(
    "audit",
    {
      description:
        "Audits designs, each with its reading: findings with timelines and verified fixes, and the questions for the author.",
      inputSchema: z.object({
        files: z.array(FILE).min(1).describe("files or folders"),
        format: z.enum(["text", "markdown", "json"]).default("json"),
      }),
      annotations: READ_ONLY,
    },
    ({ files, format }, context) => report({ flags: [], files }, format, context),
  );
  server.registerTool(
    "scan",
    {
      description: `Maps the state in Go, Python, TypeScript and JavaScript, and finds what grows without bound or never reaches storage. ${TRACE}`,
      inputSchema: z.object({
        files: z.array(FILE).min(1).default(["."]).describe("folders or files; give the whole program where you can"),
        format: z.enum(["text", "markdown", "json"]).default("text").describe("json has the whole map, and is long"),
        baseline: z.string().optional().describe("a git commit, to tell new findings from known ones"),
      }),
      annotations: READ_ONLY,
    },
    ({ files, format, baseline }, context) =>
      report({ command: "scan", flags: baseline ? [`--baseline=${baseline}`] : [], files }, format, context),
  );
  server.registerTool(
    "resolve",
    {
      description:
        "Writes the user's decisions into the design and its reading, and shows the diff. Without any, lists what is open. Never decide for the user.",
      inputSchema: z.object({
        file: FILE,
        answers: z
          .record(z.string(), z.string())
          .default({})
          .describe("the letter that the user chose, by question id"),
        fixes: z.array(z.string()).default([]).describe("the ids of findings whose verified fix the user wants"),
        accept: z
          .record(z.string(), z.string())
          .default({})
          .describe("the user's reason to accept a risk, by finding id"),
        write: z.boolean().default(false).describe("false only shows the diff"),
      }),
      annotations: WRITES,
    },
    ({ file, answers, fixes, accept, write }, context) => {
      if (Object.keys(answers).some(isConfirmation)) {
        const text = "Only the author confirms a reading. Ask them to run `logic-audit resolve` in a terminal.";
        return { content: [{ type: "text", text }], isError: true };
      }
      const flags = [
        ...Object.entries(answers).map(([id, key]) => `--answer=${id}=${key}`),
        ...fixes.map((id) => `--fix=${id}`),
        ...Object.entries(accept).map(([id, reason]) => `--accept=${id}=${reason}`),
      ];
      return call({ command: "resolve", flags: write ? [...flags, "--yes"] : flags, files: [file] }, context);
    },
  );
  server.registerTool(
    "explain",
    {
      description: "What a rule is about, with a flawed and a mended example. Without a rule, lists them.",
      inputSchema: z.object({ rule: z.string().optional() }),
      annotations: READ_ONLY,
    },
    ({ rule }, context) => call({ command: "explain", flags: [], words: rule ? [rule] : [] }, context),
  );
  return server;
}

/** Serves until the client closes standard input. */
export function serve(version: string, run: Runner): void {
  serveStdio(() => serverWith(version, run));
}
