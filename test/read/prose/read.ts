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

/** The design with only what its text says: every question that it leaves open is at no. */
export async function stated(text) {
  const design = await read(text);
  const { silences = [], supposing = () => design } = design.unstated ?? {};
  return supposing(new Map(silences.map(({ name }) => [name, false])));
}

export const stepsIn = async (text) => linesOf((await stated(text)).operations[0]);

export const numbered = (title, ...steps) =>
  `## ${title}\n\n${steps.map((step, at) => `${at + 1}. ${step}`).join("\n")}\n`;
