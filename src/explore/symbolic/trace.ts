import { footprintOfStep } from "../../analysis/access/footprint.js";
import { memoised } from "../../model/collections.js";
import { itemVariables } from "../../model/control.js";
import { named, type Operation } from "../../model/design.js";
import { heardOf, specOf } from "../../model/redis/commands.js";
import type { Expr, Row } from "../../model/sql.js";
import { allSteps, type Step, type StepOf, statementOf } from "../../model/steps.js";
import { NO_REQUEST } from "../../simulate/database/table.js";
import type { Event, EventOf, Exchange } from "../../simulate/events.js";
import { isTrue } from "../../simulate/expression/values.js";
import { type Attempt, addressOf, type Cell, type World } from "../../simulate/world.js";
import { tablesRead } from "../../sql/scope.js";
import { eventsOf, type Trail } from "../observed/trail.js";
import type { Lab, Scope } from "../prepared-design.js";
import type { Loaded } from "../start/data/data.js";
import { sentRangesOf } from "../start/data/ranges.js";
import { formsOf, hasForms } from "./data-formulas.js";
import { compared, Decisions, NULL, siteOf, type Tracked, type TrackedRow } from "./decisions.js";
import { NO_SOURCES } from "./frames.js";
import { constantOf, type Values } from "./linear.js";
import { StatementTracer, type TrackedTables } from "./statements.js";
import { TrackedData } from "./tracked-data.js";

const UNDOING: ReadonlySet<Event["kind"]> = new Set(["rollback", "error", "hang"]);

const runSteps = memoised((lab: Lab) => memoised(lab.scale.step));

function takesLock({ design }: Lab, step: Step): boolean {
  return allSteps([step]).some((inner) => {
    const { rowLocks, mutexes } = footprintOfStep(inner, design);
    return rowLocks.size + mutexes.size > 0;
  });
}

/**
 * Follows runs that were made with ordinary values, one actor at a time, and notes each decision that other numbers
 * would turn. The runs say what happened; this only says why.
 */
export class Trace {
  readonly decisions: Decisions;
  readonly data: TrackedData;
  /** The fields of the messages that were published, by the object that holds their values. */
  readonly messages = new Map<Row, TrackedRow>();
  private variables = new Map<string, Tracked>();
  private readonly loops = new Map<Step, TrackedRow[]>();
  private committed: TrackedTables;
  private readonly written = new Map<string, Cell>();
  private readonly ran = new Set<Operation>();
  /** The branches so far that decide which locks are held. A limit is a different matter behind each. */
  private readonly forks = new Set<string>();
  private world: World;
  /** The events of the run in hand that are still to come, the next one last. */
  private coming: Event[] = [];

  constructor(
    private readonly lab: Lab,
    private readonly scope: Scope,
    { start, world }: Loaded,
    values: Values,
  ) {
    this.decisions = new Decisions(values);
    this.world = world;
    this.data = new TrackedData(lab, this.decisions, start, world);
    for (const { fields } of world.messages) this.messages.set(fields, formsOf(fields) ?? {});
    this.data.tieMirrors(scope, world);
    // The start's own decisions are never flipped: they only hold its unknowns to what is valid.
    if (hasForms(start)) {
      this.data.askChecks(scope.tables, world.clock);
      this.data.askInvariants(scope, world.clock);
    }
    this.committed = this.data.tables;
  }

  /** Follows a run from the world so far, and asks whether what it leaves is right. `params` has the forms of a seat's. */
  follow(trail: Trail, stage: string, params: Row = {}): this {
    const before = this.data.tables;
    const isSameTime = trail.world.clock === this.world.clock;
    this.decisions.stage = stage;
    this.written.clear();
    this.ran.clear();
    this.world = trail.world;
    this.coming = eventsOf(trail).reverse();
    for (let event = this.coming.pop(); event; event = this.coming.pop()) {
      if (event.kind === "start" && event.by) this.begin(event.by, params);
      else this.note(event);
    }
    if (before === this.data.tables && this.written.size === 0) return this;
    this.decisions.ofResult(() => {
      this.data.askInvariants(this.scope, trail.world.clock, isSameTime ? before : undefined);
      this.data.askResults(this.scope, trail.world, before, [...this.written.values()], this.ran);
    });
    this.committed = this.data.tables;
    return this;
  }

