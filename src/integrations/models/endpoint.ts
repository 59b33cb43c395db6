/** Where a model's name leads. Keys and addresses come from each provider's usual variables, and from nowhere else. */

export interface Endpoint {
  readonly api: "anthropic" | "openai";
  readonly model: string;
  readonly address: string;
  readonly key?: string;
}

interface Provider {
  readonly api: Endpoint["api"];
  readonly keyVariable: string;
  readonly addressVariable: string;
  readonly address: string;
  /** The address as the provider's own client takes it, to the root of the API. */
  rootOf(address: string): string;
  readonly needsKey: boolean;
}

const OLLAMA_PORT = "11434";

function withVersion(address: string): string {
  return address.endsWith("/v1") ? address : `${address}/v1`;
}

/** Ollama's variable may be a host alone. */
function ollamaRoot(host: string): string {
  if (host.includes("://")) return withVersion(host);
  return withVersion(`http://${/:\d+$/.test(host) ? host : `${host}:${OLLAMA_PORT}`}`);
}

const PROVIDERS = new Map<string, Provider>([
  [
    "anthropic",
    {
      api: "anthropic",
      keyVariable: "ANTHROPIC_API_KEY",
      addressVariable: "ANTHROPIC_BASE_URL",
      address: "https://api.anthropic.com",
      rootOf: withVersion,
      needsKey: true,
    },
  ],
  [
    "openai",
    {
      api: "openai",
      keyVariable: "OPENAI_API_KEY",
      addressVariable: "OPENAI_BASE_URL",
      address: "https://api.openai.com/v1",
      rootOf: (address) => address,
      needsKey: true,
    },
  ],
  [
    "ollama",
    {
      api: "openai",
      keyVariable: "OLLAMA_API_KEY",
      addressVariable: "OLLAMA_HOST",
      address: "127.0.0.1",
      rootOf: ollamaRoot,
      needsKey: false,
    },
  ],
]);

/** `name` is `PROVIDER/NAME`. Gives what is wrong and its mend where that leads nowhere. */
export function endpointOf(name: string, env: NodeJS.ProcessEnv): Endpoint | { fault: string; mend: string } {
  const [, prefix = "", model] = /^([^/]+)\/(.+)$/.exec(name.trim()) ?? [];
  const provider = PROVIDERS.get(prefix.toLowerCase());
  if (!provider || !model) {
    const mend = `Write PROVIDER/NAME, with one of ${[...PROVIDERS.keys()].join(", ")}. For any other server with OpenAI's API, use openai/NAME and set OPENAI_BASE_URL.`;
    return { fault: `"${name}" names no provider and model.`, mend };
  }
  const [key, own] = [provider.keyVariable, provider.addressVariable].map((each) => env[each]?.trim() || undefined);
  if (provider.needsKey && !key && !own) return { fault: `${name} needs a key.`, mend: `Set ${provider.keyVariable}.` };
  const address = provider.rootOf((own ?? provider.address).replace(/\/+$/, ""));
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    const mend = `Start it with https:// or http://, and put the key in ${provider.keyVariable}.`;
    return { fault: `${provider.addressVariable} is not the address of an API.`, mend };
  }
  return { api: provider.api, model, address, key };
}
