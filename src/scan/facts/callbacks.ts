import type { CallNode, CodeNode, FunctionNode, ParameterNode } from "../code.js";
import { contains, isMemberOf, lastName, textOf } from "../nodes.js";
import { Vocabulary } from "../words.js";
import type { Edge } from "./program.js";

const TIMERS =
  /^(setInterval|setTimeout|AfterFunc|call_later|call_at|Timer|add_job|AddFunc|scheduleJob|schedule|every|cron|CronJob)$/;
const REPEATS = new Vocabulary("every periodic periodically interval repeat tick ticker until forever");
const LISTENS = new Vocabulary(
  "on subscribe listener handle handler route use consume listen watch register hook callback finalization",
);
const KEEPS = new Vocabulary("push append add set on");
const AT_ONCE =
  /^(then|catch|finally|Promise|replace|replaceAll|sub|span|trace|transaction|Do|describe)$|^(with|run|start)/i;
const REQUEST_TYPES =
  /^(http\.(ResponseWriter|Request)|(gin|echo|fiber)\.(Context|Ctx)|fasthttp\.RequestCtx|(\w+\.)?(Request|IncomingMessage|FastifyRequest|NextRequest|HttpRequest|WebSocket))$/;
const ROUTES = /^(get|post|put|patch|delete|route|api_route|api_view|websocket|middleware|query|mutation|action)$/i;
const WAITS = new Vocabulary("sleep wait delay timeout accept recv receive poll consume message get");
const INJECTED = new Vocabulary("db database service repo repository store");
const SCHEDULES = /^(cron|interval|scheduled_job|repeat_every|periodic_task|loop)$/i;

/** `process.on("SIGTERM", ...)`, `atexit.register` and `app.on_event("shutdown")`, as calls or as decorators. */
export function isForExit(node: CodeNode): boolean {
  const [callee, first] = node.kind === "call" ? [node.callee, node.args[0]] : [node];
  return (
    isMemberOf(callee, /^(atexit|signal)$/, /^(register|signal)$/) ||
    /^(SIG(TERM|INT)|beforeExit|shutdown)$/.test(textOf(first) ?? "") ||
    (textOf(first) === "exit" && isMemberOf(callee, /^process$/))
  );
}

/** When a function that is given to this call runs. `call` is at once. */
export function timingOf(call: CallNode, callee?: FunctionNode): Edge["how"] {
  const name = lastName(call);
  if (TIMERS.test(name) || (REPEATS.isIn(name) && call.args.length > 1)) return "timer";
  if (isForExit(call)) return "shutdown";
  if (AT_ONCE.test(name)) return "call";
  if (LISTENS.isIn(name) || name === "once") return "event";
  const at = call.args.findIndex(({ kind }) => kind === "function");
  const parameter = callee?.body.length ? callee.parameters[at]?.name : undefined;
  if (!callee || parameter === undefined) return textOf(call.args[0]) === undefined ? "call" : "event";
  // A function that neither calls it nor passes it on keeps it for later.
  const isIt = (node: CodeNode): boolean => node.kind === "name" && node.name === parameter;
  const uses = (node: CodeNode): boolean =>
    node.kind === "call" && (isIt(node.callee) || (node.args.some(isIt) && !KEEPS.starts(lastName(node))));
  return callee.body.some((statement) => contains(statement, uses)) ? "call" : "value";
}

function isRouted({ decorators }: FunctionNode): boolean {
  return decorators.some((each) => each.kind !== "name" && ROUTES.test(lastName(each)));
}

function isRequest({ name, type }: ParameterNode, [first, second]: readonly ParameterNode[]): boolean {
  if (type && REQUEST_TYPES.test(type.from ? `${type.from}.${type.name}` : type.name)) return true;
  return (
    name === first?.name && /^_?req(uest)?$/.test(name) && /^_?(res(ponse)?|reply|call_next)$/.test(second?.name ?? "")
  );
}

/** Whether it answers a request, going by its parameters and decorators. */
export function isHandler(func: FunctionNode): boolean {
  return !func.isConstructor && (isRouted(func) || func.parameters.some((each) => isRequest(each, func.parameters)));
}

/** Whether a parameter holds what the caller of the server sent. */
export function carriesRequest(func: FunctionNode, name: string): boolean {
  if (isRouted(func)) return !INJECTED.isIn(name);
  return func.parameters.some((each) => each.name === name && isRequest(each, func.parameters));
}

export function isScheduled({ decorators }: FunctionNode): boolean {
  return decorators.some((each) => SCHEDULES.test(lastName(each)));
}

/** A decorator hands its function to a framework, unless it is one of the language's own. */
export function isHandedOver({ decorators }: FunctionNode): boolean {
  return decorators.some(
    (each) => !/^(staticmethod|classmethod|override|abstractmethod|wraps|cache|lru_cache)$/.test(lastName(each)),
  );
}

/** `not self.stopping.is_set()`: something outside the loop ends it, where a search ends itself. */
export function isFlag(test: CodeNode | undefined): boolean {
  if (test?.kind === "operation") return test.operator === "not" && isFlag(test.parts[0]);
  return test?.kind === "member" || (test?.kind === "call" && test.args.length === 0);
}

/** A loop with no end that never waits is a search or a parser, not a service. */
export function waits(statement: CodeNode): boolean {
  return contains(statement, (node) =>
    node.kind === "call" ? WAITS.isIn(lastName(node)) : node.kind === "operation" && node.operator === "receive",
  );
}
