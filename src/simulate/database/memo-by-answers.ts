import { remembered } from "../../model/collections.js";
import type { Value } from "../../model/sql.js";
import { Committed } from "./snapshot.js";
import type { Version } from "./table.js";
import type { Environment } from "./types.js";

/**
 * What a statement asks: of its environment a variable by name, the time, a token or one of so many ways, and of the
 * committed data the rows of a table.
 */
type Question = string | typeof NOW | typeof UUID | number | { readonly table: string };

const NOW = Symbol("now");
const UUID = Symbol("uuid");

function put(question: Question, environment: Environment, data: Committed): Value {
  if (typeof question === "string") return environment.variable(question);
  if (typeof question === "object") return data.keyOf(question.table);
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
      this.ask({ table });
    }
    return this.data.rows(table);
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