  private begin({ params, seat, program }: Attempt, sent: Row): void {
    this.ran.add(program.operation);
    const known = this.messages.get(params) ?? (seat === undefined ? undefined : formsOf(sent));
    this.variables = new Map();
    for (const name in params) {
      const value = params[name] ?? null;
      this.variables.set(name, known?.[name]?.value === value ? known[name] : { value });
    }
    this.forks.clear();
    for (const { lower, upper } of sentRangesOf(this.lab, program.operation))
      this.decisions.fix(compared(this.variables.get(lower) ?? NULL, "<", this.variables.get(upper) ?? NULL));
  }

  /** The first of a batch was bound as it began. */
  private bindMessage(fields: Row, by: Attempt | undefined): void {
    if (by && fields !== by.params) this.begin({ ...by, params: fields, seat: undefined }, {});
  }

  private tracer(event?: EventOf<"sql">): StatementTracer {
    const { decisions, variables } = this;
    const environment = event?.environment ?? { ...NO_REQUEST, now: () => this.world.clock + 0.5 };
    const variable = (name: string): Tracked =>
      event ? decisions.confirm(variables.get(name), environment.variable(name)) : (variables.get(name) ?? NULL);
    const { design } = this.lab;
    return new StatementTracer(design, decisions, this.data.tables, environment, variable, event?.answer.changes);
  }

  private of(expr: Expr): Tracked {
    return this.tracer().calculator.of(expr, NO_SOURCES);
  }

  /** Of several rows in no order, the run took the one that its next statement shows. */
  private bindOneOf(rows: TrackedRow[], { by }: Event): void {
    const next = rows.length > 1 ? this.coming.findLast((event) => event.kind === "sql") : undefined;
    const isOwn = (name: string): boolean => !by?.program.parameters.includes(name);
    const fits = (row: TrackedRow): boolean =>
      next?.kind === "sql" &&
      Object.entries(row).every(([name, { value }]) => !isOwn(name) || next.environment.variable(name) === value);
    const row = (next ? rows.splice(Math.max(rows.findIndex(fits), 0), 1)[0] : rows.shift()) ?? {};
    for (const name in row) if (isOwn(name)) this.variables.set(name, row[name] ?? NULL);
  }

  private bindItem({ bound = [] }: EventOf<"pass">, step: StepOf<"forItems">): void {
    for (const [at, name] of itemVariables(step).entries()) this.variables.set(name, { value: bound[at] ?? null });
  }

  private noteStatement(event: EventOf<"sql">, step: Step): void {
    const { answer, statement, by } = event;
    const tracer = this.data.meetsForms(statement, this.variables) ? this.tracer(event) : undefined;
    const worked = tracer ? [...tracer.run(statement)] : [];
    const rows = answer.rows.map((real): TrackedRow => {
      const fits = (row: TrackedRow): boolean => Object.keys(real).every((name) => row[name]?.value === real[name]);
      const [row] = worked.splice(Math.max(worked.findIndex(fits), 0), 1);
      if (tracer && !row) this.fixAllOf(tablesRead(statement));
      return Object.fromEntries(
        Object.entries(real).map(([name, value]) => [name, this.decisions.confirm(row?.[name], value)]),
      );
    });
    this.data.apply(answer.changes, tracer?.proposals ?? []);
    const isLimited = by !== undefined && this.lab.usage.limitsRowCount(step);
    this.variables.set("rows", { value: answer.count, form: isLimited ? constantOf(answer.count) : undefined });
    if (step.kind === "forRows") this.loops.set(step, rows);
    else {
      const { columns } = this.lab.machine.database.prepare(statement);
      this.bindOneOf(rows.length > 0 ? rows : [Object.fromEntries(columns.map((name) => [name, NULL]))], event);
    }
  }

  /** For a statement whose answer could not be worked out. */
  private fixAllOf(tables: readonly string[]): void {
    const rows = tables.flatMap((table) => [...(this.data.tables.get(table)?.values() ?? [])]);
    for (const one of [...rows.flatMap(Object.values), ...this.variables.values()]) this.decisions.fix(one);
  }

