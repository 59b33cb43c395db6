import { readDesign } from "../../../src/read/index.js";
import { printSteps } from "../../../src/write/steps.js";

export const fence = (tag, text) => `\`\`\`${tag}\n${text}\n\`\`\`\n`;

export const SHOP = fence(
  "sql",
  `CREATE TABLE accounts (id int PRIMARY KEY, balance int NOT NULL);
CREATE TABLE products (id int PRIMARY KEY, name text, stock int NOT NULL);
CREATE TABLE orders (id serial PRIMARY KEY, product_id int NOT NULL REFERENCES products,
  status text CHECK (status IN ('pending', 'paid', 'cancelled')));`,
);

export const read = (text) => readDesign(text, "design.md");

/** The steps of an operation, each on one line, without those that do nothing. */
export const linesOf = ({ steps }) =>
  printSteps(steps, "postgres")
    .replace(/\n +(?=WHERE|AND|VALUES|RETURNING|ON CONFLICT|FOR UPDATE)/g, " ")
    .split("\n")
    .filter((line) => line.trim() !== "pass");

export const stepsIn = async (text) => linesOf((await read(text)).operations[0]);
