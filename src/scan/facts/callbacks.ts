import type { Call, Func, Node } from "../code.js";
import { contains, lastName, spelled, textOf } from "../nodes.js";
import { Vocabulary } from "../words.js";
import type { Edge } from "./program.js";

const TIMERS =
  /^(setInterval|setTimeout|AfterFunc|call_later|call_at|Timer|add_job|AddFunc|scheduleJob|schedule|every|cron|CronJob)$/;
const LISTENS = new Vocabulary(
  "on subscribe listener handle handler route use consume listen watch register hook callback finalization",
);
const AT_ONCE =
  /^(then|catch|finally|Promise|replace|replaceAll|sub|span|trace|transaction|Do|describe)$|^(with|run|start)/i;
const REQUEST_TYPES =
  /^(http\.(ResponseWriter|Request)|(gin|echo|fiber)\.(Context|Ctx)|fasthttp\.RequestCtx|(\w+\.)?(Request|IncomingMessage|FastifyRequest|NextRequest|HttpRequest|WebSocket))$/;
const ROUTES = /^(get|post|put|patch|delete|route|api_route|api_view|websocket|middleware|query|mutation|action)$/i;
const WAITS = new Vocabulary("sleep wait delay timeout accept recv receive poll consume message get");
const SCHEDULES = /^(cron|interval|scheduled_job|repeat_every|periodic_task|loop)$/i;

/** `process.on("SIGTERM", ...)`, `atexit.register` and `app.on_event("shutdown")`, as calls or as decorators. */
export function isForExit(node: Node): boolean {
  const [callee, first] = node.kind === "call" ? [node.callee, node.args[0]] : [node];
  return (
    /^(atexit\.register|signal\.signal)$/.test(spelled(callee)) ||
    /^(SIG(TERM|INT)|beforeExit|shutdown)$/.test(textOf(first) ?? "") ||
    (textOf(first) === "exit" && /^process\./.test(spelled(callee)))
  );
}

/** When a function that is given to this call runs. `call` is at once. */
export function timingOf(call: Call): Edge["how"] {
  const name = lastName(call);
  if (TIMERS.test(name)) return "timer";
  if (isForExit(call)) return "exit";
  if (AT_ONCE.test(name)) return "call";
  return LISTENS.isIn(name) || name === "once" || textOf(call.args[0]) !== undefined ? "event" : "call";
}

/** Whether it answers a request, going by its parameters and decorators. */
export function isHandler({ parameters, decorators, isConstructor }: Func): boolean {
  if (isConstructor) return false;
  if (decorators.some((each) => ROUTES.test(lastName(each)))) return true;
  if (parameters.some(({ type }) => type && REQUEST_TYPES.test(type.from ? `${type.from}.${type.name}` : type.name)))
    return true;
  return /^_?req(uest)?$/.test(parameters[0]?.name ?? "") && /^_?(res(ponse)?|reply)$/.test(parameters[1]?.name ?? "");
}

export function isScheduled({ decorators }: Func): boolean {
  return decorators.some((each) => SCHEDULES.test(lastName(each)));
}

/** A decorator hands its function to a framework, unless it is one of the language's own. */
export function isHandedOver({ decorators }: Func): boolean {
  return decorators.some(
    (each) =>
      !/^(staticmethod|classmethod|override|abstractmethod|(functools\.)?(wraps|cache|lru_cache))\b/.test(
        spelled(each),
      ),
  );
}

/** A loop with no end that never waits is a search or a parser, not a service. */
export function waits(statement: Node): boolean {
  return contains(statement, (node) =>
    node.kind === "call" ? WAITS.isIn(lastName(node)) : node.kind === "operation" && node.operator === "receive",
  );
}
