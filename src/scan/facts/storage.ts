import type { CallNode, CodeNode } from "../code.js";
import { isMemberOf, lastName, namesAlong, spelled, textOf } from "../nodes.js";
import { Vocabulary } from "../words.js";
import type { Store, Type, Unit } from "./program.js";

type Kind = Pick<Store, "place" | "writes" | "name">;

const FILE_WRITE =
  /^(WriteFile|OpenFile|(write|append|output)(File|Json|JSON)(Sync)?|createWriteStream|write_(text|bytes)|dump)$/;
const FILE_READ = /^(ReadFile|read(File|Json|JSON)(Sync)?|createReadStream|read_(text|bytes))$/;
const DATABASES = new Vocabulary(
  "db database tx txn trx cursor cur stmt repo repository dao collection prisma knex sql sqlx gorm pg sqlite mongo objects querier queries bucket supabase clickhouse firestore dynamo dynamodb bigquery influx",
);
const REDIS = new Vocabulary("redis rdb valkey ioredis");
const HTTP_CLIENTS = /^(axios|requests|httpx|got|ky|http)$/;
const WRITES = new Vocabulary(
  "exec execute executemany run insert update upsert save create put add delete remove set write commit merge bulk increment incr persist record",
);
const READS = new Vocabulary(
  "query select find get first fetch fetchone fetchall all scan scalar load list count read filter",
);
const REDIS_READS = /^([hmsz]?(get|scan|exists|members|range|card|len|score|keys|ttl|ismember)|lrange|llen)/i;
const REDIS_OTHERS =
  /^(on|once|connect|close|quit|disconnect|ping|pipeline|multi|duplicate|result|err|val|new|create|from_url|parse|redis)/i;
const SESSIONS = /^(Session(Local)?|(async|get|db)_session\w*|session_(factory|maker|scope))$/;
/** How many names of a chain of calls say what it is on. */
const NEAREST = 4;
const SAVES = new Vocabulary("save persist insert upsert");
const IN_BULK = new Vocabulary("batch bulk");
const LOADS = new Vocabulary("load restore hydrate");
const STORES = new Vocabulary("store storage backend kv");
const SENDS = new Vocabulary("send post publish upload export submit report push produce ship");
const SENDERS = new Vocabulary("client api producer exporter transport sink billing");

/** A constant's text, or the expression as it is written. */
function nameOf(node: CodeNode | undefined, unit: Unit): string | undefined {
  const constant = node && unit.symbols.get(node);
  const [only, second] = constant?.kind === "variable" ? (constant.values ?? []) : [];
  const text = textOf(node) ?? (second ? undefined : textOf(only?.node));
  const last = node?.kind === "call" ? textOf(node.args.at(-1)) : undefined;
  return (text ?? last ?? spelled(node)).replaceAll("{}", "*").slice(0, 80) || undefined;
}

function fileKind({ callee, args, named }: CallNode, unit: Unit): Kind | undefined {
  const name = lastName(callee);
  const onPath = callee.kind === "member" && /^(write|read)_/.test(name);
  const path = (): string | undefined => nameOf(onPath ? callee.of : args[0], unit);
  if (name === "dump") return { place: "file", writes: true };
  if (FILE_WRITE.test(name)) return { place: "file", writes: true, name: path() };
  if (FILE_READ.test(name)) return { place: "file", writes: false, name: path() };
  const isOs = callee.kind === "member" && lastName(callee.of) === "os";
  if (isOs && (name === "Create" || name === "Open")) return { place: "file", writes: name === "Create", name: path() };
  if (name !== "open" || callee.kind !== "name" || unit.language.blockScoped) return undefined;
  const mode = textOf(args[1] ?? named.find((entry) => entry.name === "mode")?.value) ?? "r";
  return { place: "file", writes: /[wax+]/.test(mode), name: path() };
}

