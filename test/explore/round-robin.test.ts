import { expect, test } from "vitest";
import { firstTurns, takeTurnsAtBudget } from "../../src/explore/round-robin.js";
import { Budget } from "../../src/explore/search/budget.js";

/** Each group has a start for each of its costs. Gives the starts in the order in which they were raced. */
function shareOut(costs, budgets) {
  const lab = { budget: new Budget(), design: { operations: [] } };
  const raced = [];
  const lineupsOf = ([name]) => costs[name].map((cost, at) => () => [{ start: `${name}${at + 1}`, cost }]);
  const race = ([{ start, cost }]) => {
    raced.push(start);
    lab.budget.states += cost;
  };
  const groups = Object.keys(costs).map((name) => [name]);
  const { started, unfinished } = takeTurnsAtBudget(lab, firstTurns(groups, lineupsOf), race, budgets);
  return { raced, started, unfinished: unfinished.map(({ group }) => group) };
}

test("a search that uses more than the whole budget keeps no other from running", () => {
  expect(shareOut({ a: [500_000, 10], b: [10], c: [10, 10] }, 1)).toEqual({
    raced: ["a1", "b1", "c1", "a2", "c2"],
    started: 3,
    unfinished: [],
  });
});

test("where the budget runs out, each group has had its likeliest start, and those with more are named", () => {
  expect(shareOut({ a: [3000, 3000, 3000], b: [3000], c: [3000, 3000] }, 0.1)).toEqual({
    raced: ["a1", "b1", "c1", "a2"],
    started: 3,
    unfinished: [["c"], ["a"]],
  });
});
