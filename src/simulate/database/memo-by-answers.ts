import { remembered } from "../../model/collections.js";
import type { Value } from "../../model/sql.js";
import type { Environment } from "./types.js";

/** What a statement asks of its environment: a variable by name, the time, a token, or one of so many ways. */
type Question = string | typeof NOW | typeof UUID | number;

const NOW = Symbol("now");
const UUID = Symbol("uuid");

function put(question: Question, environment: Environment): Value {
  if (typeof question === "string") return environment.variable(question);
  if (typeof question === "number") return environment.choose(question);
  return question === NOW ? environment.now() : environment.uuid();
}

/** Passes questions on, and notes them. It starts with those that were put before, which must not be put twice. */
class Interview implements Environment {
  private repeated = 0;

  constructor(
    private readonly environment: Environment,
    readonly questions: Question[],
    readonly answers: Value[],
  ) {}

  private ask(question: Question): Value {
    if (this.repeated === this.questions.length) {
      this.questions.push(question);
      this.answers.push(put(question, this.environment));
    }
    return this.answers[this.repeated++] as Value;
  }

  variable(name: string): Value {
    const at = this.questions.indexOf(name);
    return at >= 0 && at < this.repeated ? (this.answers[at] as Value) : this.ask(name);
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

/** The results of one pure computation, by the answers that it got from its environment. */
export class ByAnswers<Result extends object> {
  private question: Question | undefined;
  private result: Result | undefined;
  /** Most questions only ever get one answer, which needs no map. */
  private answer: Value = null;
  private next: ByAnswers<Result> | undefined;
  private others: Map<Value, ByAnswers<Result>> | undefined;

  private after(answer: Value): ByAnswers<Result> {
    if (!this.next) [this.answer, this.next] = [answer, new ByAnswers()];
    if (this.answer === answer) return this.next;
    this.others ??= new Map();
    return remembered(this.others, answer, () => new ByAnswers());
  }

  /** The environment is asked just what `compute` would ask it, whether or not that runs. */
  get(environment: Environment, compute: (environment: Environment) => Result): Result {
    const questions: Question[] = [];
    const answers: Value[] = [];
    let at: ByAnswers<Result> = this;
    while (at.question !== undefined) {
      const answer = put(at.question, environment);
      questions.push(at.question);
      answers.push(answer);
      at = at.after(answer);
    }
    if (at.result) return at.result;
    const known = questions.length;
    const result = compute(new Interview(environment, questions, answers));
    for (let index = known; index < questions.length; index++) {
      at.question = questions[index];
      at = at.after(answers[index] as Value);
    }
    at.result = result;
    return result;
  }
}