function serviceKind({ callee, args }: CallNode, unit: Unit): Kind | undefined {
  const name = lastName(callee);
  const isHttp =
    callee.kind === "name"
      ? name === "fetch"
      : isMemberOf(callee, HTTP_CLIENTS, /^(fetch|get|post|put|patch|delete|NewRequest\w*)$/i);
  if (!isHttp) return undefined;
  const texts = args.map((arg) => nameOf(arg, unit) ?? "");
  const options = args.flatMap((arg) => (arg.kind === "make" ? arg.entries.map(({ value }) => textOf(value)) : []));
  const writes = [name, ...texts, ...options].some((text) =>
    /^(http\.Method)?(post|put|patch|delete)$/i.test(text ?? ""),
  );
  return { place: "service", writes, name: texts.map((text) => /^https?:\/\/([\w.-]+)/.exec(text)?.[1]).find(Boolean) };
}

function databaseKind(call: CallNode, name: string): Kind | undefined {
  const verb = /^\s*(select|insert|update|delete|replace)\b/i.exec(call.args.map(textOf).find(Boolean) ?? "")?.[1];
  if (verb) return { place: "database", writes: verb.toLowerCase() !== "select" };
  if (WRITES.starts(name)) return { place: "database", writes: !/^select/.test(lastName(call.args[0])) };
  return READS.starts(name) ? { place: "database", writes: false } : undefined;
}

/** The call that gave a local its value, as in `with open(path) as out`. */
function openingOf(node: CodeNode, unit: Unit): CallNode | undefined {
  const variable = unit.symbols.get(node);
  const first = variable?.kind === "variable" && variable.role === "local" ? variable.values?.[0]?.node : undefined;
  return first?.kind === "call" ? first : undefined;
}

function openFileKind({ callee }: CallNode, unit: Unit): Kind | undefined {
  const opening = callee.kind === "member" && /^write/i.test(callee.name) ? openingOf(callee.of, unit) : undefined;
  const kind = opening && fileKind(opening, unit);
  return kind?.writes ? kind : undefined;
}

/** What a call that leaves the code does to storage, going by its name and by its receiver's name and type. */
export function storageOf(call: CallNode, receiver: Type | undefined, unit: Unit): Kind | undefined {
  if (receiver?.shape && receiver.shape !== "record") return undefined;
  const name = lastName(call);
  const known = fileKind(call, unit) ?? serviceKind(call, unit) ?? openFileKind(call, unit);
  if (known) return known;
  const on = call.callee.kind === "member" ? [...namesAlong(call.callee.of).slice(-NEAREST), receiver?.name ?? ""] : [];
  const isOn = (words: Vocabulary): boolean => on.some((each) => words.isIn(each));
  const opening = call.callee.kind === "member" ? openingOf(call.callee.of, unit) : undefined;
  if (isOn(REDIS) && !REDIS_OTHERS.test(name)) {
    const key = call.args.find((arg) => !/^(ctx|context|Background|Context)$/.test(lastName(arg)));
    return { place: "redis", writes: !REDIS_READS.test(name), name: nameOf(key, unit) };
  }
  const isSession =
    (on.some((each) => /(^|\.)(session|conn|connection|pool)$/i.test(each)) || SESSIONS.test(lastName(opening))) &&
    /^(exec|query|commit|merge|add|fetch)/i.test(name);
  if (isOn(DATABASES) || isSession) return databaseKind(call, name);
  if (SAVES.starts(name) && (name !== "insert" || !unit.language.effects.has(name)))
    return { place: "storage", writes: true };
  if (IN_BULK.starts(name) && WRITES.isIn(name.replace(/^bulk/i, ""))) return { place: "storage", writes: true };
  if (LOADS.starts(name) && !unit.language.effects.has(name)) return { place: "storage", writes: false };
  if (isOn(STORES) && !unit.language.effects.has(name)) {
    const kind = databaseKind(call, name);
    return kind && { ...kind, place: "storage" };
  }
  return SENDS.starts(name) && isOn(SENDERS) ? { place: "service", writes: true } : undefined;
}