  private noteEntry(event: EventOf<"get" | "write">, step: Step): void {
    const { cell } = event;
    if ("place" in step) for (const part of step.place.key) this.decisions.fix(this.of(part));
    if (step.kind === "set" && !event.exchange) this.variables.set("rows", { value: Number(event.kind === "write") });
    if (event.kind === "get") {
      const value = this.data.entryAt(cell, event.cell.value);
      if (step.kind === "get") this.variables.set(step.name, value);
      if (step.kind === "forEntries")
        this.loops.get(step)?.push({ [step.keyName]: { value: cell.key[0] ?? null }, [step.valueName]: value });
      return;
    }
    const resource = named(this.lab.design.resources, cell.resource);
    const old = this.data.entryAt(cell, event.before ?? resource?.initial ?? 0);
    if (step.redis?.result !== undefined) this.variables.set(step.redis.result, old);
    const given = "value" in step ? this.of(step.value) : NULL;
    const meant = step.kind === "add" ? this.tracer().calculator.sum(old, "+", given) : given;
    const value = this.decisions.confirm(meant, event.after ?? null);
    if (step.kind === "add" && step.result) this.variables.set(step.result, value);
    if (resource?.monotonic) this.decisions.decide(compared(value, "<", old), `${siteOf(resource)} falls`);
    const address = addressOf(cell.resource, cell.instance, cell.key);
    this.data.entries.set(address, value);
    this.written.set(address, { ...cell, value: value.value });
  }

  private note(event: Event): void {
    const step = event.step && runSteps(this.lab)(event.step);
    const statement = step && statementOf(step);
    if (event.kind === "error" && statement) this.tracer().run(statement);
    if (event.kind === "commit") this.committed = this.data.tables;
    if (UNDOING.has(event.kind) || (event.kind === "fault" && event.fault === "crash"))
      this.data.tables = this.committed;
    if (!step || !event.step) return;
    if (step.kind === "forEntries" && !this.loops.has(step)) this.loops.set(step, []);
    if (event.kind === "sql" && statement) this.noteStatement(event, event.step);
    else if (event.kind === "get" || event.kind === "write") this.noteEntry(event, step);
    else if (event.kind === "pass" && step.kind === "forItems") this.bindItem(event, step);
    else if (event.kind === "pass" && event.fields) this.bindMessage(event.fields, event.by);
    else if (event.kind === "pass") this.bindOneOf(this.loops.get(statement ? event.step : step) ?? [], event);
    else this.noteValues(event, step);
  }

  /** A count of items gets a form, so that a limit on it is a decision which repeats can reach. */
  private noteAnswer({ command, answer }: Exchange): void {
    const { answers } = specOf(command);
    if (command.result === undefined) return;
    const counted =
      answers === "count" && typeof answer === "number" ? { value: answer, form: constantOf(answer) } : undefined;
    const read = answers === "value" ? this.variables.get(command.result) : undefined;
    this.variables.set(command.result, counted ?? this.decisions.confirm(read, heardOf(command, answer)));
  }

  private noteBranch(step: Step, condition: Tracked, taken: boolean): void {
    if (isTrue(condition.value) === taken) this.decisions.decide(condition, [siteOf(step), ...this.forks].join());
    else this.decisions.fix(condition);
    if (step.kind === "if" && !condition.sides && takesLock(this.lab, step)) this.forks.add(`${siteOf(step)}${taken}`);
  }

  private noteValues(event: Event, step: Step): void {
    const { decisions } = this;
    if (event.kind === "redis" && event.exchange) this.noteAnswer(event.exchange);
    else if (event.kind === "branch" && "condition" in step)
      this.noteBranch(step, this.of(step.condition), event.taken);
    else if (event.kind === "lifetime" && step.kind === "expire" && !event.exchange) {
      this.variables.set("rows", { value: Number(event.present) });
    } else if (event.kind === "cancel") {
      this.variables.set("rows", { value: event.count });
    } else if (event.kind === "let" && step.kind === "let") {
      this.variables.set(step.name, decisions.confirm(this.of(step.value), event.value));
    } else if (event.kind === "publish" && step.kind === "publish") {
      const { fields } = event.message;
      const tracked = step.fields.map(({ name, value }) => [
        name,
        decisions.confirm(this.of(value), fields[name] ?? null),
      ]);
      this.messages.set(fields, Object.fromEntries(tracked));
    } else if (event.kind === "call" && step.kind === "call") {
      const { args, result } = event.effect;
      const tracked = step.args.map((arg, at) => decisions.confirm(this.of(arg), args[at] ?? null));
      this.data.effects.set(args, Object.fromEntries(tracked.entries()));
      if (step.key) decisions.fix(this.of(step.key));
      if (step.result !== undefined) this.variables.set(step.result, { value: result });
    }
  }
}
