/** Picks who reads. Only the call and the user's own environment can name one; a repository's settings cannot. */
import { commandReader } from "../../integrations/models/command.js";
import { endpointOf } from "../../integrations/models/endpoint.js";
import type { Reader } from "../../translate/reader.js";
import { UsageError } from "../errors.js";

export interface ReaderFlags {
  readonly model?: string;
  readonly command?: string;
}

interface NamedReader {
  /** Where the text goes, for the user's eyes. */
  readonly name: string;
  readonly reader: Reader;
}

export async function readerFor(flags: ReaderFlags): Promise<NamedReader> {
  const { env } = process;
  const isNamed = flags.model !== undefined || flags.command !== undefined;
  const { model, command } = isNamed ? flags : { model: env.LOGIC_AUDIT_MODEL, command: env.LOGIC_AUDIT_COMMAND };
  if (model && command) {
    throw new UsageError(
      "LOGIC_AUDIT_MODEL and LOGIC_AUDIT_COMMAND are both set.",
      "Choose with --model or --command.",
    );
  }
  if (command) return { name: "the command", reader: commandReader(command) };
  if (!model) {
    throw new UsageError(
      "Nothing is sent anywhere until you name a reader.",
      "Give --model PROVIDER/NAME or --command CMD. For a coding agent, run: logic-audit init skill",
    );
  }
  const endpoint = endpointOf(model, env);
  if ("fault" in endpoint) throw new UsageError(endpoint.fault, endpoint.mend);
  const { modelReader } = await import("../../integrations/models/api.js");
  return { name: `${model} at ${new URL(endpoint.address).host}`, reader: modelReader(endpoint) };
}
