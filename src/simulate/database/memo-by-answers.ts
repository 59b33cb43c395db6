import { remembered } from "../../model/collections.js";
import type { Value } from "../../model/sql.js";
import { Committed } from "./snapshot.js";
import { keyOfSet } from "./state.js";
import type { Table, Version } from "./table.js";
import type { Environment } from "./types.js";

/**
 * What a statement asks: of its environment a variable by name, the time, a token or one of so many ways, and of the
 * committed data the rows of a table, those with one key, or the one in a place.
 */
type Question = string | typeof NOW | typeof UUID | number | ((data: Committed) => string);

const NOW = Symbol("now");
const UUID = Symbol("uuid");

function askingForTable(table: string): Question {
  return (data) => data.keyOf(table);
}

function askingForKey(table: string, key: Value): Question {
  return (data) => {
    const rows = data.rowsWithKey(table, key);
    return rows.length === 1 ? (rows[0] as Version).key : keyOfSet(rows);
  };
}

function askingForPlace(table: Table, place: string): Question {
  return (data) => data.find(table, place)?.key ?? "";
}

function put(question: Question, environment: Environment, data: Committed): Value {
  if (typeof question === "string") return environment.variable(question);
  if (typeof question === "function") return question(data);
  if (typeof question === "number") return environment.choose(question);
  return question === NOW ? environment.now() : environment.uuid();
}

/** Passes questions on, and notes them. It starts with those that were put before, which must not be put twice. */
class Interview extends Committed implements Environment {
  readonly questions: Question[] = [];
  readonly answers: Value[] = [];
  private readonly tablesRead: string[] = [];

  constructor(
    private readonly environment: Environment,
    private readonly data: Committed,
    private readonly given: readonly Value[],
  ) {
    super(data.names, data.lists);
  }

  private ask(question: Question): Value {
    const at = this.questions.push(question) - 1;
    const answer = at < this.given.length ? (this.given[at] as Value) : put(question, this.environment, this.data);
    this.answers.push(answer);
    return answer;
  }

  override rows(table: string): readonly Version[] {
    if (!this.tablesRead.includes(table)) {
      this.tablesRead.push(table);
      this.ask(askingForTable(table));
    }
    return this.data.rows(table);
  }

  override rowsWithKey(table: string, key: Value): readonly Version[] {
    if (!this.tablesRead.includes(table)) this.ask(askingForKey(table, key));
    return this.data.rowsWithKey(table, key);
  }

  override find(table: Table, place: string): Version | undefined {
    if (!this.tablesRead.includes(table.name)) this.ask(askingForPlace(table, place));
    return this.data.find(table, place);
  }

  variable(name: string): Value {
    const at = this.questions.indexOf(name);
    return at >= 0 ? (this.answers[at] as Value) : this.ask(name);
  }

  now(): number {
    return this.ask(NOW) as number;
  }

  uuid(): string {
    return this.ask(UUID) as string;
  }

  choose(count: number): number {
    return this.ask(count) as number;
  }
}

/** The results of one pure computation, by the answers that it got from its environment and from the data. */
export class ByAnswers<Result extends object> {
  private question: Question | undefined;
  result: Result | undefined;
  /** Most questions only ever get one answer, which needs no map. */
  private answer: unknown;
  private next: ByAnswers<Result> | undefined;
  private others: Map<unknown, ByAnswers<Result>> | undefined;

  after(answer: unknown): ByAnswers<Result> {
    if (!this.next) {
      this.answer = answer;
      this.next = new ByAnswers();
    }
    if (this.answer === answer) return this.next;
    this.others ??= new Map();
    return this.others.get(answer) ?? remembered(this.others, answer, () => new ByAnswers());
  }

  /** The environment is asked just what `compute` would ask it, whether or not that runs. */
  get(environment: Environment, data: Committed, compute: (asked: Environment & Committed) => Result): Result {
    const given: Value[] = [];
    let at: ByAnswers<Result> = this;
    while (at.question !== undefined) {
      const answer = put(at.question, environment, data);
      given.push(answer);
      at = at.after(answer);
    }
    if (at.result) return at.result;
    const interview = new Interview(environment, data, given);
    const result = compute(interview);
    for (let index = given.length; index < interview.questions.length; index++) {
      at.question = interview.questions[index];
      at = at.after(interview.answers[index]);
    }
    at.result = result;
    return result;
  }
}
