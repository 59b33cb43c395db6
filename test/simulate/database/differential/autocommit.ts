import type { Database } from "../../../../src/simulate/database/types.js";

/**
 * The model as a client sees SQLite and MongoDB, where a statement outside BEGIN commits itself, whole or row by row.
 * The one exception is an upsert that inserts with no unique index: the live side holds that open until COMMIT.
 */
export function autocommitting(model: Database): Database {
  const lifted = (state, inner, more = {}) => ({ ...state, ...more, inner, committed: inner.committed });
  const singly = (state, session, prepared, environment) => {
    const done = prepared.manner.rowByRow ? state.done[session] : undefined;
    const begun = model.begin(state.inner, session, undefined, true);
    const result = model.execute(begun, session, prepared, environment, done);
    if (result.status !== "done") return { ...result, state: lifted(state, result.state) };
    const { changes, count, rest } = result.answer;
    const isHeld = prepared.manner.looksFirst && changes.some(({ before }) => !before);
    const commit = isHeld ? result : model.commit(result.state, session);
    const after = lifted(state, commit.state, { done: { ...state.done, [session]: rest ?? [] } });
    if (commit.refusal) return { status: "refused", refusal: commit.refusal, state: after };
    if (rest) return singly(after, session, prepared, environment);
    return { ...result, state: after, answer: { ...result.answer, count: count + (done?.length ?? 0) } };
  };
  return {
    load: (tables) => lifted({ done: {} }, model.load(tables)),
    prepare: (statement) => model.prepare(statement),
    begin: (state, session, isolation, single) =>
      lifted(state, single ? state.inner : model.begin(state.inner, session, isolation, false), {
        done: { ...state.done, [session]: single ? [] : undefined },
      }),
    execute: (state, session, prepared, environment) => {
      if (state.done[session]) return singly(state, session, prepared, environment);
      const result = model.execute(state.inner, session, prepared, environment);
      return { ...result, state: lifted(state, result.state) };
    },
    commit: (state, session) => {
      const commit = model.commit(state.inner, session);
      return { ...commit, state: lifted(state, commit.state) };
    },
    rollback: (state, session) => lifted(state, model.rollback(state.inner, session)),
    waitsFor: (state, session) => model.waitsFor(state.inner, session),
    woken: (state) => model.woken(state.inner),
  };
}
